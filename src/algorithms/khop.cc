// The vertices within a few hops of one, by a breadth-first search that reads only the edges it follows.
#include "algorithms/algorithms.h"
#include "core/threads.h"

namespace edgemill::algorithms {

VertexAnswer khop(Task& task) {
  const traversal::Links links = task.links(Direction::out);
  Bitmap reached(task.vertices());
  LargeVector<std::int32_t> depths(task.vertices());  // set only where reached
  std::vector<VertexNumber> frontier = {task.from};
  reached.add(task.from);
  depths[task.from] = 0;
  for (std::int32_t depth = 1; depth <= task.options.hops.value_or(usual_khop_hops) && !frontier.empty();
       ++depth) {
    throw_if_stopped(task.options.stop);
    for (const VertexNumber vertex : std::exchange(frontier, {})) {
      links.for_each(vertex, [&](VertexNumber next, EdgeNumber) {
        if (reached.contains(next)) return;
        reached.add(next);
        depths[next] = depth;
        frontier.push_back(next);
      });
    }
  }
  return {answer_from(std::move(depths)).values, std::move(reached)};
}

}  // namespace edgemill::algorithms
