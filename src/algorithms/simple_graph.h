#pragma once

#include <span>

#include "algorithms/task.h"

namespace edgemill::algorithms {

// A task's edges with direction ignored, no self-loops, and each pair of vertices once.
class SimpleGraph {
 public:
  // A vertex number has 31 bits. The last says whether edges go both ways, as all do in an undirected task.
  struct Neighbour {
    VertexNumber vertex : 31;
    VertexNumber is_mutual : 1;
  };

  explicit SimpleGraph(Task& task);

  std::span<const Neighbour> neighbours(std::size_t vertex) const {
    return {neighbours_.data() + starts_[vertex], degrees_[vertex]};
  }
  std::span<Neighbour> neighbours(std::size_t vertex) {
    return {neighbours_.data() + starts_[vertex], degrees_[vertex]};
  }
  const LargeVector<std::uint32_t>& degrees() const { return degrees_; }  // 0 for other ranks' vertices

 private:
  LargeVector<std::uint64_t> starts_;
  LargeVector<std::uint32_t> degrees_;
  LargeVector<Neighbour> neighbours_;
};

}  // namespace edgemill::algorithms
