// The edges that a whole-graph algorithm follows: the stored adjacency parts, where they are mapped, as
// layers.
#pragma once

#include <bit>
#include <memory>
#include <vector>

#include "store/adjacency.h"

namespace edgemill::traversal {

using store::EdgeNumber;
using store::no_vertex;
using store::VertexNumber;
using Positions = store::Adjacency::Positions;

struct Layer {
  VertexNumber limit = 0;  // no vertex from here on has an edge in it
  std::uint64_t edges = 0;
  const std::uint64_t* offsets = nullptr;
  // In a sparse layer, or a shard's: a bit for each vertex that has an offset, and the number of bits before
  // each word.
  const std::uint64_t* present = nullptr;
  const std::uint32_t* ranks = nullptr;
  const VertexNumber* neighbours = nullptr;
  const std::uint32_t* edge_offsets = nullptr;  // only if edge numbers were asked for
  EdgeNumber first_edge = 0;
  const Bitmap* dead = nullptr;  // by position; null if no edge is deleted

  Positions positions(std::size_t vertex) const {
    if (vertex >= limit) return {};
    if (present != nullptr) {
      const std::uint64_t up_to_vertex = present[vertex / 64] << (63 - vertex % 64);
      if (up_to_vertex >> 63 == 0) return {};
      vertex = ranks[vertex / 64] + std::popcount(up_to_vertex) - 1;
    }
    return {offsets[vertex], offsets[vertex + 1]};
  }

  // Of the 64 vertices in that word, those that may have edges here.
  std::uint64_t candidates(std::size_t word) const {
    if (word * 64 >= limit) return 0;
    return present != nullptr ? present[word] : ~std::uint64_t{0};
  }

  bool is_live(std::uint64_t at) const { return dead == nullptr || !dead->contains(at); }

  template <class Each>
  void for_each_neighbour(std::size_t vertex, Each each) const {
    const auto [begin, end] = positions(vertex);
    if (dead == nullptr) {
      for (std::uint64_t at = begin; at < end; ++at) each(neighbours[at]);
      return;
    }
    for (std::uint64_t at = begin; at < end; ++at) {
      if (!dead->contains(at)) each(neighbours[at]);
    }
  }
};

// A search may stop at the first edge that serves.
inline std::vector<const store::Part*> largest_first(std::vector<const store::Part*> parts) {
  std::ranges::stable_sort(parts, std::greater(),
                           [](const store::Part* part) { return part->info().whole_count; });
  return parts;
}

class Topology {
 public:
  // `parts` are out_edges and in_edges parts of the snapshot, which must outlive this.
  Topology(const store::Snapshot& snapshot, const std::vector<const store::Part*>& parts,
           bool with_edge_numbers);
  Topology(const Topology&) = delete;
  Topology& operator=(const Topology&) = delete;

  // Maps and checksums what the constructor reads.
  static void open(const std::vector<const store::Part*>& parts, bool with_edge_numbers);

  VertexNumber vertices() const { return vertices_; }
  const std::vector<Layer>& layers() const { return layers_; }

  // Both count deleted edges too, so they serve to estimate work.
  std::uint64_t stored_edges() const { return stored_edges_; }
  std::uint64_t stored_degree(std::size_t vertex) const {
    std::uint64_t degree = 0;
    for (const Layer& layer : layers_) {
      const auto [begin, end] = layer.positions(vertex);
      degree += end - begin;
    }
    return degree;
  }

  std::uint64_t degree(std::size_t vertex) const {
    std::uint64_t degree = 0;
    for (const Layer& layer : layers_) {
      const auto [begin, end] = layer.positions(vertex);
      degree += end - begin - (layer.dead != nullptr ? layer.dead->count(begin, end) : 0);
    }
    return degree;
  }

  // Calls `each` with the far end of every edge of the vertex.
  template <class Each>
  void for_each_neighbour(std::size_t vertex, Each each) const {
    for (const Layer& layer : layers_) layer.for_each_neighbour(vertex, each);
  }

 private:
  struct SparseIndex {
    LargeVector<std::uint64_t> present;
    LargeVector<std::uint32_t> ranks;
  };

  void index_shard(const store::AdjacencyIndex& stored, Layer& layer, SparseIndex& index) const;
  static void index_sparse(std::span<const VertexNumber> vertices, Layer& layer, SparseIndex& index);

  VertexNumber vertices_;
  std::uint64_t stored_edges_ = 0;
  std::vector<Layer> layers_;
  std::vector<SparseIndex> sparse_indexes_;
};

}  // namespace edgemill::traversal
