// PageRank as LDBC Graphalytics defines it: a fixed number of synchronous rounds, with the rank of vertices
// that have no out-edge spread over all.
//
// Each vertex sums the shares of its in-neighbours, in a fixed order whatever the number of threads. The
// rounds run on a copy of the edges in which vertices are ordered by in-degree. Lists of one length then
// follow each other, so the processor foresees where each ends, and the hubs' shares lie together in the
// cache. Each rank has a run of the places, and sends the others its shares after each round.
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
constexpr std::size_t grain = 16 << 10;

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
    LargeVector<std::uint64_t> degrees(task.vertices());
    parallel_ranges(task.vertices(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t vertex = begin; vertex < end; ++vertex) degrees[vertex] = in.degree(vertex);
    });
    place(exists, degrees);
    sources.resize(starts.back());
    out_degrees.resize(size());
    parallel_ranges(task.vertices(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t vertex = begin; vertex < end; ++vertex) {
        if (!exists.contains(vertex)) continue;
        out_degrees[places[vertex]] = static_cast<double>(out.degree(vertex));
        VertexNumber* next = sources.data() + starts[places[vertex]];
        in.for_each_neighbour(vertex, [&](VertexNumber source) { *next++ = source; });
      }
    });
    for (const std::size_t count : task.team.gather(size()))
      first_places.push_back(first_places.back() + count);
    if (const std::size_t first = first_places[task.team.rank()]; first > 0)
      exists.for_each([&](std::uint64_t vertex) { places[vertex] += first; });
    task.team.share_own(places);
    parallel_ranges(sources.size(), 64 * grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) sources[at] = places[sources[at]];
    });
  }

  std::size_t size() const { return starts.size() - 1; }

  // A counting sort: by the degree itself while that is small, and by its bit width beyond.
  void place(const Bitmap& exists, const LargeVector<std::uint64_t>& degrees) {
    constexpr std::uint64_t exact = 128;
    const auto class_of = [&](std::uint64_t vertex) {
      return std::min(degrees[vertex], exact) + std::bit_width(degrees[vertex] / exact);
    };
    std::array<VertexNumber, exact + 64> next{};
    exists.for_each([&](std::uint64_t vertex) { ++next[class_of(vertex)]; });
    std::exclusive_scan(next.begin(), next.end(), next.begin(), VertexNumber{0});
    starts.resize(exists.count() + 1);
    starts[0] = 0;
    exists.for_each([&](std::uint64_t vertex) {
      starts[(places[vertex] = next[class_of(vertex)]++) + 1] = degrees[vertex];
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  // The bounds of runs of places that are about equal work.
  std::vector<std::size_t> cut() const {
    std::vector<std::size_t> bounds = {0};
    while (bounds.back() < size()) {
      const auto first = starts.begin() + static_cast<std::ptrdiff_t>(bounds.back());
      const std::size_t by_edges = std::lower_bound(first, starts.end(), *first + 4 * grain) - starts.begin();
      bounds.push_back(std::min({by_edges, bounds.back() + grain, size()}));
    }
    return bounds;
  }

  LargeVector<VertexNumber> places;             // by vertex
  std::vector<std::size_t> first_places = {0};  // of each rank, and one past the last
  // These count from this rank's first place.
  LargeVector<std::uint64_t> starts;
  LargeVector<VertexNumber> sources;
  LargeVector<double> out_degrees;
};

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
      const auto share_of = [from = shares.data()](VertexNumber source) { return from[source]; };
      ExactSum stranded;
      for (std::size_t place = bounds[run]; place < bounds[run + 1]; ++place) {
        const double received =
            round == 0 ? 0
                       : std::transform_reduce(sources + graph.starts[place],
                                               sources + graph.starts[place + 1], 0.0, std::plus(), share_of);
        const double rank = base + damping * received;
        // Arithmetic, since a branch on the out-degree is unpredictable.
        const double is_dangling = static_cast<int>(graph.out_degrees[place] == 0);
        stranded.add(rank * is_dangling);
        own[place] = round == rounds ? rank : rank / (graph.out_degrees[place] + is_dangling);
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
