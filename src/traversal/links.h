// The edges that a traversal follows, and reading them a vertex at a time.
#pragma once

#include <string>
#include <vector>

#include "edgemill/detail/team.h"
#include "edgemill/graph_view.h"
#include "edgemill/run.h"
#include "traversal/topology.h"

namespace edgemill::traversal {

using detail::Team;

inline Team team_for(const store::Snapshot& snapshot, const RunOptions& options) {
  return {options.ranks, snapshot.manifest().sharding()};
}

// Without the adjacencies of other ranks' shards, which then cannot be read by mistake.
std::shared_ptr<const store::Snapshot> own_shards(const std::shared_ptr<const store::Snapshot>& snapshot,
                                                  const RunOptions& options);

struct EdgeChoice {
  std::vector<std::string> labels;  // empty: all
  bool undirected = false;

  bool has(const std::string& label) const { return labels.empty() || std::ranges::count(labels, label) > 0; }
  // The chosen labels that the snapshot has.
  std::vector<const EdgeLabel*> labels_in(const store::Snapshot& snapshot) const;
  std::vector<const store::Part*> parts(const store::Snapshot& snapshot, Direction direction) const;
};

// Reads only what it is asked for, so it suits work on a small part of a graph. The snapshot must outlive it.
class Links {
 public:
  Links(const store::Snapshot& snapshot, const EdgeChoice& choice, Direction direction)
      : parts_(store::adjacencies(snapshot, largest_first(choice.parts(snapshot, direction)))) {}

  const std::vector<store::Adjacency>& parts() const { return parts_; }

  // Calls each(neighbour, edge) until it returns true, and says whether it did.
  template <class Each>
  bool any_of(VertexNumber vertex, Each each) const {
    return std::ranges::any_of(parts_, [&](const store::Adjacency& part) {
      return part.any_of(part.positions(vertex), [&](VertexNumber neighbour, EdgeNumber edge, std::uint64_t) {
        return each(neighbour, edge);
      });
    });
  }

  template <class Each>
  void for_each(VertexNumber vertex, Each each) const {
    any_of(vertex, [&](VertexNumber neighbour, EdgeNumber edge) {
      each(neighbour, edge);
      return false;
    });
  }

  // Calls each(edge).
  template <class Each>
  void for_each_between(VertexNumber vertex, VertexNumber neighbour, Each each) const {
    for (const store::Adjacency& part : parts_) {
      part.for_each_between(vertex, neighbour, [&](EdgeNumber edge, std::uint64_t) { each(edge); });
    }
  }

 private:
  std::vector<store::Adjacency> parts_;
};

}  // namespace edgemill::traversal
