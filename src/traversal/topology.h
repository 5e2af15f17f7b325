// The edges that a whole-graph algorithm follows, as a few layers of compressed sparse rows. Large stored
// parts are used where they are mapped, and the small ones are merged into one more layer.
#pragma once

#include <memory>
#include <vector>

#include "store/snapshot.h"

namespace edgemill::traversal {

using store::EdgeNumber;
using store::no_vertex;
using store::VertexNumber;

struct Layer {
  const std::uint64_t* offsets = nullptr;  // one for every vertex of the graph, and one more
  const VertexNumber* neighbours = nullptr;
  // Only if edge numbers were asked for: either relative to first_edge, or whole.
  const std::uint32_t* edge_offsets = nullptr;
  const EdgeNumber* edge_numbers = nullptr;
  EdgeNumber first_edge = 0;
  const Bitmap* deleted = nullptr;  // null if none of its edges is

  EdgeNumber edge(std::uint64_t at) const {
    return edge_numbers != nullptr ? edge_numbers[at] : first_edge + edge_offsets[at];
  }
  bool is_live(std::uint64_t at) const {
    return deleted == nullptr || !deleted->contains(first_edge + edge_offsets[at]);
  }
};

class Topology {
 public:
  // `parts` are out_edges and in_edges parts of the snapshot, which must outlive this.
  Topology(const store::Snapshot& snapshot, const std::vector<const store::Part*>& parts,
           bool with_edge_numbers);

  // Maps and checksums what the constructor reads.
  static void open(const store::Snapshot& snapshot, const std::vector<const store::Part*>& parts,
                   bool with_edge_numbers);

  VertexNumber vertices() const { return vertices_; }
  const std::vector<Layer>& layers() const { return layers_; }

  // Both count deleted edges too, so they serve to estimate work.
  std::uint64_t stored_edges() const { return stored_edges_; }
  std::uint64_t stored_degree(VertexNumber vertex) const {
    std::uint64_t degree = 0;
    for (const Layer& layer : layers_) degree += layer.offsets[vertex + 1] - layer.offsets[vertex];
    return degree;
  }

  // Calls `each` with the far end of every edge of the vertex.
  template <class Each>
  void for_each_neighbour(VertexNumber vertex, Each each) const {
    for (const Layer& layer : layers_) {
      const std::uint64_t end = layer.offsets[vertex + 1];
      if (layer.deleted == nullptr) {
        for (std::uint64_t at = layer.offsets[vertex]; at < end; ++at) each(layer.neighbours[at]);
        continue;
      }
      for (std::uint64_t at = layer.offsets[vertex]; at < end; ++at) {
        if (layer.is_live(at)) each(layer.neighbours[at]);
      }
    }
  }

 private:
  void add_mapped(const store::Part& part, const Bitmap& deleted, bool with_edge_numbers);
  void add_merged(const std::vector<const store::Part*>& parts, const Bitmap& deleted,
                  bool with_edge_numbers);

  VertexNumber vertices_;
  std::uint64_t stored_edges_ = 0;
  std::vector<Layer> layers_;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace edgemill::traversal
