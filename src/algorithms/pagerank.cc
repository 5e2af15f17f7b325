// PageRank as LDBC Graphalytics defines it: a fixed number of synchronous rounds, with the rank of vertices
// that have no out-edge spread over all.
//
// Each vertex sums the shares of its in-neighbours, in a fixed order whatever the number of threads. The
// rounds run on a copy of the edges in which vertices are ordered by in-degree. Lists of one length then
// follow each other, so the processor foresees where each ends, and the hubs' shares lie together in the
// cache. The other shares are prefetched. Each rank has a run of the places, and sends the others its shares
// after each round.
//
// Y. Zhang et al., "Making caches work for graph analytics", IEEE Big Data 2017.
#include <array>
#include <numeric>

#include "algorithms/algorithms.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr std::int64_t usual_rounds = 20;
constexpr double usual_damping = 0.85;
constexpr std::size_t places_per_task = 16 << 10;
constexpr std::size_t sources_ahead = 128;

// A sum of ranks that is the same in whatever order they are added. Each is rounded to two fixed grids, on
// which doubles add exactly.
struct ExactSum {
  double coarse = 0;
  double fine = 0;

  void add(double rank) {
    const double rounded = (rank + 1) - 1;
    coarse += rounded;
    fine += (rank - rounded + 0x1.8p-21) - 0x1.8p-21;
  }
  ExactSum& operator+=(const ExactSum& other) { return *this = {coarse + other.coarse, fine + other.fine}; }
  double value() const { return coarse + fine; }
};

// The vertices that exist, each at a place. It has the places of the in-neighbours of this rank's.
struct OrderedGraph {
  explicit OrderedGraph(Task& task) : places(task.vertices()) {
    const Topology out = task.topology(Direction::out);
    const Topology in = task.topology(Direction::in);
    Bitmap exists = task.snapshot->vertices();
    for (VertexNumber first = 0; first < task.vertices(); first += 64) {
      if (!task.team.owns(first)) exists.words()[first / 64] = 0;
    }
    place(exists, in);
    for (const std::size_t count : task.team.gather(size()))
      first_places.push_back(first_places.back() + count);
    const std::size_t first = first_places[task.team.rank()];
    if (first > 0) exists.for_each([&](std::uint64_t vertex) { places[vertex] += first; });
    task.team.share_own(places);

    sources.resize(starts.back() + sources_ahead);
    std::fill_n(sources.end() - sources_ahead, sources_ahead, 0);
    out_shares.resize(size());
    parallel_ranges(task.vertices(), places_per_task, [&](std::size_t begin, std::size_t end) {
      const VertexNumber* const place_of = places.data();
      for (std::size_t vertex = begin; vertex < end; ++vertex) {
        if (!exists.contains(vertex)) continue;
        const std::uint64_t out_degree = out.degree(vertex);
        out_shares[place_of[vertex] - first] =
            static_cast<int>(out_degree > 0) / static_cast<double>(std::max<std::uint64_t>(out_degree, 1));
        VertexNumber* next = sources.data() + starts[place_of[vertex] - first];
        for (const Layer& layer : in.layers()) {
          for (auto [at, last] = layer.positions(vertex); at < last; ++at) {
            __builtin_prefetch(place_of + layer.neighbours[std::min(at + sources_ahead, layer.edges - 1)], 0,
                               2);
            if (layer.is_live(at)) *next++ = place_of[layer.neighbours[at]];
          }
        }
      }
    });
  }

  std::size_t size() const { return starts.size() - 1; }

  // A counting sort: by the degree itself while that is small, and by its bit width beyond.
  void place(const Bitmap& exists, const Topology& in) {
    static constexpr std::uint64_t exact = 128;
    const auto class_of = [](std::uint64_t degree) {
      return std::min(degree, exact) + std::bit_width(degree / exact);
    };
    const auto for_each_degree = [&](auto each) {
      parallel_ranges(exists.size(), places_per_task, [&](std::size_t begin, std::size_t end) {
        for (auto vertex = exists.next(begin, end); vertex < end; vertex = exists.next(vertex + 1, end))
          each(begin / places_per_task, vertex, in.degree(vertex));
      });
    };
    std::vector<std::array<VertexNumber, exact + 64>> next(exists.size() / places_per_task + 1);
    for_each_degree(
        [&](std::size_t range, std::uint64_t, std::uint64_t degree) { ++next[range][class_of(degree)]; });
    VertexNumber count = 0;
    for (std::size_t each = 0; each < next[0].size(); ++each) {
      for (auto& of_range : next) count += std::exchange(of_range[each], count);
    }
    starts.resize(count + 1);
    starts[0] = 0;
    for_each_degree([&](std::size_t range, std::uint64_t vertex, std::uint64_t degree) {
      starts[(places[vertex] = next[range][class_of(degree)]++) + 1] = degree;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  // The bounds of runs of places that are about equal work.
  std::vector<std::size_t> cut() const {
    std::vector<std::size_t> bounds = {0};
    while (bounds.back() < size()) {
      const auto first = starts.begin() + static_cast<std::ptrdiff_t>(bounds.back());
      const std::size_t by_edges =
          std::lower_bound(first, starts.end(), *first + 4 * places_per_task) - starts.begin();
      bounds.push_back(std::min({by_edges, bounds.back() + places_per_task, size()}));
    }
    return bounds;
  }

  LargeVector<VertexNumber> places;             // by vertex
  std::vector<std::size_t> first_places = {0};  // of each rank, and one past the last
  // These count from this rank's first place.
  LargeVector<std::uint64_t> starts;
  LargeVector<VertexNumber> sources;
  LargeVector<double> out_shares;  // what part of its rank each out-edge gets; 0 if it has none
};

// Prefetching stops at the second-level cache, which can wait for more lines at once than the first.
double sum_of_shares(const double* shares, const VertexNumber* source, const VertexNumber* end) {
  const auto share = [&](int i) {
    __builtin_prefetch(shares + source[sources_ahead + i], 0, 2);
    return shares[source[i]];
  };
  double even = 0;
  double odd = 0;
  for (; end - source >= 4; source += 4) {
    even += share(0) + share(2);
    odd += share(1) + share(3);
  }
  for (; source != end; ++source) even += share(0);
  return even + odd;
}

}  // namespace

VertexAnswer pagerank(Task& task) {
  OrderedGraph graph(task);
  const std::vector<std::size_t> bounds = graph.cut();
  const auto count = static_cast<double>(graph.first_places.back());
  const double damping = task.options.damping.value_or(usual_damping);
  const std::int64_t rounds = task.options.iterations.value_or(usual_rounds);

  LargeVector<double> shares(graph.first_places.back());
  LargeVector<double> next(shares.size());
  std::vector<ExactSum> dangling(bounds.size() - 1);
  for (std::int64_t round = 0; round <= rounds && !shares.empty(); ++round) {
    throw_if_stopped(task.options.stop);
    ExactSum own_dangling;
    for (const ExactSum& part : dangling) own_dangling += part;
    const double spread = damping * task.team.sum(own_dangling).value();
    double* const own = next.data() + graph.first_places[task.team.rank()];
    const double base = (round == 0 ? 1 : 1 - damping + spread) / count;
    parallel_ranges(dangling.size(), 1, [&](std::size_t run, std::size_t end) {
      if (run == end) return;
      const VertexNumber* const sources = graph.sources.data();
      const std::uint64_t* const starts = graph.starts.data();
      const double* const out_shares = graph.out_shares.data();
      const double* const given = shares.data();
      // Copies, which the stores below cannot change.
      const auto [floor, kept, is_first, is_last] = std::tuple(base, damping, round == 0, round == rounds);
      ExactSum stranded;
      for (std::size_t place = bounds[run], last = bounds[run + 1]; place < last; ++place) {
        const double rank = is_first ? floor
                                     : floor + kept * sum_of_shares(given, sources + starts[place],
                                                                    sources + starts[place + 1]);
        // Arithmetic, since a branch on the out-degree is unpredictable.
        stranded.add(rank * static_cast<int>(out_shares[place] == 0));
        own[place] = is_last ? rank : rank * out_shares[place];
      }
      dangling[run] = stranded;
    });
    std::vector<std::size_t> arrived = graph.first_places;
    task.team.announce<double>({own, graph.size()}, [&](std::size_t rank, std::span<double> theirs) {
      arrived[rank] = std::ranges::copy(theirs, next.data() + arrived[rank]).out - next.data();
    });
    std::swap(shares, next);
  }
  return {[places = std::make_shared<LargeVector<VertexNumber>>(std::move(graph.places)),
           ranks = answer_from(std::move(shares)).values](VertexNumber vertex) {
    return ranks((*places)[vertex]);
  }};
}

}  // namespace edgemill::algorithms
