#pragma once

#include "store/link_sort.h"
#include "store/manifest.h"

namespace edgemill::store {

// Writes sorted links as the segments of an out_edges or in_edges part.
class AdjacencyWriter {
 public:
  AdjacencyWriter(StagedFiles& files, std::uint64_t edges, std::uint64_t vertices);

  // A LinkSorter::Visit.
  std::function<void()> add(std::span<const Link> links);
  // Sets the part's count and segments.
  void finish(PartInfo& part);

 private:
  struct Piece;
  void write(const Piece& piece);
  void skip_to(std::uint64_t vertex, std::vector<std::uint64_t>& offsets);

  std::uint64_t vertex_count_;
  // With few edges for the size of the graph, only the vertices that have some get an offset.
  bool sparse_;
  SegmentWriter vertices_;
  SegmentWriter offsets_;
  SegmentWriter neighbours_;
  SegmentWriter edges_;
  std::uint64_t next_vertex_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace edgemill::store
