#pragma once

#include <memory>
#include <optional>

#include "edgemill/run.h"
#include "traversal/edge_values.h"
#include "traversal/shared_links.h"
#include "traversal/vertex_table.h"

namespace edgemill::algorithms {

using traversal::EdgeNumber;
using traversal::Layer;
using traversal::no_value;
using traversal::no_vertex;
using traversal::Team;
using traversal::Topology;
using traversal::VertexNumber;

// What an algorithm is asked to do. Its options have been checked. With several ranks, each sees only the
// edges of its own vertices, holds a value for every vertex, and ends with the whole answer.
class Task {
 public:
  Task(const std::shared_ptr<const store::Snapshot>& graph, const RunOptions& given)
      : snapshot(traversal::own_shards(graph, given)),
        options(given),
        edges{given.edges, given.undirected},
        team(traversal::team_for(*graph, given)) {}

  VertexNumber vertices() const { return static_cast<VertexNumber>(snapshot->manifest().next_vertex); }
  // Looks up `from` and `to`. One that is absent throws UsageError or, if allowed, is no_vertex.
  void find_ends(bool may_be_absent);

  // These add the time that they take to check stored data to open_seconds.
  Topology topology(Direction direction, bool with_edge_numbers = false);
  // Each edge once from its start, or once from its end, even if the task is undirected.
  Topology directed_topology(Direction direction);
  traversal::Weights weights();

  traversal::Links links(Direction direction) const { return {*snapshot, edges, direction}; }
  traversal::SharedLinks shared_links(Direction direction) const { return {links(direction), team}; }

  std::shared_ptr<const store::Snapshot> snapshot;
  RunOptions options;
  traversal::EdgeChoice edges;
  Team team;
  VertexNumber from = no_vertex;
  VertexNumber to = no_vertex;
  double open_seconds = 0;

 private:
  Topology open_topology(const traversal::EdgeChoice& choice, Direction direction, bool with_edge_numbers);
};

// A value for every vertex.
struct VertexAnswer {
  traversal::VertexValues values;
  std::optional<Bitmap> listed;  // if set, only these vertices have a row
};

// From an array by vertex, in which `none` stands for null.
template <class T>
VertexAnswer answer_from(LargeVector<T> values, std::optional<T> none = {}) {
  return {[values = std::make_shared<LargeVector<T>>(std::move(values)), none](VertexNumber vertex) {
    return (*values)[vertex] == none ? no_value : static_cast<double>((*values)[vertex]);
  }};
}

}  // namespace edgemill::algorithms
