#pragma once

#include <span>
#include <vector>

#include "edgemill/graph_view.h"

namespace edgemill {

namespace traversal {
struct Delta;
}

// What one version changed: the temporary graph of a standing program.
class Window {
 public:
  enum class Change { none, created, updated, deleted };

  // Internal.
  Window(const traversal::Delta& delta, const GraphView& before);

  // The graph without this window, in which removed edges and deleted vertices can still be read.
  const GraphView& before() const { return *before_; }

  // The vertices that changed, and both ends of every edge that did, in the order of their creation.
  std::span<const Vertex> touched() const { return touched_; }
  Change change(Vertex vertex) const;
  // Edges that start or end at the vertex; a self-loop comes once.
  std::span<const Edge> added_edges(Vertex vertex) const { return at(added_, vertex); }
  std::span<const Edge> updated_edges(Vertex vertex) const { return at(updated_, vertex); }
  std::span<const Edge> removed_edges(Vertex vertex) const { return at(removed_, vertex); }

 private:
  static std::span<const Edge> at(const std::vector<Edge>& edges, Vertex vertex);

  const traversal::Delta* delta_;
  const GraphView* before_;
  std::vector<Vertex> touched_;
  std::vector<Edge> added_;  // each sorted by the end that is not `other`
  std::vector<Edge> updated_;
  std::vector<Edge> removed_;
};

}  // namespace edgemill
