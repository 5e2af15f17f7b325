// PageRank as LDBC Graphalytics defines it: a fixed number of synchronous rounds, with the rank of vertices
// that have no out-edge spread over all.
//
// Each vertex sums the shares of its in-neighbours. Shares are whole multiples of 2^-62, which add exactly,
// so the result is the same in any order of the edges, and with any number of threads, shards and ranks.
// Each rank sends the others its shares after each round.
#include <cmath>
#include <numeric>

#include "algorithms/algorithms.h"
#include "algorithms/edge_tiles.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr std::int64_t usual_rounds = 20;
constexpr double usual_damping = 0.85;
constexpr double whole = 0x1p62;  // the sum of all ranks

class PageRank {
 public:
  explicit PageRank(Task& task)
      : team_(task.team),
        damping_(task.options.damping.value_or(usual_damping)),
        tiles_(task.topology(Direction::in), team_),
        dangling_(task.snapshot->vertices()),
        count_(static_cast<double>(dangling_.count())),
        parts_((task.vertices() + std::size_t{63}) / 64 * 64),
        shares_(parts_.size()),
        next_(parts_.size()) {
    const Topology out = task.topology(Direction::out);
    for_each_tile([&](std::size_t tile) {
      for (const std::size_t word : tiles_.words(tile)) {
        std::uint64_t has_edges = 0;
        for (std::size_t bit = 0; bit < 64; ++bit) {
          const std::uint64_t degree = out.degree(word * 64 + bit);
          has_edges |= static_cast<std::uint64_t>(degree > 0) << bit;
          parts_[word * 64 + bit] = 1 / static_cast<double>(std::max<std::uint64_t>(degree, 1));
        }
        dangling_.words()[word] &= ~has_edges;
      }
    });
  }

  bool is_empty() const { return count_ == 0; }

  // The first gives every vertex the same rank. The last leaves ranks in place of shares.
  void run_round(bool is_first, bool is_last) {
    const double base = (is_first ? whole : (1 - damping_) * whole + damping_ * stranded_) / count_;
    std::vector<std::int64_t> stranded(tiles_.size());
    for_each_tile([&](std::size_t tile) {
      std::vector<std::int64_t> sums(tiles_.words(tile).size() * 64);
      if (!is_first) tiles_.add_up(tile, shares_.data(), sums.data());
      const std::int64_t* received = sums.data();
      for (const std::size_t word : tiles_.words(tile))
        stranded[tile] += share_out(word, std::exchange(received, received + 64), base, is_last);
    });
    stranded_ = static_cast<double>(team_.sum(std::reduce(stranded.begin(), stranded.end())));
    team_.share_own(next_);
    std::swap(shares_, next_);
  }

  LargeVector<std::int64_t> take_ranks() { return std::move(shares_); }

 private:
  template <class Each>
  void for_each_tile(Each each) const {
    tbb::parallel_for(std::size_t{0}, tiles_.size(), each, tbb::simple_partitioner());
  }

  // Sets the shares of 64 vertices, and returns the rank of those that have no out-edge.
  std::int64_t share_out(std::size_t word, const std::int64_t* received, double base, bool is_last) {
    const double* const parts = parts_.data() + word * 64;
    std::int64_t* const shares = next_.data() + word * 64;
    for (std::size_t bit = 0; bit < 64; ++bit) {
      const double rank = base + damping_ * static_cast<double>(received[bit]);
      shares[bit] = static_cast<std::int64_t>(std::rint(is_last ? rank : rank * parts[bit]));
    }
    std::int64_t stranded = 0;
    for (std::uint64_t rest = dangling_.words()[word]; rest != 0; rest &= rest - 1)
      stranded += shares[std::countr_zero(rest)];
    return stranded;
  }

  const Team& team_;
  double damping_;
  EdgeTiles tiles_;
  Bitmap dangling_;  // the vertices that exist and have no out-edge
  double count_;
  double stranded_ = 0;
  LargeVector<double> parts_;  // what part of its rank each out-edge gets; 1 if there is none
  LargeVector<std::int64_t> shares_;
  LargeVector<std::int64_t> next_;
};

}  // namespace

VertexAnswer pagerank(Task& task) {
  PageRank pagerank(task);
  const std::int64_t rounds = task.options.iterations.value_or(usual_rounds);
  for (std::int64_t round = 0; round <= rounds && !pagerank.is_empty(); ++round) {
    throw_if_stopped(task.options.stop);
    pagerank.run_round(round == 0, round == rounds);
  }
  return {[ranks = answer_from(pagerank.take_ranks()).values](VertexNumber vertex) {
    return ranks(vertex) / whole;
  }};
}

}  // namespace edgemill::algorithms
