// Hops from one vertex, by direction-optimising breadth-first search.
//
// While the frontier is small, its vertices claim their unvisited neighbours. Once it holds a good share of
// the edges, it is cheaper for each unvisited vertex to look for a parent in it, stopping at the first.
// Ranks tell each other what they found after each level.
//
// S. Beamer, K. Asanović and D. Patterson, "Direction-optimizing breadth-first search", SC 2012.
#include <atomic>

#include "algorithms/algorithms.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr std::int32_t unreached = -1;
// The paper's thresholds for changing direction.
constexpr std::uint64_t unexplored_edges_per_frontier_edge = 15;
constexpr std::uint64_t vertices_per_frontier_vertex = 18;

class Search {
 public:
  explicit Search(Task& task)
      : forward_(task.topology(Direction::out)),
        backward_(task.topology(Direction::in)),
        options_(task.options),
        team_(task.team),
        depths_(task.vertices(), unreached),
        visited_(task.vertices()),
        queue_(task.vertices()) {}

  LargeVector<std::int32_t> from(VertexNumber source) {
    depths_[source] = 0;
    visited_.add(source);
    queue_[queue_end_++] = source;
    std::uint64_t unexplored_edges = team_.sum(forward_.stored_edges());
    while (queue_begin_ < queue_end_ && may_go_on()) {
      // A pull visits every vertex, which a few edges never repay.
      const std::uint64_t enough =
          std::max<std::uint64_t>(unexplored_edges, depths_.size()) / unexplored_edges_per_frontier_edge;
      if (const std::uint64_t edges = team_.sum(estimate_frontier_edges()); edges > enough) {
        pull_while_large();
        if (may_go_on()) push(0);
      } else {
        unexplored_edges -= std::min(unexplored_edges, edges);
        push(edges);
      }
    }
    return std::move(depths_);
  }

 private:
  bool may_go_on() const {
    throw_if_stopped(options_.stop);
    return depth_ < options_.hops.value_or(INT64_MAX);
  }

  // From a sample, if the frontier is large.
  std::uint64_t estimate_frontier_edges() const {
    constexpr std::size_t samples = 512;
    const std::size_t end = queue_end_;
    const std::size_t step = (end - queue_begin_) / samples + 1;
    std::uint64_t edges = 0;
    for (std::size_t i = queue_begin_; i < end; i += step) edges += forward_.stored_degree(queue_[i]);
    return edges * step;
  }

  void push(std::uint64_t frontier_edges) {
    constexpr std::uint64_t edges_per_task = 4096;
    constexpr std::size_t ahead = 8;
    ++depth_;
    const VertexNumber* const frontier = queue_.data() + queue_begin_;
    const std::size_t size = queue_end_ - queue_begin_;
    queue_begin_ = queue_end_;
    const std::size_t grain = std::max<std::size_t>(1, size * edges_per_task / (frontier_edges + size + 1));
    parallel_ranges(size, grain, [&](std::size_t begin, std::size_t end) {
      std::vector<VertexNumber> found;
      for (const Layer& layer : forward_.layers()) {
        for (std::size_t i = begin; i < end; ++i) {
          if (i + ahead < end)
            __builtin_prefetch(layer.neighbours + layer.positions(frontier[i + ahead]).begin);
          layer.for_each_neighbour(frontier[i], [&](VertexNumber next) {
            if (visited_.claim(next)) found.push_back(next);
          });
        }
      }
      for (const VertexNumber vertex : found) depths_[vertex] = depth_;
      std::ranges::copy(found, queue_.data() + queue_end_.fetch_add(found.size()));
    });
    team_.announce<VertexNumber>({queue_.data() + queue_begin_, queue_.data() + queue_end_},
                                 [&](std::size_t, auto found) {
                                   for (const VertexNumber vertex : found) {
                                     if (visited_.claim(vertex))
                                       depths_[queue_[queue_end_++] = vertex] = depth_;
                                   }
                                 });
  }

  // An unvisited vertex has no edge from any level before the frontier, so any visited parent will do.
  // One that has no edge at all is not looked at again.
  std::uint64_t pull_word(std::size_t word) {
    constexpr std::size_t prefetched_vertices = 64;
    const std::uint64_t* const visited = visited_.words();
    const std::uint64_t open = ~visited[word] & hopeful_.words()[word];
    std::uint64_t found = 0;
    std::uint64_t with_edges = 0;
    for (const Layer& layer : backward_.layers()) {
      for (std::uint64_t rest = open & ~found & layer.candidates(word); rest != 0; rest &= rest - 1) {
        const std::size_t vertex = word * 64 + std::countr_zero(rest);
        if (layer.present == nullptr)
          __builtin_prefetch(layer.neighbours + layer.positions(vertex + prefetched_vertices).begin);
        const auto [begin, end] = layer.positions(vertex);
        with_edges |= begin < end ? rest & -rest : 0;
        for (std::uint64_t at = begin; at < end; ++at) {
          const VertexNumber parent = layer.neighbours[at];
          if (((visited[parent / 64] >> (parent % 64)) & 1) == 0 || !layer.is_live(at)) continue;
          found |= rest & -rest;
          break;
        }
      }
    }
    hopeful_.words()[word] = with_edges;
    return found;
  }

  // A word of vertices has one owner.
  void share(Bitmap& frontier) {
    struct Word {
      std::uint64_t index;
      std::uint64_t bits;
    };
    std::vector<Word> own;
    for (std::size_t word = 0; word * 64 < frontier.size(); ++word) {
      if (frontier.words()[word] != 0) own.push_back({word, frontier.words()[word]});
    }
    team_.announce<Word>(own, [&](std::size_t, std::span<Word> words) {
      for (const auto [word, bits] : words) {
        for (std::uint64_t rest = frontier.words()[word] = bits; rest != 0; rest &= rest - 1)
          depths_[word * 64 + std::countr_zero(rest)] = depth_;
      }
    });
  }

  void pull_while_large() {
    const std::size_t words = (depths_.size() + 63) / 64;
    Bitmap frontier(depths_.size());
    if (hopeful_.size() == 0) {
      hopeful_.grow(depths_.size());
      hopeful_.add_range(0, depths_.size());
    }
    for (std::size_t size = queue_end_ - queue_begin_; may_go_on();) {
      ++depth_;
      parallel_ranges(words, 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t word = begin; word < end; ++word) {
          for (std::uint64_t rest = frontier.words()[word] = pull_word(word); rest != 0; rest &= rest - 1) {
            depths_[word * 64 + std::countr_zero(rest)] = depth_;
          }
        }
      });
      if (!team_.is_alone()) share(frontier);
      for (std::size_t word = 0; word < words; ++word) visited_.words()[word] |= frontier.words()[word];
      const std::size_t before = std::exchange(size, frontier.count());
      if (size == 0 || (size < before && size * vertices_per_frontier_vertex < depths_.size())) break;
    }
    std::size_t end = queue_begin_ = queue_end_;
    frontier.for_each([&](std::uint64_t vertex) { queue_[end++] = static_cast<VertexNumber>(vertex); });
    queue_end_ = end;
  }

  const Topology forward_;
  const Topology backward_;
  const RunOptions& options_;
  const Team& team_;
  LargeVector<std::int32_t> depths_;
  Bitmap visited_;
  Bitmap hopeful_;
  LargeVector<VertexNumber> queue_;
  std::size_t queue_begin_ = 0;
  std::atomic<std::size_t> queue_end_ = 0;
  std::int32_t depth_ = 0;
};

}  // namespace

VertexAnswer bfs(Task& task) { return answer_from<std::int32_t>(Search(task).from(task.from), unreached); }

}  // namespace edgemill::algorithms
