// Least total weight from one vertex, by delta-stepping.
//
// Vertices wait in buckets of tentative distance, and the lowest bucket is relaxed in parallel until it stays
// empty; its distances are then final. Weights are stored by edge number, so each costs a cache miss. Edges
// therefore pass in batches through sieves that prefetch: their far end must not be final, and a byte that
// bounds their weight must leave room for a gain. A thread goes on alone with what it adds to the lowest
// bucket, if that is little. A rank sends another only the best distance that it has found for each of that
// one's vertices.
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
    std::vector<Entry>& waiting = ring_[bucket % ring_size];
    if (waiting.capacity() == 0 && !spare_.empty()) {
      waiting = std::move(spare_.back());
      spare_.pop_back();
    }
    waiting.push_back(entry);
    ++in_ring_;
  }

  std::uint64_t lowest(std::uint64_t current, std::uint64_t limit) const {
    if (!far_.empty()) limit = std::min(limit, bucket_of(far_.top()));
    for (; in_ring_ > 0 && current < limit; ++current) {
      if (!ring_[current % ring_size].empty()) return current;
    }
    return limit;
  }

  const std::vector<Entry>& near(std::uint64_t bucket) const { return ring_[bucket % ring_size]; }

  void take(std::uint64_t bucket, std::vector<Entry>& entries) {
    std::vector<Entry>& waiting = ring_[bucket % ring_size];
    entries.insert(entries.end(), waiting.begin(), waiting.end());
    in_ring_ -= waiting.size();
    // Its room goes to a bucket that will need it soon.
    spare_.push_back(std::exchange(waiting, {}));
    spare_.back().clear();
    if (spare_.back().capacity() == 0) spare_.pop_back();
    for (; !far_.empty() && bucket_of(far_.top()) == bucket; far_.pop()) entries.push_back(far_.top());
  }

 private:
  static constexpr std::uint64_t ring_size = 4096;

  std::uint64_t bucket_of(Entry entry) const {
    return static_cast<std::int64_t>(std::min(entry.distance * per_unit_, 0x1p62));
  }

  double per_unit_;
  std::vector<std::vector<Entry>> ring_;
  std::vector<std::vector<Entry>> spare_;
  std::size_t in_ring_ = 0;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> far_;
};

// A bucket should hold few of the edges of a typical edge's vertex, or hubs are relaxed again and again.
double choose_width(const Topology& topology, const traversal::Weights& weights, const Team& team) {
  constexpr std::uint64_t samples = 256;
  constexpr double edges_per_bucket = 4;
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

// Calls `each` for those of at most 64 numbers that pass. A branch on the test would be unpredictable, and a
// store that depended on it would hold up the next test's loads.
template <class Passes, class Each>
void for_each_passing(std::uint64_t begin, std::uint64_t end, Passes passes, Each each) {
  std::uint64_t passed = 0;
  for (std::uint64_t i = end; i-- > begin;) passed = 2 * passed + (passes(i) ? 1 : 0);
  for (; passed != 0; passed &= passed - 1) each(begin + std::countr_zero(passed));
}

// Moves the items that pass to the front, and counts them. `places` gives the addresses that the test will
// read.
template <class Item, class Places, class Passes>
std::size_t sieve(std::span<Item> items, Places places, Passes passes) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < items.size(); at += 64) {
    const auto prefetches_and_passes = [&](std::size_t i) {
      for (const void* place : places(items[std::min(i + 64, items.size() - 1)]))
        __builtin_prefetch(place, 0, 2);
      return passes(items[i]);
    };
    for_each_passing(at, std::min(at + 64, items.size()), prefetches_and_passes,
                     [&](std::size_t i) { items[kept++] = items[i]; });
  }
  return kept;
}

// The first 64. Inlined, or the compiler would drop it for having no effect.
[[gnu::always_inline]] inline void prefetch_edges(const Layer& layer, traversal::Positions range) {
  for (std::uint64_t at = range.begin / 16 * 16; at < std::min(range.begin + 64, range.end); at += 16) {
    __builtin_prefetch(layer.neighbours + at, 0, 2);
    __builtin_prefetch(layer.edge_offsets + at, 0, 2);
  }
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
    const std::size_t tasks_per_step = 4 * thread_count();
    while (current_ != no_bucket) {
      frontier.clear();
      for (Worker& worker : workers_) worker.buckets.take(current_, frontier);
      // Few tasks, since each begins by waiting for memory.
      const std::size_t grain = std::max(grain_for(frontier), frontier.size() / tasks_per_step);
      parallel_ranges(frontier.size(), grain, [&](std::size_t begin, std::size_t end) {
        Worker& worker = workers_.local();
        worker.entries.assign(frontier.data() + begin, frontier.data() + end);
        do {
          relax(worker);
          const std::vector<Entry>& added = worker.buckets.near(current_);
          if (added.size() <= grain_for(added)) worker.buckets.take(current_, worker.entries);
        } while (!worker.entries.empty() && !stop_.stop_requested());
      });
      throw_if_stopped(stop_);
      if (!team_.is_alone()) send_offers();
      std::uint64_t next = no_bucket;
      for (const Worker& worker : workers_) next = worker.buckets.lowest(current_, next);
      next = team_.least(next);
      if (std::exchange(current_, next) == next) continue;
      for (Worker& worker : workers_) {
        for (const VertexNumber vertex : worker.relaxed) final_.add(vertex);
        worker.relaxed.clear();
      }
    }
    team_.share_own(distances_);
    return std::move(distances_);
  }

 private:
  static constexpr std::size_t batch_size = 2048;

  struct Candidate {
    double distance;     // before the edge, until its weight is read
    std::uint32_t edge;  // from its layer's first
    VertexNumber vertex;
  };

  struct Worker {
    Buckets buckets;
    std::vector<Candidate> batch = std::vector<Candidate>(batch_size);
    std::vector<Entry> entries;                // to relax now
    std::vector<traversal::Positions> ranges;  // of their edges
    std::vector<VertexNumber> relaxed;         // in this bucket
    std::vector<Entry> offers;                 // for other ranks' vertices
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
    constexpr std::size_t edges_per_task = 4096;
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

  void relax(Worker& worker) {
    std::vector<Entry>& entries = worker.entries;
    drop_stale(entries);
    for (const Layer& layer : topology_.layers()) relax_layer(layer, worker);
    for (const Entry entry : entries) worker.relaxed.push_back(entry.vertex);
    entries.clear();
  }

  void relax_layer(const Layer& stored, Worker& worker) {
    constexpr std::size_t ahead = 8;
    const Layer layer = stored;  // A copy stays in registers.
    const std::span entries(worker.entries);
    worker.ranges.resize(entries.size() + ahead);
    traversal::Positions* const ranges = worker.ranges.data();
    for (std::size_t i = 0; i < entries.size(); ++i) ranges[i] = layer.positions(entries[i].vertex);
    Candidate* const batch = worker.batch.data();
    const std::uint64_t* const is_final = final_.words();
    std::size_t count = 0;
    for (std::size_t lead = 0; lead < entries.size() + ahead; ++lead) {
      prefetch_edges(layer, ranges[lead]);
      prefetch_edges(layer, {ranges[lead].begin + 64, ranges[lead].end});
      if (lead < ahead) continue;
      const double before = entries[lead - ahead].distance;
      for (auto [at, end] = ranges[lead - ahead]; at < end; at += 64) {
        prefetch_edges(layer, {at + 128, end});
        for_each_passing(
            at, std::min(at + 64, end),
            [&](std::uint64_t i) {
              return (~is_final[layer.neighbours[i] / 64] >> (layer.neighbours[i] % 64) & 1) != 0;
            },
            [&](std::uint64_t i) {
              if (layer.is_live(i)) batch[count++] = {before, layer.edge_offsets[i], layer.neighbours[i]};
            });
        if (count + 64 > batch_size) relax_batch(layer.first_edge, std::exchange(count, 0), worker);
      }
    }
    relax_batch(layer.first_edge, count, worker);
  }

  void drop_stale(std::vector<Entry>& entries) {
    entries.resize(sieve(
        std::span(entries), [&](Entry entry) { return std::array{&distances_[entry.vertex]}; },
        [&](Entry entry) { return entry.distance == distance(entry.vertex); }));
  }

  void relax_batch(EdgeNumber first, std::size_t count, Worker& worker) {
    Candidate* const batch = worker.batch.data();
    const auto places = [&](Candidate next) {
      return std::array<const void*, 2>{weights_.place_of_least(first + next.edge), &distances_[next.vertex]};
    };
    count = sieve(std::span(batch, count), places, [&](Candidate next) {
      return next.distance + weights_.at_least(first + next.edge) < distance(next.vertex);
    });
    // Separate loops, since an atomic write waits for every miss before it.
    for (const Candidate next : std::span(batch, count))
      __builtin_prefetch(&weights_[first + next.edge], 0, 2);
    for (Candidate& next : std::span(batch, count)) next.distance += weights_[first + next.edge];
    std::size_t gains = 0;
    for (const Candidate next : std::span(batch, count)) {
      const std::atomic_ref known(distances_[next.vertex]);
      double before = known.load(std::memory_order_relaxed);
      while (next.distance < before &&
             !known.compare_exchange_weak(before, next.distance, std::memory_order_relaxed))
        continue;
      if (next.distance < before) batch[gains++] = next;
    }
    for (const Candidate next : std::span(batch, gains)) {
      const Entry entry{next.distance, next.vertex};
      team_.owns(entry.vertex) ? worker.buckets.add(entry, current_) : worker.offers.push_back(entry);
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
