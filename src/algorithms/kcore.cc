// Each vertex's core number: the largest k for which it is in a subgraph where all have k neighbours or more.
//
// For each k in turn, vertices of degree k are peeled off, which lowers their neighbours' degrees but never
// below k. What is left of a degree when its vertex goes is its core number.
#include <numeric>

#include "algorithms/algorithms.h"
#include "algorithms/simple_graph.h"
#include "core/threads.h"

namespace edgemill::algorithms {

VertexAnswer kcore(Task& task) {
  const SimpleGraph graph(task);
  LargeVector<std::uint32_t> degrees = graph.degrees();
  std::vector<VertexNumber> left(task.vertices());
  std::iota(left.begin(), left.end(), VertexNumber{0});
  std::vector<VertexNumber> peeled;
  while (!left.empty()) {
    throw_if_stopped(task.options.stop);
    const std::uint32_t k =
        degrees[std::ranges::min(left, {}, [&](VertexNumber vertex) { return degrees[vertex]; })];
    peeled.clear();
    std::ranges::copy_if(left, std::back_inserter(peeled),
                         [&](VertexNumber vertex) { return degrees[vertex] == k; });
    for (std::size_t i = 0; i < peeled.size(); ++i) {
      for (const SimpleGraph::Neighbour other : graph.neighbours(peeled[i])) {
        if (degrees[other.vertex] <= k) continue;
        if (--degrees[other.vertex] == k) peeled.push_back(other.vertex);
      }
    }
    std::erase_if(left, [&](VertexNumber vertex) { return degrees[vertex] == k; });
  }
  return answer_from(std::move(degrees));
}

}  // namespace edgemill::algorithms
