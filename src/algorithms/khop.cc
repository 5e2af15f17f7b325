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
    const auto reach = [&](VertexNumber next) {
      if (reached.contains(next)) return;
      reached.add(next);
      depths[next] = depth;
      frontier.push_back(next);
    };
    for (const VertexNumber vertex : std::exchange(frontier, {}))
      links.for_each(vertex, [&](VertexNumber next, EdgeNumber) { reach(next); });
    if (task.team.is_alone()) continue;
    task.team.announce<VertexNumber>(std::vector(frontier), [&](std::size_t, std::span<VertexNumber> found) {
      std::ranges::for_each(found, reach);
    });
  }
  return {answer_from(std::move(depths)).values, std::move(reached)};
}

}  // namespace edgemill::algorithms
