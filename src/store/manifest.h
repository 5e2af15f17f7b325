// What the catalog records about a version and its parts, and their JSON form.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/schema.h"
#include "store/segment.h"

namespace edgemill::store {

enum class PartKind {
  ids,
  vertex_rows,
  edge_rows,
  out_edges,
  in_edges,
  deleted_vertices,
  deleted_edges,
  rejects
};

// An immutable piece of a graph, made of a few segments.
struct PartInfo {
  PartKind kind = PartKind::ids;
  std::string label;
  std::string mapping;
  int shard = 0;
  // It covers `count` vertex or edge numbers, from `first` up to `end`.
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::uint64_t count = 0;
  std::vector<std::string> columns;
  std::map<std::string, SegmentRef> segments;  // by role
  std::int64_t id = 0;                         // in the catalog; 0 until it is committed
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
  std::vector<std::int64_t> parts;  // oldest first
};

std::string to_text(const PartInfo& part);
std::string to_text(const Manifest& manifest);
// These throw std::invalid_argument.
PartInfo parse_part(const std::string& text);
Manifest parse_manifest(const std::string& text);

}  // namespace edgemill::store
