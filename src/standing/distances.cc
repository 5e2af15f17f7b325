// Repairs shortest distances after edges come and go.
//
// A removed edge matters only if it lay on a shortest path. Its end then looks for another edge that gives
// the same distance from a strictly nearer vertex; failing that it loses its distance, and those that it led
// to are examined in turn, nearest first. The lost vertices and the added edges then seed Dijkstra's
// algorithm, which spreads only improvements. No tree of parents is kept, so the stored answer is all the
// state there is.
//
// G. Ramalingam and T. Reps, "On the computational complexity of dynamic graph problems", TCS 158, 1996.
#include <queue>
#include <unordered_set>

#include "standing/vertex_state.h"

namespace edgemill::standing {
namespace {

using traversal::EdgeChange;
using traversal::no_value;

class DistanceRepair : Repair {
 public:
  DistanceRepair(const Repair& repair, double limit)
      : Repair(repair),
        limit_(limit),
        forward_(task.links(Direction::out)),
        backward_(task.links(Direction::in)) {
    if (!task.options.weight) return;
    weights_.emplace(*task.snapshot, task.edges, *task.options.weight);
    old_weights_.emplace(before, task.edges, *task.options.weight);
  }

  bool run() {
    // A new weight is a removal and an addition.
    for_each_way(delta.removed_edges,
                 [&](VertexNumber from, VertexNumber to, EdgeNumber edge) { doubt(from, to, edge); });
    if (weights_)
      for_each_way(delta.updated_edges,
                   [&](VertexNumber from, VertexNumber to, EdgeNumber edge) { doubt(from, to, edge); });
    for (const VertexNumber vertex : forget_unsupported()) {
      if (budget < 0) return false;
      any_edge(backward_, vertex, no_value, true,
               [&](VertexNumber from, double length) { return offer(vertex, state[from] + length); });
    }
    const auto add = [&](VertexNumber from, VertexNumber to, EdgeNumber edge) {
      offer(to, state[from] + weight(edge));
    };
    for_each_way(delta.added_edges, add);
    if (weights_) for_each_way(delta.updated_edges, add);
    while (!waiting_.empty() && budget >= 0) {
      const auto [distance, vertex] = take_nearest();
      if (distance != state[vertex] || distance >= limit_) continue;
      any_edge(forward_, vertex, distance, false,
               [&](VertexNumber to, double length) { return offer(to, distance + length); });
    }
    return budget >= 0;
  }

 private:
  using Entry = std::pair<double, VertexNumber>;

  template <class Each>
  void for_each_way(const std::vector<EdgeChange>& edges, Each each) const {
    for (const EdgeChange& edge : edges) {
      each(edge.from, edge.to, edge.edge);
      if (task.options.undirected) each(edge.to, edge.from, edge.edge);
    }
  }

  double weight(EdgeNumber edge) { return weights_ ? weights_->weight(edge) : 1; }

  // Calls each(neighbour, weight) until it returns true, for the neighbours that are nearer than `distance`,
  // or else for the others. Weights are read some at a time.
  template <class Each>
  bool any_edge(const traversal::Links& links, VertexNumber vertex, double distance, bool nearer, Each each) {
    constexpr std::size_t batch_size = 32;
    std::array<VertexNumber, batch_size> neighbours;
    std::array<EdgeNumber, batch_size> edges;
    std::size_t count = 0;
    const auto flush = [&] {
      const auto weights = weights_->weights(std::span(edges).first(std::exchange(count, 0)));
      budget -= 2 * std::ssize(weights);  // Each costs about as much as following two edges.
      for (std::size_t i = 0; i < weights.size(); ++i) {
        if (each(neighbours[i], weights[i])) return true;
      }
      return false;
    };
    const auto visit = [&](VertexNumber neighbour, EdgeNumber edge) {
      --budget;
      if ((state[neighbour] < distance) != nearer) return false;
      if (!weights_) return each(neighbour, 1);
      neighbours[count] = neighbour;
      edges[count] = edge;
      return ++count == batch_size && flush();
    };
    return links.any_of(vertex, visit) || (count > 0 && flush());
  }

  Entry take_nearest() {
    const Entry nearest = waiting_.top();
    waiting_.pop();
    return nearest;
  }

  void doubt(VertexNumber from, VertexNumber to, EdgeNumber edge) {
    if (state[to] == no_value || state[from] > state[to]) return;
    if (state[from] + (old_weights_ ? old_weights_->weight(edge) : 1) == state[to])
      waiting_.emplace(state[to], to);
  }

  std::vector<VertexNumber> forget_unsupported() {
    std::vector<VertexNumber> lost;
    std::unordered_set<VertexNumber> examined = {task.from};
    while (!waiting_.empty() && budget >= 0) {
      const auto [distance, vertex] = take_nearest();
      if (!examined.insert(vertex).second) continue;
      if (any_edge(backward_, vertex, distance, true,
                   [&](VertexNumber from, double length) { return state[from] + length <= distance; }))
        continue;
      state.set(vertex, no_value);
      lost.push_back(vertex);
      any_edge(forward_, vertex, distance, false, [&](VertexNumber to, double length) {
        if (state[to] != no_value && distance + length <= state[to]) waiting_.emplace(state[to], to);
        return false;
      });
    }
    return lost;
  }

  // Always false, so that any_edge() goes on.
  bool offer(VertexNumber vertex, double distance) {
    if (distance >= state[vertex] || distance > limit_) return false;
    state.set(vertex, distance);
    waiting_.emplace(distance, vertex);
    return false;
  }

  double limit_;
  traversal::Links forward_;
  traversal::Links backward_;
  std::optional<traversal::EdgeValues> weights_;
  std::optional<traversal::EdgeValues> old_weights_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting_;
};

}  // namespace

bool repair_distances(Repair repair, double limit) { return DistanceRepair(repair, limit).run(); }

}  // namespace edgemill::standing
