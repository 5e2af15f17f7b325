// Rings: cycles of distinct vertices, each found once however many parallel edges it has.
#pragma once

#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "algorithms/task.h"

namespace edgemill::algorithms {

// From the oldest vertex and, if undirected, towards the older of its two neighbours.
using Cycle = std::vector<VertexNumber>;

struct Ring {
  Cycle vertices;
  // If timed: that of the edge between each vertex and the next, on the way round that starts earliest.
  std::vector<std::int64_t> times;
};

// Use it from one thread at a time.
class RingFinder {
 public:
  explicit RingFinder(const Task& task);

  // Each of the graph's rings in turn. It holds one path, and the edges of the vertices that it has visited.
  std::optional<Ring> next();

  // Adds at least the cycles that this edge can take part in. Do not mix this with next().
  void add_cycles_through(VertexNumber from, VertexNumber to, EdgeNumber edge, std::set<Cycle>& cycles);
  // Nothing if the cycle is no ring in this graph.
  std::optional<Ring> ring_of(const Cycle& cycle);

  // `length`, `ring` and, if timed, `times`.
  arrow::FieldVector fields() const;
  arrow::ArrayVector columns(const std::vector<Ring>& rings) const;

 private:
  struct Step {
    std::int64_t time;
    VertexNumber vertex;

    auto operator<=>(const Step&) const = default;
  };

  // A way round in time. The one that starts earliest stands for its ring.
  struct Tour {
    std::int64_t start_time;
    VertexNumber start;
    VertexNumber second;
    std::vector<std::int64_t> times;

    auto operator<=>(const Tour&) const = default;
  };

  const std::vector<Step>& steps_from(VertexNumber vertex);
  std::vector<std::int64_t> times_between(VertexNumber from, VertexNumber to);
  std::optional<Tour> earliest_tour(const Cycle& cycle);
  std::int64_t deadline(std::int64_t start) const;
  Cycle cycle_of_path() const;
  void measure_way_back(VertexNumber start);
  void start_at(VertexNumber start);
  void add_choices(std::int64_t after, std::int64_t until, bool earliest_only, std::vector<Step>& choices);
  std::vector<Step> choices();
  bool advance();

  Task task_;
  traversal::SharedLinks forward_;
  traversal::SharedLinks backward_;
  std::optional<traversal::EdgeValues> times_;
  Type time_type_;
  std::int64_t span_ = INT64_MAX;
  std::size_t most_edges_;
  std::unordered_map<VertexNumber, std::vector<Step>> steps_;  // by time

  // The depth-first search.
  std::vector<Step> path_;
  std::vector<std::vector<Step>> untried_;                  // after each vertex of the path; the next is last
  std::unordered_map<VertexNumber, std::size_t> way_back_;  // the fewest hops to the start, up to known_hops_
  std::size_t known_hops_ = 0;
  VertexNumber least_vertex_ = 0;
  VertexNumber next_start_ = 0;
  std::set<Cycle> reported_;  // only for timed rings through one vertex
  bool may_wrap_ = false;     // the path's first edge need not be the ring's earliest
};

}  // namespace edgemill::algorithms
