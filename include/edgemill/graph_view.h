// Reading a graph a vertex at a time.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "edgemill/graph.h"
#include "edgemill/graph_edits.h"

namespace edgemill {

// A handle that is cheap to copy and to send. It stays the same in later versions, until a reload.
struct Vertex {
  std::uint32_t number = UINT32_MAX;

  auto operator<=>(const Vertex&) const = default;
};

struct Edge {
  Vertex from;
  Vertex to;
  Vertex other;  // the end that is not the vertex asked about
  std::uint64_t number = 0;
  std::string_view label;
};

// A self-loop is both an out-edge and an in-edge, so `both` has it twice.
enum class Direction { out, in, both };

class GraphView;

namespace detail {

class Team;

// Those of a vertex's edges that one stored part holds.
struct EdgeRun {
  const std::uint32_t* neighbours = nullptr;
  const std::uint32_t* edge_offsets = nullptr;
  const std::uint64_t* dead = nullptr;  // a bit for each position; null if no edge is deleted
  std::uint64_t at = 0;
  std::uint64_t end = 0;
  std::uint64_t first_edge = 0;
  std::string_view label;
  bool leaves = true;
  std::size_t next_part = 0;

  bool is_dead(std::uint64_t position) const {
    return dead != nullptr && ((dead[position / 64] >> (position % 64)) & 1) != 0;
  }
};

// Likewise for a block of consecutive vertices, which is always in one shard.
struct BlockRun {
  static constexpr std::uint32_t vertices = 64;

  EdgeRun all;
  std::uint64_t part_size = 0;  // neighbours below it are mapped, though only those of the run are checked
  std::array<std::uint64_t, vertices + 1> starts{};
};

}  // namespace detail

// A range of edges, for a `for` loop or std::views::filter. It must not outlive its GraphView.
class Edges : public std::ranges::view_base {
 public:
  class Iterator;

  Edges(const GraphView& graph, Vertex vertex, Direction direction, int label)
      : graph_(&graph), vertex_(vertex), direction_(direction), label_(label) {}

  Iterator begin() const;
  std::default_sentinel_t end() const { return {}; }
  // Without visiting them.
  std::int64_t count() const;

  // Internal. Moves to the next part that has any; false if none is left.
  bool next_run(detail::EdgeRun& run, bool with_numbers) const;

 private:
  const GraphView* graph_;
  Vertex vertex_;
  Direction direction_;
  int label_;  // -1: any
};

class Edges::Iterator {
 public:
  using value_type = Edge;
  using difference_type = std::ptrdiff_t;

  explicit Iterator(const Edges& edges) : edges_(edges) { settle(); }

  Edge operator*() const {
    const Vertex own = edges_.vertex_;
    const Vertex other{run_.neighbours[run_.at]};
    return {run_.leaves ? own : other, run_.leaves ? other : own, other,
            run_.first_edge + run_.edge_offsets[run_.at], run_.label};
  }
  Iterator& operator++() {
    ++run_.at;
    settle();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t) const { return run_.at == run_.end; }

 private:
  void settle() {
    while ((run_.at != run_.end || edges_.next_run(run_, true)) && run_.is_dead(run_.at)) ++run_.at;
  }

  Edges edges_;
  detail::EdgeRun run_;
};

inline Edges::Iterator Edges::begin() const { return Iterator(*this); }

// One version of a graph, with the edges of some labels. Safe to share between threads.
class GraphView {
 public:
  // No labels means all. In an undirected view every direction gives all of a vertex's edges.
  explicit GraphView(const Graph& graph, const std::vector<std::string>& edge_labels = {},
                     bool undirected = false);
  GraphView(const GraphView&) = delete;
  GraphView& operator=(const GraphView&) = delete;
  ~GraphView();

  std::int64_t vertex_count() const { return vertex_count_; }
  // In the order of their creation.
  auto vertices() const {
    return std::views::iota(std::uint32_t{0}, vertex_limit_) |
           std::views::transform([](std::uint32_t number) { return Vertex{number}; }) |
           std::views::filter([this](Vertex vertex) { return contains(vertex); });
  }
  bool contains(Vertex vertex) const {
    const std::uint32_t n = vertex.number;
    return n < vertex_limit_ && (n >= deleted_limit_ || ((deleted_[n / 64] >> (n % 64)) & 1) == 0);
  }
  std::optional<Vertex> find(const VertexId& id) const;

  std::string_view label(Vertex vertex) const;
  std::string id(Vertex vertex) const;  // as `export` prints it
  VertexId full_id(Vertex vertex) const;

  // An unknown label throws UsageError.
  Edges edges(Vertex vertex, Direction direction = Direction::out, std::string_view label = {}) const {
    return {*this, vertex, direction, label.empty() ? -1 : label_index(label)};
  }

  // T is bool; std::int64_t, for integers, dates (days since 1970) and timestamps (microseconds); double, for
  // any number; or std::string, for any type, as `export` prints it. Empty for a null, or where this label
  // lacks the property. Throws UsageError if T does not fit, or if no label has the property.
  template <class T>
  std::optional<T> get(Vertex vertex, std::string_view property) const;
  template <class T>
  std::optional<T> get(const Edge& edge, std::string_view property) const;

  std::int64_t version() const;
  // Those that are kept, up to this one, oldest first.
  std::vector<std::int64_t> versions() const;
  // Everything up to that version. It lives as long as this view.
  const GraphView& snapshot(std::int64_t version) const;

  // Internal. Every vertex has a number below the limit.
  std::uint32_t vertex_limit() const { return vertex_limit_; }
  std::int64_t edge_count() const;
  // Checksums all of this rank's edges at once, which is faster for a program that will visit most of them.
  void open_edges(const detail::Team& team) const;
  void block_runs(std::uint32_t block, Direction direction, std::vector<detail::BlockRun>& runs) const;

 private:
  friend class Edges;
  struct Parts;

  int label_index(std::string_view label) const;

  std::unique_ptr<Parts> parts_;
  std::int64_t vertex_count_ = 0;
  std::uint32_t vertex_limit_;
  std::uint32_t deleted_limit_;
  const std::uint64_t* deleted_;
};

}  // namespace edgemill
