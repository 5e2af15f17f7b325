// Each vertex's core number: the largest k for which it is in a subgraph where all have k neighbours or more.
//
// For each k in turn, vertices of degree k are peeled off, which lowers their neighbours' degrees but never
// below k. What is left of a degree when its vertex goes is its core number.
#include "algorithms/algorithms.h"
#include "algorithms/simple_graph.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

class Peeling {
 public:
  explicit Peeling(Task& task)
      : graph_(task), team_(task.team), degrees_(graph_.degrees()), losses_(team_.size()) {}

  LargeVector<std::uint32_t> run(const std::stop_token& stop) {
    constexpr std::uint32_t none = UINT32_MAX;
    std::vector<VertexNumber> left;
    for (VertexNumber vertex = 0; vertex < degrees_.size(); ++vertex) {
      if (team_.owns(vertex)) left.push_back(vertex);
    }
    while (true) {
      throw_if_stopped(stop);
      k_ = none;
      for (const VertexNumber vertex : left) k_ = std::min(k_, degrees_[vertex]);
      k_ = team_.least(k_);
      if (k_ == none) break;
      const auto is_peeled = [&](VertexNumber vertex) { return degrees_[vertex] == k_; };
      std::ranges::copy_if(left, std::back_inserter(peeled_), is_peeled);
      while (team_.any(!peeled_.empty())) peel();
      std::erase_if(left, is_peeled);
    }
    team_.share_own(degrees_);
    return std::move(degrees_);
  }

 private:
  struct Loss {
    VertexNumber vertex;
    std::uint32_t edges;
  };

  void lower(VertexNumber vertex, std::uint32_t edges) {
    if (degrees_[vertex] <= k_) return;
    degrees_[vertex] -= std::min(edges, degrees_[vertex] - k_);
    if (degrees_[vertex] == k_) peeled_.push_back(vertex);
  }

  // The slot of another rank's vertex counts the edges that it has lost since that rank was told.
  void peel() {
    while (!peeled_.empty()) {
      for (const VertexNumber vertex : std::exchange(peeled_, {})) {
        for (const SimpleGraph::Neighbour other : graph_.neighbours(vertex)) {
          if (const std::size_t owner = team_.owner(other.vertex); owner == team_.rank()) {
            lower(other.vertex, 1);
          } else if (degrees_[other.vertex]++ == 0) {
            losses_[owner].push_back({other.vertex, 0});
          }
        }
      }
    }
    for (auto& losses : losses_) {
      for (Loss& loss : losses) loss.edges = std::exchange(degrees_[loss.vertex], 0);
    }
    team_.post(losses_, [&](std::size_t, std::span<Loss> losses) {
      for (const auto [vertex, edges] : losses) lower(vertex, edges);
    });
    for (auto& losses : losses_) losses.clear();
  }

  const SimpleGraph graph_;
  const Team& team_;
  LargeVector<std::uint32_t> degrees_;
  std::vector<std::vector<Loss>> losses_;  // by rank
  std::vector<VertexNumber> peeled_;
  std::uint32_t k_ = 0;
};

}  // namespace

VertexAnswer kcore(Task& task) { return answer_from(Peeling(task).run(task.options.stop)); }

}  // namespace edgemill::algorithms
