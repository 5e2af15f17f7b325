#pragma once

#include <optional>

#include "store/link_sort.h"
#include "store/stage.h"

namespace edgemill::store {

// Writes links as the out_edges or in_edges parts of their shards.
class AdjacencyWriter {
 public:
  // `part` has the kind, the label and the range of edges. `edges` counts those of all the shards.
  AdjacencyWriter(Stage& stage, PartInfo part, std::uint64_t edges);

  // A LinkSorter::Visit, which takes links in that order.
  std::function<void()> add(std::span<const Link> links);
  // One for each shard that had any.
  std::vector<PartInfo> finish();

 private:
  struct Piece;

  struct Shard {
    Shard(StagedFiles& files, std::uint32_t given)
        : number(given), vertices(files), offsets(files), neighbours(files), edges(files) {}

    std::uint32_t number;
    SegmentWriter vertices;
    SegmentWriter offsets;
    SegmentWriter neighbours;
    SegmentWriter edges;
    VertexNumber last_vertex = no_vertex;
    std::uint64_t next_index = 0;
    std::uint64_t written = 0;
  };

  void write(const Piece& piece, std::size_t begin, std::size_t end);
  void skip_to(std::uint64_t index, std::vector<std::uint64_t>& offsets);
  void close_shard();

  StagedFiles& files_;
  PartInfo part_;
  Sharding sharding_;
  std::uint64_t vertex_count_;
  // With few edges for the size of the graph, only the vertices that have some get an offset.
  bool sparse_;
  std::optional<Shard> shard_;
  std::vector<PartInfo> parts_;
};

// `parts` are all the shards of one adjacency. They get its whole count, unless they have one.
void add_adjacency(Stage& stage, std::vector<PartInfo> parts);

}  // namespace edgemill::store
