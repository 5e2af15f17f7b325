// Links for a search that goes a step at a time. Every rank takes the same steps, and the one that owns a
// vertex shows the others its edges. That spreads the edges over the ranks, and not the work.
#pragma once

#include <unordered_map>

#include "traversal/links.h"

namespace edgemill::traversal {

// As Links, but use it from one thread at a time.
class SharedLinks {
 public:
  SharedLinks(Links own, const Team& team) : own_(std::move(own)), team_(team) {}

  template <class Each>
  bool any_of(VertexNumber vertex, Each each) {
    if (team_.is_alone()) return own_.any_of(vertex, each);
    return std::ranges::any_of(fetch(vertex), [&](const Far& far) { return each(far.neighbour, far.edge); });
  }

  template <class Each>
  void for_each(VertexNumber vertex, Each each) {
    if (team_.is_alone()) return own_.for_each(vertex, each);
    for (const Far& far : fetch(vertex)) each(far.neighbour, far.edge);
  }

  template <class Each>
  void for_each_between(VertexNumber vertex, VertexNumber neighbour, Each each) {
    if (team_.is_alone()) return own_.for_each_between(vertex, neighbour, each);
    for (const Far& far : fetch(vertex)) {
      if (far.neighbour == neighbour) each(far.edge);
    }
  }

 private:
  struct Far {
    VertexNumber neighbour;
    EdgeNumber edge;
  };

  // Valid until the next call.
  const std::vector<Far>& fetch(VertexNumber vertex) {
    constexpr std::size_t most_held = 4 << 20;
    if (const auto known = fetched_.find(vertex); known != fetched_.end()) return known->second;
    if (held_ > most_held) {
      fetched_.clear();
      held_ = 0;
    }
    std::vector<Far> edges;
    own_.for_each(vertex,
                  [&](VertexNumber neighbour, EdgeNumber edge) { edges.push_back({neighbour, edge}); });
    edges = team_.from(team_.owner(vertex), std::move(edges));
    held_ += edges.size() + 4;
    return fetched_[vertex] = std::move(edges);
  }

  Links own_;
  Team team_;
  std::unordered_map<VertexNumber, std::vector<Far>> fetched_;
  std::size_t held_ = 0;
};

}  // namespace edgemill::traversal
