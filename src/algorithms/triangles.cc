// The triangles at each vertex, and the local clustering coefficient that follows from them.
//
// Every edge is turned to point at its end of higher degree, which keeps all lists short, and each triangle
// is then found once: from its lowest vertex, by marking that one's list and reading the lists of those in
// it. A list also goes to each other rank that owns a vertex in it, which reads that vertex's list.
//
// T. Schank and D. Wagner, "Finding, counting and listing all triangles in large graphs", WEA 2005.
#include <atomic>

#include <tbb/enumerable_thread_specific.h>

#include "algorithms/algorithms.h"
#include "algorithms/simple_graph.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

using Neighbour = SimpleGraph::Neighbour;

class TriangleCounter {
 public:
  // With `counts_directions`, a triangle counts twice at a vertex if its far side goes both ways.
  TriangleCounter(Task& task, bool counts_directions)
      : graph_(task),
        extra_(counts_directions ? 1 : 0),
        upward_(task.vertices()),
        degrees_(graph_.degrees()),
        counts_(task.vertices(), 0),
        scratch_(
            [count = task.vertices()] { return Scratch{Bitmap(count), LargeVector<std::uint32_t>(count)}; }) {
    task.team.share_own(degrees_);
    parallel_ranges(task.vertices(), 1024, [&](std::size_t begin, std::size_t end) {
      for (std::size_t vertex = begin; vertex < end; ++vertex) {
        const auto list = graph_.neighbours(vertex);
        const auto is_lower = [&](Neighbour other) {
          return std::pair<std::uint32_t, std::size_t>(degrees_[other.vertex], VertexNumber{other.vertex}) <
                 std::pair(degrees_[vertex], vertex);
        };
        upward_[vertex] = list.first(std::ranges::remove_if(list, is_lower).begin() - list.begin());
      }
    });
    parallel_ranges(task.vertices(), 256, [&](std::size_t begin, std::size_t end) {
      throw_if_stopped(task.options.stop);
      for (std::size_t vertex = begin; vertex < end; ++vertex)
        count_from(vertex, upward_[vertex], scratch_.local());
    });
    if (!task.team.is_alone()) count_across(task);
  }

  const LargeVector<std::uint32_t>& degrees() const { return degrees_; }
  LargeVector<std::int64_t>& counts() { return counts_; }

 private:
  struct Scratch {
    Bitmap marked;
    LargeVector<std::uint32_t> places;  // in the marked list, by vertex
    std::vector<Neighbour> common;
  };

  std::int64_t worth(Neighbour side) const { return 1 + (side.is_mutual & extra_); }

  void add(std::size_t vertex, std::int64_t count) {
    if (count > 0) std::atomic_ref(counts_[vertex]).fetch_add(count, std::memory_order_relaxed);
  }

  void count_across(const Task& task) {
    constexpr std::size_t most_waiting = 1 << 20;
    using List = std::pair<VertexNumber, std::vector<Neighbour>>;
    const Team& team = task.team;
    for (VertexNumber next = 0; team.any(next < upward_.size());) {
      throw_if_stopped(task.options.stop);
      std::vector<std::vector<List>> to_each(team.size());
      for (std::size_t waiting = 0; next < upward_.size() && waiting < most_waiting; ++next) {
        for (const Neighbour middle :
             upward_[next].size() > 1 ? upward_[next] : std::span<const Neighbour>()) {
          auto& lists = to_each[team.owner(middle.vertex)];
          if (team.owns(middle.vertex) || (!lists.empty() && lists.back().first == next)) continue;
          lists.push_back({next, {upward_[next].begin(), upward_[next].end()}});
          waiting += upward_[next].size();
        }
      }
      team.post(to_each, [&](std::size_t, std::span<List> lists) {
        parallel_ranges(lists.size(), 256, [&](std::size_t begin, std::size_t end) {
          for (const auto& [low, list] : lists.subspan(begin, end - begin))
            count_from(low, list, scratch_.local());
        });
      });
    }
    add_up(team);
  }

  void add_up(const Team& team) {
    struct Count {
      std::uint64_t vertex;
      std::int64_t triangles;
    };
    std::vector<std::vector<Count>> to_each(team.size());
    for (VertexNumber vertex = 0; vertex < counts_.size(); ++vertex) {
      if (counts_[vertex] > 0 && !team.owns(vertex))
        to_each[team.owner(vertex)].push_back({vertex, counts_[vertex]});
    }
    team.post(to_each, [&](std::size_t, std::span<Count> counts) {
      for (const auto [vertex, triangles] : counts) counts_[vertex] += triangles;
    });
    team.share_own(counts_);
  }

  void count_from(std::size_t low, std::span<const Neighbour> list, Scratch& scratch) {
    if (list.size() < 2) return;
    auto& [marked, places, common] = scratch;
    common.resize(std::max(common.size(), list.size() + 1));
    for (std::uint32_t i = 0; i < list.size(); ++i) {
      marked.add(list[i].vertex);
      places[list[i].vertex] = i;
    }
    std::vector<std::int64_t> found(list.size());
    std::int64_t at_low = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (i + 1 < list.size()) __builtin_prefetch(upward_[list[i + 1].vertex].data());
      std::size_t count = 0;
      Neighbour* const kept = common.data();
      for (const std::uint64_t* const words = marked.words();
           const Neighbour high : upward_[list[i].vertex]) {
        kept[count] = high;
        count += (words[high.vertex / 64] >> (high.vertex % 64)) & 1;
      }
      for (const Neighbour high : std::span(kept, count)) {
        const std::uint32_t place = places[high.vertex];
        at_low += worth(high);
        found[i] += worth(list[place]);
        found[place] += worth(list[i]);
      }
    }
    add(low, at_low);
    for (std::size_t i = 0; i < list.size(); ++i) {
      add(list[i].vertex, found[i]);
      marked.remove(list[i].vertex);
    }
  }

  SimpleGraph graph_;
  VertexNumber extra_;
  std::vector<std::span<const Neighbour>> upward_;
  LargeVector<std::uint32_t> degrees_;
  LargeVector<std::int64_t> counts_;
  tbb::enumerable_thread_specific<Scratch> scratch_;
};

}  // namespace

VertexAnswer triangles(Task& task) { return answer_from(std::move(TriangleCounter(task, false).counts())); }

VertexAnswer lcc(Task& task) {
  TriangleCounter counter(task, true);
  LargeVector<double> coefficients(task.vertices());
  for (std::size_t vertex = 0; vertex < coefficients.size(); ++vertex) {
    const double degree = counter.degrees()[vertex];
    coefficients[vertex] =
        degree < 2 ? 0 : static_cast<double>(counter.counts()[vertex]) / (degree * (degree - 1));
  }
  return answer_from(std::move(coefficients));
}

}  // namespace edgemill::algorithms
