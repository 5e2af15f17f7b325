#include "algorithms/task.h"

#include "core/stopwatch.h"

namespace edgemill::algorithms {

void Task::find_ends(bool may_be_absent) {
  const Stopwatch watch(open_seconds);
  const auto find = may_be_absent ? traversal::look_up_vertex : traversal::find_vertex;
  if (!options.from.empty()) from = find(*snapshot, options.from[0]);
  if (options.to) to = find(*snapshot, *options.to);
}

Topology Task::open_topology(const traversal::EdgeChoice& choice, Direction direction,
                             bool with_edge_numbers) {
  const auto parts = choice.parts(*snapshot, direction);
  {
    const Stopwatch watch(open_seconds);
    Topology::open(parts, with_edge_numbers);
  }
  return {*snapshot, parts, with_edge_numbers};
}

Topology Task::topology(Direction direction, bool with_edge_numbers) {
  return open_topology(edges, direction, with_edge_numbers);
}

Topology Task::directed_topology(Direction direction) {
  return open_topology({edges.labels}, direction, false);
}

traversal::Weights Task::weights() {
  {
    const Stopwatch watch(open_seconds);
    traversal::Weights::open(*snapshot, edges, *options.weight);
  }
  return {*snapshot, edges, *options.weight};
}

}  // namespace edgemill::algorithms
