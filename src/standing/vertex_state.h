// A per-vertex answer in memory, and the ways of repairing one after a few changes.
#pragma once

#include <vector>

#include "algorithms/task.h"
#include "traversal/delta.h"

namespace edgemill::standing {

using store::EdgeNumber;
using store::VertexNumber;

// It remembers what each value was before it was first set.
class VertexState {
 public:
  double operator[](VertexNumber vertex) const { return values_[vertex]; }

  void set(VertexNumber vertex, double value) {
    if (values_[vertex] != value) journal_.emplace_back(vertex, std::exchange(values_[vertex], value));
  }

  // New vertices have no value.
  void grow(std::size_t vertices) {
    if (vertices > values_.capacity()) values_.reserve(vertices + vertices / 4);
    while (values_.size() < vertices) values_.emplace_back() = traversal::no_value;
  }

  // The vertices that were set since the last call, ascending, each with the value that it had then.
  std::vector<std::pair<VertexNumber, double>> take_earlier_values() {
    const auto vertex_of = &std::pair<VertexNumber, double>::first;
    if (!std::ranges::is_sorted(journal_, {}, vertex_of)) std::ranges::stable_sort(journal_, {}, vertex_of);
    journal_.erase(std::ranges::unique(journal_, {}, vertex_of).begin(), journal_.end());
    return std::exchange(journal_, {});
  }

 private:
  LargeVector<double> values_;
  std::vector<std::pair<VertexNumber, double>> journal_;
};

// What a repair works from. The state holds the answer for `before`, and the task is on the graph after.
struct Repair {
  const store::Snapshot& before;
  const algorithms::Task& task;
  const traversal::Delta& delta;
  VertexState& state;
  std::int64_t budget;  // edges; a repair that runs out of it gives false, and leaves the state half done
};

// For bfs, sssp and khop. The start is the same vertex as before.
bool repair_distances(Repair repair, double limit);
bool repair_components(Repair repair);

}  // namespace edgemill::standing
