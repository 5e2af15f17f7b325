// Weakly connected components, each named by the number of its oldest vertex.
//
// A concurrent union-find in which the lower root always wins. Joining two edges of every vertex finds most
// of the largest component, whose other edges can then be passed over: those that leave it are seen from
// outside. Ranks join their forests after each of the two steps.
//
// M. Sutton, T. Ben-Nun and A. Barak, "Optimizing parallel graph connectivity computation via subgraph
// sampling", IPDPS 2018.
#include <atomic>
#include <map>
#include <numeric>

#include "algorithms/algorithms.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr std::size_t vertices_per_task = 16 << 10;

class Forest {
 public:
  explicit Forest(std::size_t vertices) : parents_(vertices) {
    parallel_ranges(vertices, 16 * vertices_per_task, [&](std::size_t begin, std::size_t end) {
      std::iota(parents_.data() + begin, parents_.data() + end, static_cast<VertexNumber>(begin));
    });
  }

  VertexNumber parent(std::size_t vertex) {
    return std::atomic_ref(parents_[vertex]).load(std::memory_order_relaxed);
  }
  void prefetch(VertexNumber vertex) const { __builtin_prefetch(&parents_[vertex]); }

  // Halves the path on its way. Only a root's parent is ever raced for, and this never writes one.
  VertexNumber root(VertexNumber vertex) {
    while (true) {
      const VertexNumber above = parent(vertex);
      const VertexNumber next = parent(above);
      if (above == next) return above;
      std::atomic_ref(parents_[vertex]).store(next, std::memory_order_relaxed);
      vertex = next;
    }
  }

  void join(VertexNumber a, VertexNumber b) {
    while ((a = root(a)) != (b = root(b))) {
      VertexNumber higher = std::max(a, b);
      if (std::atomic_ref(parents_[higher])
              .compare_exchange_weak(higher, std::min(a, b), std::memory_order_relaxed))
        return;
    }
  }

  // A parent is never above its child, so one ascending pass points each vertex at its root.
  void flatten() {
    for (VertexNumber& above : parents_) above = parents_[above];
  }

  // Each rank passes its forest on, twice as far each time, until all have heard from all.
  void flatten_together(const Team& team) {
    flatten();
    for (std::size_t distance = 1; distance < team.size(); distance *= 2) {
      std::vector<std::vector<VertexNumber>> to_each(team.size());
      to_each[(team.rank() + distance) % team.size()].assign(parents_.begin(), parents_.end());
      VertexNumber vertex = 0;
      team.post(to_each, [&](std::size_t, std::span<VertexNumber> roots) {
        for (const VertexNumber root : roots) join(vertex++, root);
      });
      flatten();
    }
  }

  VertexNumber commonest_root() {
    constexpr std::size_t samples = 1024;
    std::map<VertexNumber, int> counts = {{no_vertex, 0}};
    for (std::size_t vertex = 0; vertex < parents_.size(); vertex += parents_.size() / samples + 1)
      ++counts[parent(vertex)];
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  }

  LargeVector<VertexNumber> take() { return std::move(parents_); }

 private:
  LargeVector<VertexNumber> parents_;
};

// The pairs are listed first, so that the cache misses of both steps overlap.
void join_samples(Forest& forest, const Layer& layer, std::size_t first, std::size_t last) {
  constexpr std::size_t ahead = 16;
  std::vector<std::pair<VertexNumber, VertexNumber>> pairs(2 * (last - first));
  std::size_t count = 0;
  for (std::size_t vertex = first; vertex < last; ++vertex) {
    __builtin_prefetch(layer.neighbours + layer.positions(vertex + 2 * ahead).begin);
    const auto [begin, end] = layer.positions(vertex);
    for (const std::uint64_t wanted : {begin, begin + 1}) {
      const std::uint64_t at = std::min(wanted, layer.edges - 1);
      pairs[count] = {static_cast<VertexNumber>(vertex), layer.neighbours[at]};
      count += wanted < end && layer.is_live(at) ? 1 : 0;
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (i + ahead < count) forest.prefetch(pairs[i + ahead].second);
    forest.join(pairs[i].first, pairs[i].second);
  }
}

}  // namespace

VertexAnswer wcc(Task& task) {
  const Topology out = task.directed_topology(Direction::out);
  const Topology in = task.directed_topology(Direction::in);
  Forest forest(task.vertices());
  for (const Layer& layer : out.layers()) {
    // A small layer would add little to the largest component.
    if (layer.edges * 8 * task.snapshot->manifest().shards < out.stored_edges()) break;
    parallel_ranges(layer.limit, vertices_per_task,
                    [&](std::size_t begin, std::size_t end) { join_samples(forest, layer, begin, end); });
  }
  forest.flatten_together(task.team);
  const VertexNumber largest = forest.commonest_root();
  parallel_ranges(task.vertices(), vertices_per_task, [&](std::size_t begin, std::size_t end) {
    throw_if_stopped(task.options.stop);
    std::vector<VertexNumber> outside(end - begin);
    std::size_t count = 0;
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      outside[count] = static_cast<VertexNumber>(vertex);
      count += forest.parent(vertex) != largest ? 1 : 0;
    }
    for (const Topology* topology : {&out, &in}) {
      for (const Layer& layer : topology->layers()) {
        for (const VertexNumber vertex : std::span(outside).first(count)) {
          __builtin_prefetch(layer.neighbours + layer.positions(vertex + 64).begin);
          layer.for_each_neighbour(vertex, [&](VertexNumber other) { forest.join(vertex, other); });
        }
      }
    }
  });
  forest.flatten_together(task.team);
  return answer_from(forest.take());
}

}  // namespace edgemill::algorithms
