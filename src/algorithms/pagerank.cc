// PageRank as LDBC Graphalytics defines it: a fixed number of synchronous rounds, with the rank of vertices
// that have no out-edge spread over all.
//
// Each vertex sums the shares of its in-neighbours, in a fixed order whatever the number of threads. Reading
// those shares is most of the work, so they are kept in order of out-degree: the few that most edges want
// then lie together in the cache. That costs one renumbered copy of the edges.
//
// Y. Zhang et al., "Making caches work for graph analytics", IEEE Big Data 2017.
#include <numeric>

#include "algorithms/algorithms.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr std::int64_t usual_rounds = 20;
constexpr double usual_damping = 0.85;
constexpr std::size_t grain = 2048;

// Where each vertex's share is kept: by the bit width of its degree, widest first.
LargeVector<VertexNumber> place_by_degree(const LargeVector<double>& degrees) {
  const auto class_of = [](double degree) { return std::countl_zero(static_cast<std::uint64_t>(degree)); };
  std::array<VertexNumber, 65> next{};
  for (const double degree : degrees) ++next[class_of(degree)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), VertexNumber{0});
  LargeVector<VertexNumber> places(degrees.size());
  std::ranges::transform(degrees, places.begin(), [&](double degree) { return next[class_of(degree)]++; });
  return places;
}

// A deleted edge leads to the place after the last, which stays zero.
LargeVector<VertexNumber> places_of_neighbours(const Layer& layer, const LargeVector<VertexNumber>& places) {
  LargeVector<VertexNumber> renumbered(layer.edges);
  parallel_ranges(layer.edges, 1 << 20, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) renumbered[at] = places[layer.neighbours[at]];
  });
  if (layer.dead != nullptr)
    layer.dead->for_each(
        [&](std::uint64_t at) { renumbered[at] = static_cast<VertexNumber>(places.size()); });
  return renumbered;
}

// Adds to sums[0] what reaches vertex `first`, and so on. The shares are gathered a block at a time in a loop
// with no branch, so that many cache misses overlap however short each vertex's list is.
void gather(const Layer& layer, const VertexNumber* sources, const double* shares, std::size_t first,
            std::size_t last, double* sums) {
  constexpr std::uint64_t block = 1024;
  std::array<double, block> gathered;
  std::uint64_t block_begin = 0;
  std::uint64_t block_end = 0;
  for (std::size_t vertex = first; vertex < last; ++vertex) {
    auto [at, end] = layer.positions(vertex);
    while (at < end) {
      if (at >= block_end) {
        block_begin = at;
        block_end = std::min(at + block, layer.edges);
        for (std::uint64_t i = at; i < block_end; ++i) gathered[i - at] = shares[sources[i]];
      }
      const std::uint64_t stop = std::min(end, block_end);
      sums[vertex - first] +=
          std::reduce(&gathered[at - block_begin], gathered.data() + (stop - block_begin));
      at = stop;
    }
  }
}

}  // namespace

VertexAnswer pagerank(Task& task) {
  const Topology out = task.topology(Direction::out);
  const Topology in = task.topology(Direction::in);
  const Bitmap exists = task.snapshot->vertices();
  const auto count = static_cast<double>(exists.count());
  const double damping = task.options.damping.value_or(usual_damping);
  const std::int64_t rounds = task.options.iterations.value_or(usual_rounds);

  LargeVector<double> degrees(task.vertices());
  parallel_ranges(task.vertices(), 64 * grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t vertex = begin; vertex < end; ++vertex)
      degrees[vertex] = static_cast<double>(out.degree(vertex));
  });
  const LargeVector<VertexNumber> places = place_by_degree(degrees);
  std::vector<LargeVector<VertexNumber>> sources;
  for (const Layer& layer : in.layers()) sources.push_back(places_of_neighbours(layer, places));

  LargeVector<double> shares(task.vertices() + 1);
  LargeVector<double> next(task.vertices() + 1);
  shares.back() = next.back() = 0;
  std::vector<double> dangling(task.vertices() / grain + 1);
  for (std::int64_t round = 0; round <= rounds; ++round) {
    throw_if_stopped(task.options.stop);
    const double base =
        round == 0 ? 1 / count
                   : (1 - damping + damping * std::accumulate(dangling.begin(), dangling.end(), 0.0)) / count;
    parallel_ranges(task.vertices(), grain, [&](std::size_t begin, std::size_t end) {
      std::array<double, grain> sums{};
      for (std::size_t i = 0; round > 0 && i < sources.size(); ++i)
        gather(in.layers()[i], sources[i].data(), shares.data(), begin, end, sums.data());
      double stranded = 0;
      for (std::size_t vertex = begin; vertex < end; ++vertex) {
        const double rank = base + damping * sums[vertex - begin];
        stranded += rank * static_cast<double>(static_cast<int>(degrees[vertex] == 0) &
                                               static_cast<int>(exists.contains(vertex)));
        next[round == rounds ? vertex : places[vertex]] =
            round == rounds ? rank : rank / std::max(degrees[vertex], 1.0);
      }
      dangling[begin / grain] = stranded;
    });
    std::swap(shares, next);
  }
  return answer_from(std::move(shares));
}

}  // namespace edgemill::algorithms
