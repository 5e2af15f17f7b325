// Least total weight from one vertex, by delta-stepping.
//
// Vertices wait in buckets of tentative distance, and the lowest bucket is relaxed in parallel until it stays
// empty; its distances are then final. Weights are stored by edge number, so each costs a cache miss: edges
// to final vertices are dropped first, and the rest are relaxed in batches that prefetch. A rank sends
// another only the best distance that it has found for each of that one's vertices.
//
// U. Meyer and P. Sanders, "Delta-stepping: a parallelizable shortest path algorithm", J. Algorithms 49(1),
// 2003.
#include <array>
#include <atomic>
#include <queue>

#include <tbb/enumerable_thread_specific.h>

#include "algorithms/algorithms.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr std::uint64_t no_bucket = UINT64_MAX;

// An entry is stale once the vertex has a lower distance.
struct Entry {
  double distance;
  VertexNumber vertex;

  bool operator>(const Entry& other) const { return distance > other.distance; }
};

// One thread's waiting vertices: a ring of the nearest buckets, and a heap for those beyond it.
class Buckets {
 public:
  explicit Buckets(double width) : per_unit_(1 / width), ring_(ring_size) {}

  void add(Entry entry, std::uint64_t current) {
    const std::uint64_t bucket = bucket_of(entry);
    if (bucket - current >= ring_size) return far_.push(entry);
    ring_[bucket % ring_size].push_back(entry);
    ++in_ring_;
  }

  std::uint64_t lowest(std::uint64_t current, std::uint64_t limit) const {
    if (!far_.empty()) limit = std::min(limit, bucket_of(far_.top()));
    for (; in_ring_ > 0 && current < limit; ++current) {
      if (!ring_[current % ring_size].empty()) return current;
    }
    return limit;
  }

  void take(std::uint64_t bucket, std::vector<Entry>& entries) {
    std::vector<Entry>& near = ring_[bucket % ring_size];
    entries.insert(entries.end(), near.begin(), near.end());
    in_ring_ -= near.size();
    near.clear();
    for (; !far_.empty() && bucket_of(far_.top()) == bucket; far_.pop()) entries.push_back(far_.top());
  }

 private:
  static constexpr std::uint64_t ring_size = 4096;

  std::uint64_t bucket_of(Entry entry) const {
    return static_cast<std::int64_t>(std::min(entry.distance * per_unit_, 0x1p62));
  }

  double per_unit_;
  std::vector<std::vector<Entry>> ring_;
  std::size_t in_ring_ = 0;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> far_;
};

// A bucket should hold few of the edges of a typical edge's vertex, or hubs are relaxed again and again.
double choose_width(const Topology& topology, const traversal::Weights& weights, const Team& team) {
  constexpr std::uint64_t samples = 256;
  constexpr double edges_per_bucket = 8;
  const std::uint64_t step = topology.stored_edges() / samples + 1;
  std::vector<double> sampled;
  double degrees = 0;
  for (const Layer& layer : topology.layers()) {
    for (std::uint64_t at = 0; at < layer.edges; at += step) {
      const double weight = weights[layer.first_edge + layer.edge_offsets[at]];
      if (!layer.is_live(at) || weight == 0 || !team.owns(layer.neighbours[at])) continue;
      sampled.push_back(weight);
      degrees += static_cast<double>(topology.stored_degree(layer.neighbours[at]) + 1);
    }
  }
  team.pool(sampled);
  degrees = team.sum(degrees);
  if (sampled.empty()) return 1;
  const auto median = sampled.begin() + std::ssize(sampled) / 2;
  std::ranges::nth_element(sampled, median);
  return std::clamp(*median * edges_per_bucket * static_cast<double>(sampled.size()) / degrees, 1e-300,
                    1e300);
}

class Stepper {
 public:
  explicit Stepper(Task& task)
      : topology_(task.topology(Direction::out, true)),
        weights_(task.weights()),
        stop_(task.options.stop),
        team_(task.team),
        distances_(task.vertices(), no_value),
        final_(task.vertices()),
        workers_(Worker{Buckets(choose_width(topology_, weights_, team_))}) {}

  LargeVector<double> from(VertexNumber source) {
    distances_[source] = 0;
    workers_.local().buckets.add({0, source}, 0);
    std::vector<Entry> frontier;
    std::vector<VertexNumber> finishing;
    while (current_ != no_bucket) {
      throw_if_stopped(stop_);
      frontier.clear();
      for (Worker& worker : workers_) worker.buckets.take(current_, frontier);
      std::erase_if(frontier, [&](Entry entry) { return final_.contains(entry.vertex); });
      for (const Entry entry : frontier) finishing.push_back(entry.vertex);
      parallel_ranges(frontier.size(), grain_for(frontier), [&](std::size_t begin, std::size_t end) {
        relax(std::span(frontier).subspan(begin, end - begin), workers_.local());
      });
      if (!team_.is_alone()) send_offers();
      std::uint64_t next = no_bucket;
      for (const Worker& worker : workers_) next = worker.buckets.lowest(current_, next);
      next = team_.least(next);
      if (std::exchange(current_, next) == next) continue;
      for (const VertexNumber vertex : finishing) final_.add(vertex);
      finishing.clear();
    }
    team_.share_own(distances_);
    return std::move(distances_);
  }

 private:
  static constexpr std::size_t batch_size = 1024;

  struct Candidate {
    double distance;  // before the edge
    const double* weight;
    VertexNumber vertex;
  };

  struct Worker {
    Buckets buckets;
    std::vector<Candidate> batch = std::vector<Candidate>(batch_size);
    std::vector<Entry> offers;  // for other ranks' vertices
  };

  void send_offers() {
    std::vector<std::vector<Entry>> to_each(team_.size());
    for (Worker& worker : workers_) {
      for (const Entry offer : worker.offers) {
        if (offer.distance == distances_[offer.vertex]) to_each[team_.owner(offer.vertex)].push_back(offer);
      }
      worker.offers.clear();
    }
    team_.post(to_each, [&](std::size_t, std::span<Entry> offers) {
      for (const Entry offer : offers) {
        if (offer.distance >= distances_[offer.vertex]) continue;
        distances_[offer.vertex] = offer.distance;
        workers_.local().buckets.add(offer, current_);
      }
    });
  }

  std::size_t grain_for(const std::vector<Entry>& frontier) const {
    constexpr std::size_t edges_per_task = 2048;
    constexpr std::size_t edges_per_vertex = 8;  // what starting on a vertex costs
    const std::size_t sampled = std::min<std::size_t>(frontier.size(), 8);
    std::size_t edges = 1;
    for (std::size_t i = 0; i < sampled; ++i)
      edges += topology_.stored_degree(frontier[i].vertex) + edges_per_vertex;
    return std::max<std::size_t>(1, sampled * edges_per_task / edges);
  }

  double distance(VertexNumber vertex) {
    return std::atomic_ref(distances_[vertex]).load(std::memory_order_relaxed);
  }

  void relax(std::span<const Entry> entries, Worker& worker) {
    constexpr std::size_t ahead = 4;
    Candidate* const batch = worker.batch.data();
    const std::uint64_t* const is_final = final_.words();
    std::size_t count = 0;
    for (const Layer& stored : topology_.layers()) {
      const Layer layer = stored;  // A copy stays in registers.
      for (std::size_t i = 0; i < entries.size(); ++i) {
        if (i + 2 * ahead < entries.size() && layer.present == nullptr) {
          __builtin_prefetch(&layer.offsets[std::min(entries[i + 2 * ahead].vertex, layer.limit)]);
          __builtin_prefetch(&distances_[entries[i + 2 * ahead].vertex]);
        }
        if (i + ahead < entries.size()) {
          const std::uint64_t first = layer.positions(entries[i + ahead].vertex).begin;
          __builtin_prefetch(layer.neighbours + first);
          __builtin_prefetch(layer.edge_offsets + first);
        }
        const Entry entry = entries[i];
        if (entry.distance != distance(entry.vertex)) continue;
        for (auto [at, end] = layer.positions(entry.vertex); at < end; ++at) {
          const VertexNumber next = layer.neighbours[at];
          // Written always and kept sometimes, since a branch here is unpredictable.
          batch[count] = {entry.distance, &weights_[layer.first_edge + layer.edge_offsets[at]], next};
          count += ~(is_final[next / 64] >> (next % 64)) & (layer.is_live(at) ? 1 : 0);
          if (count == batch_size) relax_batch(std::exchange(count, 0), worker);
        }
      }
    }
    relax_batch(count, worker);
  }

  void relax_batch(std::size_t count, Worker& worker) {
    constexpr std::size_t ahead = 24;
    const Candidate* const batch = worker.batch.data();
    for (std::size_t lead = 0; lead < count + ahead; ++lead) {
      if (lead < count) {
        __builtin_prefetch(batch[lead].weight, 0, 0);
        __builtin_prefetch(&distances_[batch[lead].vertex]);
      }
      if (lead < ahead) continue;
      const Candidate& candidate = batch[lead - ahead];
      const double offered = candidate.distance + *candidate.weight;
      const std::atomic_ref known(distances_[candidate.vertex]);
      for (double before = known.load(std::memory_order_relaxed); offered < before;) {
        if (!known.compare_exchange_weak(before, offered, std::memory_order_relaxed)) continue;
        const Entry entry{offered, candidate.vertex};
        team_.owns(entry.vertex) ? worker.buckets.add(entry, current_) : worker.offers.push_back(entry);
        break;
      }
    }
  }

  const Topology topology_;
  const traversal::Weights weights_;
  const std::stop_token& stop_;
  const Team& team_;
  LargeVector<double> distances_;
  Bitmap final_;
  tbb::enumerable_thread_specific<Worker> workers_;
  std::uint64_t current_ = 0;
};

}  // namespace

VertexAnswer sssp(Task& task) { return answer_from(Stepper(task).from(task.from)); }

}  // namespace edgemill::algorithms
