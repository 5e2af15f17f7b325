// Least total weight from one vertex, by delta-stepping.
//
// Vertices wait in buckets of tentative distance, and the lowest bucket is relaxed in parallel until it stays
// empty; its distances are then final. Only a few buckets are open at once. The next ones get a width that
// suits the vertices that are left, which is far greater once the hubs are final. A thread goes on alone with
// what it adds to the lowest bucket, if that is little.
//
// Weights are stored by edge number, so each costs a cache miss. Edges therefore pass in batches through
// sieves that prefetch: their far end must not be final, and a byte that bounds their weight must leave room
// for a gain. A rank sends another only the best distance that it has found for each of that one's vertices.
//
// U. Meyer and P. Sanders, "Delta-stepping: a parallelizable shortest path algorithm", J. Algorithms 49(1),
// 2003.
#include <array>
#include <atomic>
#include <numeric>

#include <tbb/enumerable_thread_specific.h>

#include "algorithms/algorithms.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr std::size_t open_buckets = 32;
// Buckets that are stretched further than this may be too wide for the vertices that come next.
constexpr double safe_stretch = 8;

// An entry is stale once the vertex has a lower distance.
struct Entry {
  double distance;
  VertexNumber vertex;
};

// The distances that the open buckets cover.
struct Span {
  double start = 0;
  double buckets_per_unit = 1;

  // It is `open_buckets` for all that lie beyond.
  std::size_t bucket_of(double distance) const {
    return static_cast<int>(std::min<double>((distance - start) * buckets_per_unit, open_buckets));
  }
};

// A bucket should hold few of the edges of a typical edge's vertex, or hubs are relaxed again and again.
double choose_width(const Topology& topology, const traversal::Weights& weights, const Bitmap& is_final,
                    const Team& team) {
  constexpr std::uint64_t samples = 256;
  constexpr double edges_per_bucket = 2;
  const std::uint64_t step = topology.stored_edges() / samples + 1;
  std::vector<double> sampled;
  double degrees = 0;
  double ends = 0;
  for (const Layer& layer : topology.layers()) {
    for (std::uint64_t at = 0; at < layer.edges; at += step) {
      const double weight = weights[layer.first_edge + layer.edge_offsets[at]];
      if (!layer.is_live(at) || weight == 0 || !team.owns(layer.neighbours[at])) continue;
      sampled.push_back(weight);
      if (is_final.contains(layer.neighbours[at])) continue;
      degrees += static_cast<double>(topology.stored_degree(layer.neighbours[at]) + 1);
      ++ends;
    }
  }
  team.pool(sampled);
  const double degree = (team.sum(degrees) + edges_per_bucket) / (team.sum(ends) + 1);
  if (sampled.empty()) return 1;
  const auto median = sampled.begin() + std::ssize(sampled) / 2;
  std::ranges::nth_element(sampled, median);
  return std::max(*median * edges_per_bucket / degree, 1e-150);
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
        beyond_(task.vertices()) {}

  LargeVector<double> from(VertexNumber source) {
    distances_[source] = 0;
    if (team_.owns(source)) beyond_.add(source);
    while (open_next_buckets()) {
      for (current_ = 0; (current_ = lowest_bucket()) < open_buckets;) settle_bucket();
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
    std::array<std::vector<Entry>, open_buckets> buckets;
    std::vector<Candidate> batch = std::vector<Candidate>(batch_size);
    std::vector<Entry> entries;                // to relax now
    std::vector<traversal::Positions> ranges;  // of their edges
    std::vector<VertexNumber> relaxed;         // in this bucket
    std::vector<Entry> offers;                 // for other ranks' vertices
    double nearest = no_value;
  };

  template <class Each>
  void for_each_beyond(Each each) {
    parallel_ranges(beyond_.size(), 128 << 10, [&](std::size_t begin, std::size_t end) {
      Worker& worker = workers_.local();
      for (auto vertex = beyond_.next(begin, end); vertex < end; vertex = beyond_.next(vertex + 1, end))
        each(Entry{distances_[vertex], static_cast<VertexNumber>(vertex)}, worker);
    });
  }

  // False if no vertex is waiting.
  bool open_next_buckets() {
    beyond_.remove_all(final_);
    for_each_beyond(
        [](Entry entry, Worker& worker) { worker.nearest = std::min(worker.nearest, entry.distance); });
    double nearest = no_value;
    for (Worker& worker : workers_) nearest = std::min(nearest, std::exchange(worker.nearest, no_value));
    nearest = team_.least(nearest);
    if (nearest == no_value) return false;
    adjust_stretch();
    span_ = {nearest, 1 / std::min(stretch_ * choose_width(topology_, weights_, final_, team_), 1e300)};
    for_each_beyond([&](Entry entry, Worker& worker) { add(entry, worker); });
    return true;
  }

  // Buckets widen while they hold too little to pay for opening them and, up to a point, for the threads'
  // meetings.
  void adjust_stretch() {
    const std::uint64_t relaxed = team_.sum(std::exchange(relaxed_since_opening_, 0));
    worth_opening_ = team_.sum(beyond_.count()) / 16 + beyond_.size() / 1024;
    const std::uint64_t wanted = worth_opening_ + (stretch_ < safe_stretch ? open_buckets * 2048 : 0);
    if (relaxed > 0 && relaxed < wanted) stretch_ = std::min(2 * stretch_, 1e300);
    if (relaxed > 4 * wanted) stretch_ = std::max(stretch_ / 2, 1.0);
  }

  std::size_t lowest_bucket() const {
    std::size_t lowest = current_;
    const auto is_empty = [&](const Worker& worker) { return worker.buckets[lowest].empty(); };
    while (lowest < open_buckets && std::all_of(workers_.begin(), workers_.end(), is_empty)) ++lowest;
    return team_.least(lowest);
  }

  // Roughly in the order of the vertices, so that those relaxed together have their edges on the same pages.
  void gather_frontier() {
    constexpr int bits = 8;
    const int shift = std::max<int>(std::bit_width(distances_.size()), bits) - bits;
    std::array<std::size_t, (1 << bits) + 1> places{};
    for (const Worker& worker : workers_) {
      for (const Entry entry : worker.buckets[current_]) ++places[(entry.vertex >> shift) + 1];
    }
    std::partial_sum(places.begin(), places.end(), places.begin());
    frontier_.resize(places.back());
    for (Worker& worker : workers_) {
      for (const Entry entry : worker.buckets[current_]) frontier_[places[entry.vertex >> shift]++] = entry;
      worker.buckets[current_].clear();
    }
  }

  void relax_frontier(std::size_t begin, std::size_t end) {
    Worker& worker = workers_.local();
    worker.entries.assign(frontier_.data() + begin, frontier_.data() + end);
    do {
      relax(worker);
      std::vector<Entry>& added = worker.buckets[current_];
      if (added.size() <= grain_for(added)) std::swap(added, worker.entries);
    } while (!worker.entries.empty() && !stop_.stop_requested());
  }

  // As when a few heavy edges lead to many light ones, which one bucket would relax again and again.
  bool is_too_wide() const {
    if (stretch_ <= safe_stretch) return false;
    std::uint64_t relaxed = 0;
    for (const Worker& worker : workers_) relaxed += worker.relaxed.size();
    return team_.sum(relaxed) > 4 * worth_opening_ + 4096;
  }

  void close_buckets() {
    for (Worker& worker : workers_) {
      for (const VertexNumber vertex : std::exchange(worker.relaxed, {})) beyond_.add(vertex);
      for (std::vector<Entry>& bucket : worker.buckets) {
        for (const Entry entry : std::exchange(bucket, {})) beyond_.add(entry.vertex);
      }
    }
    stretch_ = 1;
    relaxed_since_opening_ = 0;
  }

  void settle_bucket() {
    do {
      if (is_too_wide()) return close_buckets();
      gather_frontier();
      // Few tasks, since each begins by waiting for memory.
      const std::size_t share = std::min<std::size_t>(frontier_.size() / (4 * thread_count()), 4096);
      parallel_ranges(frontier_.size(), std::max(grain_for(frontier_), share),
                      [&](std::size_t begin, std::size_t end) { relax_frontier(begin, end); });
      throw_if_stopped(stop_);
      if (!team_.is_alone()) send_offers();
    } while (lowest_bucket() == current_);
    for (Worker& worker : workers_) {
      for (const VertexNumber vertex : worker.relaxed) final_.add(vertex);
      relaxed_since_opening_ += worker.relaxed.size();
      worker.relaxed.clear();
    }
  }

  void add(Entry entry, Worker& worker) {
    if (const std::size_t bucket = span_.bucket_of(entry.distance); bucket < open_buckets) {
      worker.buckets[bucket].push_back(entry);
    } else {
      beyond_.claim(entry.vertex);
    }
  }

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
        add(offer, workers_.local());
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
    for (const Candidate next : std::span(batch, count)) {
      const std::atomic_ref known(distances_[next.vertex]);
      double before = known.load(std::memory_order_relaxed);
      while (next.distance < before &&
             !known.compare_exchange_weak(before, next.distance, std::memory_order_relaxed))
        continue;
      if (next.distance >= before) continue;
      const Entry entry{next.distance, next.vertex};
      team_.owns(entry.vertex) ? add(entry, worker) : worker.offers.push_back(entry);
    }
  }

  const Topology topology_;
  const traversal::Weights weights_;
  const std::stop_token& stop_;
  const Team& team_;
  LargeVector<double> distances_;
  Bitmap final_;
  Bitmap beyond_;  // the open buckets; it may also hold vertices that have since come nearer
  tbb::enumerable_thread_specific<Worker> workers_;
  std::vector<Entry> frontier_;
  Span span_;
  double stretch_ = 1;  // of the width that choose_width() gives
  std::uint64_t relaxed_since_opening_ = 0;
  std::uint64_t worth_opening_ = 0;  // as many relaxations take as long as an opening
  std::size_t current_ = 0;
};

}  // namespace

VertexAnswer sssp(Task& task) { return answer_from(Stepper(task).from(task.from)); }

}  // namespace edgemill::algorithms
