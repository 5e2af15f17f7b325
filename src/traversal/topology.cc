#include "traversal/topology.h"

#include "core/threads.h"

namespace edgemill::traversal {

void Topology::open(const std::vector<const store::Part*>& parts, bool with_edge_numbers) {
  for (const store::Part* part : parts) {
    part->adjacency();
    part->neighbours();
    if (with_edge_numbers) part->edge_offsets();
  }
}

Topology::Topology(const store::Snapshot& snapshot, const std::vector<const store::Part*>& parts,
                   bool with_edge_numbers)
    : vertices_(static_cast<VertexNumber>(snapshot.manifest().next_vertex)) {
  const auto by_size = largest_first(parts);
  for (const store::Part* part : by_size) {
    const store::AdjacencyIndex index = part->adjacency();
    layers_.push_back(Layer{
        .limit = static_cast<VertexNumber>(index.offsets.size() - 1),
        .edges = part->info().count,
        .offsets = index.offsets.data(),
        .neighbours = part->neighbours().data(),
        .edge_offsets = with_edge_numbers ? part->edge_offsets().data() : nullptr,
        .first_edge = part->info().first,
        .dead = snapshot.dead_links(*part),
    });
    stored_edges_ += part->info().count;
  }
  sparse_indexes_.resize(layers_.size());
  parallel_ranges(layers_.size(), 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const store::AdjacencyIndex index = by_size[i]->adjacency();
      if (!index.vertices.empty()) {
        index_sparse(index.vertices, layers_[i], sparse_indexes_[i]);
      } else if (index.sharding.shards > 1) {
        index_shard(index, layers_[i], sparse_indexes_[i]);
      }
    }
  });
}

// A shard has whole words of vertices.
void Topology::index_shard(const store::AdjacencyIndex& stored, Layer& layer, SparseIndex& index) const {
  static_assert(store::Sharding::block == 64);
  const std::size_t count = stored.offsets.size() - 1;
  layer.limit = std::min(vertices_, stored.vertex(count - 1) + 1);
  index.present.assign(stored.vertex(count - 1) / 64 + 1, 0);
  index.ranks.resize(index.present.size());
  for (std::uint32_t first = 0; first < count; first += 64) {
    index.present[stored.vertex(first) / 64] = ~std::uint64_t{0};
    index.ranks[stored.vertex(first) / 64] = first;
  }
  layer.present = index.present.data();
  layer.ranks = index.ranks.data();
}

void Topology::index_sparse(std::span<const VertexNumber> vertices, Layer& layer, SparseIndex& index) {
  layer.limit = vertices.back() + 1;
  index.present.assign((layer.limit + 63) / 64, 0);
  index.ranks.resize(index.present.size());
  // The word stays in a register, and a rank is needed only where a word has a bit.
  std::uint64_t word = 0;
  std::size_t previous = 0;
  for (std::size_t rank = vertices.size(); rank-- > 0;) {
    const std::size_t at = vertices[rank] / 64;
    word = (word & -static_cast<std::uint64_t>(std::exchange(previous, at) == at)) |
           std::uint64_t{1} << (vertices[rank] % 64);
    index.present[at] = word;
    index.ranks[at] = static_cast<std::uint32_t>(rank);
  }
  layer.present = index.present.data();
  layer.ranks = index.ranks.data();
}

}  // namespace edgemill::traversal
