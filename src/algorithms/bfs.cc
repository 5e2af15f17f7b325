// Hops from one vertex, by direction-optimising breadth-first search.
//
// While the frontier is small, its vertices claim their unvisited neighbours. Once it holds a good share of
// the edges, it is cheaper for each unvisited vertex to look for a parent in it, stopping at the first.
//
// S. Beamer, K. Asanović and D. Patterson, "Direction-optimizing breadth-first search", SC 2012.
#include "algorithms/bfs.h"

#include <atomic>

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

using traversal::Layer;
using traversal::Topology;
using traversal::VertexNumber;
using Range = tbb::blocked_range<std::size_t>;

// The paper's thresholds for changing direction.
constexpr std::uint64_t unexplored_edges_per_frontier_edge = 15;
constexpr std::uint64_t vertices_per_frontier_vertex = 18;

class Search {
 public:
  Search(const Topology& forward, const Topology& backward, const std::stop_token& stop)
      : forward_(forward),
        backward_(backward),
        stop_(stop),
        depths_(forward.vertices(), unreached),
        visited_(forward.vertices()),
        queue_(forward.vertices()) {}

  LargeVector<std::int32_t> from(VertexNumber source) {
    depths_[source] = 0;
    visited_.add(source);
    queue_[queue_end_++] = source;
    std::uint64_t unexplored_edges = forward_.stored_edges();
    std::uint64_t frontier_edges = forward_.stored_degree(source);
    while (queue_begin_ < queue_end_) {
      // A pull visits every vertex, which a few edges never repay.
      if (frontier_edges * unexplored_edges_per_frontier_edge >
          std::max<std::uint64_t>(unexplored_edges, depths_.size())) {
        pull_while_large();
        frontier_edges = 0;
      } else {
        unexplored_edges -= std::min(unexplored_edges, frontier_edges);
        frontier_edges = push(frontier_edges);
      }
    }
    return std::move(depths_);
  }

 private:
  void next_level() {
    throw_if_stopped(stop_);
    ++depth_;
  }

  bool claim(VertexNumber vertex) {
    const std::uint64_t bit = std::uint64_t{1} << (vertex % 64);
    return (std::atomic_ref(visited_.words()[vertex / 64]).fetch_or(bit, std::memory_order_relaxed) & bit) ==
           0;
  }

  bool is_visited(VertexNumber vertex) {
    return ((std::atomic_ref(visited_.words()[vertex / 64]).load(std::memory_order_relaxed) >>
             (vertex % 64)) &
            1) != 0;
  }

  // Returns the number of edges that leave the new frontier.
  std::uint64_t push(std::uint64_t frontier_edges) {
    constexpr std::uint64_t edges_per_task = 4096;
    next_level();
    const std::size_t size = queue_end_ - queue_begin_;
    const Range frontier(queue_begin_, queue_end_,
                         std::max<std::size_t>(1, size * edges_per_task / (frontier_edges + size)));
    queue_begin_ = queue_end_;
    const auto expand = [&](const Range& range, std::uint64_t edges) {
      std::vector<VertexNumber> found;
      for (std::size_t i = range.begin(); i < range.end(); ++i) {
        for (const Layer& layer : forward_.layers()) {
          for (std::uint64_t at = layer.offsets[queue_[i]], end = layer.offsets[queue_[i] + 1]; at < end;
               ++at) {
            const VertexNumber next = layer.neighbours[at];
            if (!is_visited(next) && layer.is_live(at) && claim(next)) found.push_back(next);
          }
        }
      }
      for (const VertexNumber vertex : found) {
        depths_[vertex] = depth_;
        edges += forward_.stored_degree(vertex);
      }
      std::ranges::copy(found, queue_.data() + queue_end_.fetch_add(found.size()));
      return edges;
    };
    return frontier.is_divisible() ? tbb::parallel_reduce(frontier, std::uint64_t{0}, expand, std::plus())
                                   : expand(frontier, 0);
  }

  // An unvisited vertex has no edge from any level before the frontier, so any visited parent will do.
  std::uint64_t pull_word(std::size_t word) const {
    constexpr std::size_t prefetched_vertices = 64;
    const std::uint64_t* const visited = visited_.words();
    const std::size_t count = depths_.size();
    std::uint64_t open = ~visited[word];
    if (word * 64 + 64 > count) open &= (std::uint64_t{1} << (count % 64)) - 1;
    std::uint64_t found = 0;
    for (const Layer& layer : backward_.layers()) {
      for (std::uint64_t rest = open & ~found; rest != 0; rest &= rest - 1) {
        const std::size_t vertex = word * 64 + std::countr_zero(rest);
        __builtin_prefetch(layer.neighbours + layer.offsets[std::min(vertex + prefetched_vertices, count)]);
        for (std::uint64_t at = layer.offsets[vertex], end = layer.offsets[vertex + 1]; at < end; ++at) {
          const VertexNumber parent = layer.neighbours[at];
          if (((visited[parent / 64] >> (parent % 64)) & 1) == 0 || !layer.is_live(at)) continue;
          found |= rest & -rest;
          break;
        }
      }
    }
    return found;
  }

  void pull_while_large() {
    const std::size_t words = (depths_.size() + 63) / 64;
    Bitmap frontier(depths_.size());
    const auto pull = [&](const Range& range, std::size_t count) {
      for (std::size_t word = range.begin(); word < range.end(); ++word) {
        for (std::uint64_t rest = frontier.words()[word] = pull_word(word); rest != 0;
             rest &= rest - 1, ++count) {
          depths_[word * 64 + std::countr_zero(rest)] = depth_;
        }
      }
      return count;
    };
    for (std::size_t size = queue_end_ - queue_begin_;;) {
      next_level();
      const std::size_t before =
          std::exchange(size, tbb::parallel_reduce(Range(0, words, 64), std::size_t{0}, pull, std::plus()));
      for (std::size_t word = 0; word < words; ++word) visited_.words()[word] |= frontier.words()[word];
      if (size < before && size * vertices_per_frontier_vertex < depths_.size()) break;
    }
    queue_begin_ = queue_end_;
    std::size_t end = queue_end_;
    for (auto vertex = frontier.next(0); vertex < frontier.size(); vertex = frontier.next(vertex + 1)) {
      queue_[end++] = static_cast<VertexNumber>(vertex);
    }
    queue_end_ = end;
  }

  const Topology& forward_;
  const Topology& backward_;
  const std::stop_token& stop_;
  LargeVector<std::int32_t> depths_;
  Bitmap visited_;
  LargeVector<VertexNumber> queue_;
  std::size_t queue_begin_ = 0;
  std::atomic<std::size_t> queue_end_ = 0;
  std::int32_t depth_ = 0;
};

}  // namespace

LargeVector<std::int32_t> bfs(const Topology& forward, const Topology& backward, VertexNumber source,
                              const std::stop_token& stop) {
  return Search(forward, backward, stop).from(source);
}

}  // namespace edgemill::algorithms
