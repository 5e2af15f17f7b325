#include "algorithms/simple_graph.h"

#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

void list_distinct(const Topology& topology, std::size_t vertex, std::vector<VertexNumber>& list) {
  list.clear();
  for (const Layer& layer : topology.layers()) {
    const std::ptrdiff_t sorted = std::ssize(list);
    layer.for_each_neighbour(vertex, [&](VertexNumber other) {
      if (other != vertex) list.push_back(other);
    });
    std::ranges::inplace_merge(list, list.begin() + sorted);
  }
  list.erase(std::ranges::unique(list).begin(), list.end());
}

}  // namespace

SimpleGraph::SimpleGraph(Task& task) : starts_(task.vertices() + 1), degrees_(task.vertices()) {
  const Topology out = task.directed_topology(Direction::out);
  const Topology in = task.directed_topology(Direction::in);
  starts_[0] = 0;
  for (std::size_t vertex = 0; vertex < task.vertices(); ++vertex) {
    starts_[vertex + 1] = starts_[vertex] + out.stored_degree(vertex) + in.stored_degree(vertex);
  }
  neighbours_.resize(starts_.back());
  parallel_ranges(task.vertices(), 1024, [&](std::size_t begin, std::size_t end) {
    throw_if_stopped(task.options.stop);
    std::array<std::vector<VertexNumber>, 2> lists;
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      list_distinct(out, vertex, lists[0]);
      list_distinct(in, vertex, lists[1]);
      for (auto& list : lists) list.push_back(no_vertex);
      std::uint32_t degree = 0;
      for (auto a = lists[0].begin(), b = lists[1].begin(); std::min(*a, *b) != no_vertex;) {
        const VertexNumber least = std::min(*a, *b);
        neighbours_[starts_[vertex] + degree++] = {least, *a == *b || task.options.undirected};
        a += *a == least ? 1 : 0;
        b += *b == least ? 1 : 0;
      }
      degrees_[vertex] = degree;
    }
  });
}

}  // namespace edgemill::algorithms
