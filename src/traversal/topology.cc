#include "traversal/topology.h"

#include <numeric>

namespace edgemill::traversal {
namespace {

using store::Part;

bool has_deletions(const Part& part, const Bitmap& deleted) {
  return deleted.next(part.info().first) < std::min(part.info().end, deleted.size());
}

// Calls `each` with every vertex of the part and the range of its positions.
template <class Each>
void for_each_vertex(const Part& part, Each each) {
  const store::AdjacencyIndex index = part.adjacency();
  for (std::size_t i = 0; i + 1 < index.offsets.size(); ++i) {
    each(index.vertices.empty() ? static_cast<VertexNumber>(i) : index.vertices[i], index.offsets[i],
         index.offsets[i + 1]);
  }
}

}  // namespace

void Topology::open(const store::Snapshot& snapshot, const std::vector<const Part*>& parts,
                    bool with_edge_numbers) {
  for (const Part* part : parts) {
    part->adjacency();
    part->neighbours();
    if (with_edge_numbers || has_deletions(*part, snapshot.deleted_edges())) part->edge_offsets();
  }
}

Topology::Topology(const store::Snapshot& snapshot, const std::vector<const Part*>& parts,
                   bool with_edge_numbers)
    : vertices_(static_cast<VertexNumber>(snapshot.manifest().next_vertex)) {
  // A layer costs a little for every vertex, and merging costs a little for every edge.
  std::vector<const Part*> small;
  for (const Part* part : parts) {
    if (part->adjacency().vertices.empty() && part->info().count >= vertices_) {
      add_mapped(*part, snapshot.deleted_edges(), with_edge_numbers);
    } else {
      small.push_back(part);
    }
  }
  if (!small.empty()) add_merged(small, snapshot.deleted_edges(), with_edge_numbers);
  for (const Layer& layer : layers_) stored_edges_ += layer.offsets[vertices_];
}

void Topology::add_mapped(const Part& part, const Bitmap& deleted, bool with_edge_numbers) {
  const auto offsets = part.adjacency().offsets;
  Layer layer{
      .offsets = offsets.data(), .neighbours = part.neighbours().data(), .first_edge = part.info().first};
  if (has_deletions(part, deleted)) layer.deleted = &deleted;
  if (with_edge_numbers || layer.deleted != nullptr) layer.edge_offsets = part.edge_offsets().data();
  if (offsets.size() <= vertices_) {  // Vertices were added after the part was written.
    const auto longer = std::make_shared<LargeVector<std::uint64_t>>(vertices_ + 1);
    std::fill(std::ranges::copy(offsets, longer->begin()).out, longer->end(), offsets.back());
    layer.offsets = longer->data();
    owned_.push_back(longer);
  }
  layers_.push_back(layer);
}

void Topology::add_merged(const std::vector<const Part*>& parts, const Bitmap& deleted,
                          bool with_edge_numbers) {
  struct Merged {
    LargeVector<std::uint64_t> offsets;
    LargeVector<VertexNumber> neighbours;
    LargeVector<EdgeNumber> edges;
  };
  const auto merged = std::make_shared<Merged>();
  const auto for_each_edge = [&](auto each) {
    for (const Part* part : parts) {
      const bool filtered = has_deletions(*part, deleted);
      const auto neighbours = part->neighbours();
      const auto edges =
          with_edge_numbers || filtered ? part->edge_offsets() : std::span<const std::uint32_t>();
      for_each_vertex(*part, [&](VertexNumber vertex, std::uint64_t begin, std::uint64_t end) {
        for (std::uint64_t at = begin; at < end; ++at) {
          const EdgeNumber edge = edges.empty() ? 0 : part->info().first + edges[at];
          if (!filtered || !deleted.contains(edge)) each(vertex, neighbours[at], edge);
        }
      });
    }
  };
  // Counted two places on, so that filling moves each start to where it belongs.
  auto& offsets = merged->offsets;
  offsets.assign(std::size_t{vertices_} + 2, 0);
  for_each_edge([&](VertexNumber vertex, VertexNumber, EdgeNumber) { ++offsets[vertex + 2]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  merged->neighbours.resize(offsets.back());
  merged->edges.resize(with_edge_numbers ? offsets.back() : 0);
  for_each_edge([&](VertexNumber vertex, VertexNumber neighbour, EdgeNumber edge) {
    const std::uint64_t at = offsets[vertex + 1]++;
    merged->neighbours[at] = neighbour;
    if (with_edge_numbers) merged->edges[at] = edge;
  });
  layers_.push_back({.offsets = offsets.data(),
                     .neighbours = merged->neighbours.data(),
                     .edge_numbers = merged->edges.data()});
  owned_.push_back(merged);
}

}  // namespace edgemill::traversal
