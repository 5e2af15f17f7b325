// Communities by label propagation, as LDBC Graphalytics defines it: in each synchronous round a vertex takes
// the label that most of its edges bring, and the least on a tie. A label is a vertex, ordered by its id.
#include <cstring>
#include <numeric>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_sort.h>

#include "algorithms/algorithms.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr std::int64_t usual_cdlp_rounds = 10;

// Ids that are numbers come first and compare as numbers, even if they are stored as text.
struct IdOrder {
  enum Kind { negative, natural, text };
  Kind kind;
  std::int64_t magnitude;  // a negative number itself, or a natural one's count of digits
  std::string id;
  std::string_view label;
  VertexNumber vertex;

  auto operator<=>(const IdOrder&) const = default;
};

std::vector<VertexNumber> vertices_by_id(const store::Snapshot& snapshot) {
  const store::VertexIds ids(snapshot);
  std::vector<IdOrder> order;
  snapshot.vertices().for_each([&](std::uint64_t number) {
    const auto vertex = static_cast<VertexNumber>(number);
    const auto [label, key] = ids[vertex];
    IdOrder& entry = order.emplace_back(IdOrder::text, 0, id_text(label->id_type, key), label->name, vertex);
    if (entry.id.find_first_not_of("0123456789") == std::string::npos) {
      entry.kind = IdOrder::natural;
      entry.magnitude = std::ssize(entry.id);
    } else if (label->id_type == IdType{IdPartType::int64}) {
      entry.kind = IdOrder::negative;
      entry.magnitude = std::stoll(entry.id);
    }
  });
  tbb::parallel_sort(order);
  std::vector<VertexNumber> vertices(order.size());
  std::ranges::transform(order, vertices.begin(), &IdOrder::vertex);
  return vertices;
}

// Counts the votes of one vertex at a time.
class Ballot {
 public:
  explicit Ballot(std::size_t labels) : counts_(labels, 0) {}

  void vote(std::uint32_t label) { votes_.push_back(label); }

  std::uint32_t winner_or(std::uint32_t winner) {
    std::uint32_t most = 0;
    for (const std::uint32_t label : votes_) {
      const std::uint32_t count = ++counts_[label];
      if (count > most || (count == most && label < winner)) std::tie(most, winner) = std::pair(count, label);
    }
    for (const std::uint32_t label : votes_) counts_[label] = 0;
    votes_.clear();
    return winner;
  }

 private:
  LargeVector<std::uint32_t> counts_;
  std::vector<std::uint32_t> votes_;
};

}  // namespace

VertexAnswer cdlp(Task& task) {
  const Topology edges = task.topology(Direction::both);
  const std::vector<VertexNumber> by_id = vertices_by_id(*task.snapshot);
  LargeVector<std::uint32_t> labels(task.vertices(), 0);
  for (std::uint32_t rank = 0; rank < by_id.size(); ++rank) labels[by_id[rank]] = rank;
  LargeVector<std::uint32_t> next(task.vertices());
  tbb::enumerable_thread_specific<Ballot> ballots(by_id.size());
  for (std::int64_t round = 0; round < task.options.iterations.value_or(usual_cdlp_rounds); ++round) {
    throw_if_stopped(task.options.stop);
    parallel_ranges(task.vertices(), 1024, [&](std::size_t begin, std::size_t end) {
      Ballot& ballot = ballots.local();
      for (std::size_t vertex = begin; vertex < end; ++vertex) {
        edges.for_each_neighbour(vertex, [&](VertexNumber other) {
          if (other != vertex) ballot.vote(labels[other]);
        });
        next[vertex] = ballot.winner_or(labels[vertex]);
      }
    });
    task.team.share_own(next);
    if (next == labels) break;
    std::swap(labels, next);
  }
  for (std::uint32_t& label : labels) label = by_id.empty() ? no_vertex : by_id[label];
  return answer_from(std::move(labels));
}

}  // namespace edgemill::algorithms
