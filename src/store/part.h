#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "store/id_table.h"
#include "store/manifest.h"

namespace edgemill::store {

class RowSegment;

// Compressed sparse rows: the edges at positions offsets[i] up to offsets[i + 1] belong to vertex(i). Each
// vertex's edges are sorted by neighbour and then by number.
struct AdjacencyIndex {
  std::span<const VertexNumber> vertices;  // empty: all those of the shard
  std::span<const std::uint64_t> offsets;
  Sharding sharding;
  std::uint32_t shard = 0;

  VertexNumber vertex(std::size_t i) const {
    return vertices.empty() ? sharding.vertex_at(shard, static_cast<std::uint32_t>(i)) : vertices[i];
  }
};

// Reads one part's segments, each on first use. Which calls apply depends on its kind. Thread-safe.
class Part {
 public:
  // `built` is the table that an ids part was just written from, which is faster to search than its file.
  Part(const Folder& folder, PartInfo info, std::shared_ptr<const IdTableBuilder> built = nullptr);
  ~Part();

  const PartInfo& info() const { return info_; }
  const std::map<std::string, std::shared_ptr<const Segment>>& segments() const { return segments_; }

  // Maps every segment, so that it stays readable when its file is removed.
  void pin() const;

  // Throws DataError, which calls the part damaged, unless that holds.
  void expect(bool holds, const char* detail) const {
    if (!holds) throw_damage(detail);
  }

  // 0 until it is committed. Only the catalog uses it.
  mutable std::int64_t catalog_id = 0;

  // Ids, rows and deletions.
  Members members() const;
  // Throws DataError unless they rise from info().first to info().end.
  void check_members() const;

  // Ids.
  KeyList keys() const;
  IdTable id_table() const;

  // Rows and rejects. Member i has row row_numbers()[i], or row i if those are empty.
  const RowSegment& rows() const;
  std::span<const std::uint32_t> row_numbers() const;

  // Edges. An edge's number is info().first plus its entry in edge_offsets().
  AdjacencyIndex adjacency() const;
  std::span<const VertexNumber> neighbours() const;
  std::span<const std::uint32_t> edge_offsets() const;

  const Segment& segment(const std::string& role) const { return *segments_.at(role); }
  template <class T>
  std::span<const T> array_if_any(const std::string& role) const {
    const auto found = segments_.find(role);
    return found == segments_.end() ? std::span<const T>() : found->second->array<T>();
  }

 private:
  [[noreturn]] void throw_damage(const char* detail) const;

  PartInfo info_;
  std::map<std::string, std::shared_ptr<const Segment>> segments_;
  std::shared_ptr<const IdTableBuilder> built_;
  mutable std::mutex opening_rows_;
  mutable std::unique_ptr<const RowSegment> rows_;
};

}  // namespace edgemill::store
