// What the catalog records about a version and its parts, and their JSON form.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/schema.h"
#include "edgemill/detail/sharding.h"
#include "store/segment.h"

namespace edgemill::store {

using detail::Sharding;

enum class PartKind {
  ids,
  vertex_rows,
  edge_rows,
  out_edges,
  in_edges,
  deleted_vertices,
  deleted_edges,
  deleted_links,
  rejects,
  results,
  changes,
};

inline bool is_adjacency(PartKind kind) { return kind == PartKind::out_edges || kind == PartKind::in_edges; }
inline bool is_about_edges(PartKind kind) {
  return is_adjacency(kind) || kind == PartKind::edge_rows || kind == PartKind::deleted_edges ||
         kind == PartKind::deleted_links;
}

// An immutable piece of a graph, made of a few segments.
struct PartInfo {
  PartKind kind = PartKind::ids;
  std::string label;  // or a traversal's name
  std::string mapping;
  // It covers `count` vertex or edge numbers, from `first` up to `end`.
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::uint64_t count = 0;
  std::uint64_t first_link = 0;  // of an adjacency, whose positions are links, numbered across the graph
  std::vector<std::string> columns;
  std::map<std::string, SegmentRef> segments;  // by role
  // An adjacency is a part for each shard, all with one `first`. Whatever decides an order goes by the count
  // of them all, so that no answer depends on the shards.
  std::uint32_t shard = 0;
  std::uint32_t shards = 1;
  std::uint64_t whole_count = 0;

  Sharding sharding() const { return {shards}; }
};

struct StandingInfo {
  std::string definition;  // its algorithm and options, as JSON
  std::string shape;       // how its stored rows are shown

  bool operator==(const StandingInfo&) const = default;
};

struct Manifest {
  std::int64_t version = 0;
  std::string committed_at;
  int shards = 1;
  Schema schema;
  std::map<std::string, std::int64_t> vertex_counts;
  std::map<std::string, std::int64_t> edge_counts;
  std::uint64_t next_vertex = 0;
  std::uint64_t next_edge = 0;
  std::uint64_t next_link = 0;
  std::map<std::string, std::int64_t> load_counts;
  std::map<std::string, std::set<std::string>> mirrored;  // the properties that each mirror has written
  std::map<std::string, StandingInfo> traversals;
  std::vector<std::int64_t> parts;  // oldest first

  Sharding sharding() const { return {static_cast<std::uint32_t>(shards)}; }
};

std::string to_text(const PartInfo& part);
std::string to_text(const Manifest& manifest);
// These throw std::invalid_argument.
PartInfo parse_part(const std::string& text);
Manifest parse_manifest(const std::string& text);

}  // namespace edgemill::store
