#include "store/link_sort.h"

#include <array>
#include <numeric>

#include <tbb/parallel_for.h>

#include "core/in_order.h"
#include "core/threads.h"
#include "store/link_buckets.h"

namespace edgemill::store {
namespace {

// Two buffers of this many links fit a core's second-level cache.
constexpr std::uint64_t cached_links = 24 << 10;
constexpr std::uint64_t usual_most_buckets = 4096;
constexpr int most_cell_bits = 14;
// Two copies to sort it, and what is written for it.
constexpr std::uint64_t bytes_per_sorted_link = 2 * sizeof(Link) + 16;

// A slice is a thread's share of the batches, and a cell is a run of vertices that is counted as one.
struct Layout {
  int cell_shift = 0;
  std::vector<std::uint16_t> bucket_of_cell;
  std::vector<Bucket> buckets;
  std::vector<std::vector<std::uint64_t>> starts;  // by slice, then bucket
};

// While links are sorted, a vertex goes by its place: the shards one after another.
class Places {
 public:
  explicit Places(const EdgeList& edges)
      : sharding_(edges.sharding), only_(edges.only_shard), capacity_(sharding_.capacity(edges.vertices)) {}

  bool are_vertices() const { return sharding_.shards == 1; }
  std::uint64_t count() const { return std::uint64_t{capacity_} * (only_ ? 1 : sharding_.shards); }
  VertexNumber of(VertexNumber vertex) const {
    return (only_ ? 0 : sharding_.shard_of(vertex) * capacity_) + sharding_.index_of(vertex);
  }
  void restore(std::span<Link> links) const {
    if (are_vertices()) return;
    VertexNumber place = no_vertex;
    for (VertexNumber vertex = 0; Link& link : links) {
      if (std::exchange(place, link.vertex) != link.vertex)
        vertex = sharding_.vertex_at(only_.value_or(place / capacity_), place % capacity_);
      link.vertex = vertex;
    }
  }

 private:
  Sharding sharding_;
  std::optional<std::uint32_t> only_;
  std::uint32_t capacity_;
};

// One thread's walk over its share of the edges.
struct Slices {
  const EdgeList& edges;
  Direction direction;
  bool release;
  const std::stop_token& stop;
  std::size_t count;
  Places places{edges};

  template <class Each>
  void for_each(std::size_t slice, Each each) const {
    const bool filtered = edges.left_out.size() > 0;
    for (std::size_t b = edges.batches * slice / count; b < edges.batches * (slice + 1) / count; ++b) {
      throw_if_stopped(stop);
      const EdgeBatch batch = edges.batch(b);
      const auto vertices = direction == Direction::out ? batch.from : batch.to;
      const auto neighbours = direction == Direction::out ? batch.to : batch.from;
      if (!filtered && places.are_vertices() && batch.numbers.empty()) {
        for (std::uint32_t i = 0; i < vertices.size(); ++i)
          each(Link{vertices[i], neighbours[i], batch.first_edge + i});
      } else {
        const Places own = places;  // A copy stays in registers.
        for (std::uint32_t i = 0; i < vertices.size(); ++i) {
          const std::uint32_t edge = batch.numbers.empty() ? batch.first_edge + i : batch.numbers[i];
          if (!filtered || !edges.left_out.contains(edge))
            each(Link{own.of(vertices[i]), neighbours[i], edge});
        }
      }
      if (release) edges.release(b);
    }
  }
};

Layout plan_buckets(const Slices& slices) {
  const EdgeList& edges = slices.edges;
  const int cell_bits = std::min<int>(most_cell_bits, std::bit_width(edges.edges / 256));
  const int shift = std::max(0, static_cast<int>(std::bit_width(slices.places.count() - 1)) - cell_bits);
  const std::size_t cells = ((slices.places.count() - 1) >> shift) + 1;
  std::vector counts(slices.count, std::vector<std::uint32_t>(cells));
  tbb::parallel_for(std::size_t{0}, slices.count, [&](std::size_t slice) {
    slices.for_each(slice, [count = counts[slice].data(), shift](Link link) {
      ++count[std::uint64_t{link.vertex} >> shift];
    });
  });

  Layout layout{.cell_shift = shift};
  layout.starts.resize(slices.count);
  const std::uint64_t target = std::max(cached_links, edges.edges / usual_most_buckets);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    std::uint64_t in_cell = 0;
    for (const auto& count : counts) in_cell += count[cell];
    if (cell == 0 || layout.buckets.back().count + in_cell > target) {
      layout.buckets.push_back({.first_vertex = static_cast<VertexNumber>(cell << shift)});
      for (auto& starts : layout.starts) starts.push_back(0);
    }
    layout.buckets.back().vertices += std::uint64_t{1} << shift;
    layout.buckets.back().count += in_cell;
    layout.bucket_of_cell.push_back(static_cast<std::uint16_t>(layout.buckets.size() - 1));
    for (std::size_t slice = 0; slice < slices.count; ++slice)
      layout.starts[slice].back() += counts[slice][cell];
  }
  // Earlier slices come first within a bucket, which keeps parallel edges in the order of their numbers.
  std::uint64_t total = 0;
  for (std::size_t bucket = 0; bucket < layout.buckets.size(); ++bucket) {
    layout.buckets[bucket].start = total;
    for (auto& starts : layout.starts) total += std::exchange(starts[bucket], total);
  }
  return layout;
}

void deal_to_memory(const Slices& slices, const Layout& layout, std::size_t slice, Link* links) {
  std::vector<Link*> cursors;
  for (const std::uint64_t start : layout.starts[slice]) cursors.push_back(links + start);
  slices.for_each(slice, [next = cursors.data(), bucket_of = layout.bucket_of_cell.data(),
                          shift = layout.cell_shift](Link link) {
    Link* place = next[bucket_of[std::uint64_t{link.vertex} >> shift]]++;
    *place = link;
    __builtin_prefetch(place + 6, 1);  // There are more streams here than the hardware follows.
  });
}

void deal_to_file(const Slices& slices, const Layout& layout, std::size_t slice, const LinkFile& file,
                  std::int64_t memory) {
  FileDealer dealer(file, layout.starts[slice], memory);
  slices.for_each(slice,
                  [&dealer, bucket_of = layout.bucket_of_cell.data(), shift = layout.cell_shift](Link link) {
                    dealer.add(bucket_of[std::uint64_t{link.vertex} >> shift], link);
                  });
  dealer.finish();
}

// A stable radix sort, least significant digit first. The result is in `links` or in `spare`.
std::span<Link> sort_bucket(std::span<Link> links, std::span<Link> spare, const Bucket& bucket,
                            std::uint64_t vertices) {
  constexpr int most_digit_bits = 11;
  const int neighbour_bits = std::bit_width(vertices - 1);
  const int key_bits = std::max<int>(1, neighbour_bits + std::bit_width(bucket.vertices - 1));
  const int passes = (key_bits + most_digit_bits - 1) / most_digit_bits;
  const int digit_bits = (key_bits + passes - 1) / passes;
  const std::uint64_t mask = (std::uint64_t{1} << digit_bits) - 1;
  const LinkKey key(bucket, vertices);
  std::array<std::uint32_t, 1 << most_digit_bits> counts{};
  std::array<std::uint32_t, 1 << most_digit_bits> places{};
  for (const Link& link : links) ++counts[key(link) & mask];
  for (int pass = 0; pass < passes; ++pass) {
    std::exclusive_scan(counts.begin(), counts.begin() + mask + 1, places.begin(), std::uint32_t{0});
    counts.fill(0);
    // Each pass counts the digits for the next.
    for (const int shift = pass * digit_bits; const Link link : links) {
      const std::uint64_t rest = key(link) >> shift;
      spare[places[rest & mask]++] = link;
      if (pass + 1 < passes) ++counts[(rest >> digit_bits) & mask];
    }
    std::swap(links, spare);
  }
  return links;
}

}  // namespace

void LinkSorter::sort(const EdgeList& edges, Direction direction, const Visit& visit) {
  if (edges.edges == 0) return;
  const std::size_t threads = thread_count();
  const std::size_t buckets_in_flight = 3 * threads;
  const auto memory = static_cast<std::uint64_t>(memory_);
  // The ends that we read are mapped, and count as well.
  const std::uint64_t held = edges.edges * (sizeof(Link) + 2 * sizeof(VertexNumber));
  const Slices slices{edges, direction, held > memory, stop_, std::min(threads, edges.batches)};
  Layout layout = plan_buckets(slices);
  const std::uint64_t largest = std::ranges::max(layout.buckets, {}, &Bucket::count).count;
  const bool spills = held + largest * bytes_per_sorted_link > memory;
  if (spills && !file_) file_ = std::make_shared<LinkFile>(files_);
  spills ? LargeVector<Link>().swap(links_) : links_.resize(edges.edges);
  tbb::parallel_for(std::size_t{0}, slices.count, [&](std::size_t slice) {
    spills
        ? deal_to_file(slices, layout, slice, *file_, memory_ / 4 / static_cast<std::int64_t>(slices.count))
        : deal_to_memory(slices, layout, slice, links_.data());
  });
  if (spills) {
    const std::uint64_t most_links =
        std::max(2 * cached_links, memory / buckets_in_flight / bytes_per_sorted_link);
    const BucketDivider divider{*file_, edges, most_links, memory_ / 4, stop_};
    for (const Bucket& bucket : std::exchange(layout.buckets, {})) divider.divide(bucket, layout.buckets);
  }

  std::size_t next = 0;
  const auto take_bucket = [&] {
    throw_if_stopped(stop_);
    return next < layout.buckets.size() ? &layout.buckets[next++] : nullptr;
  };
  const auto sort_and_visit = [&](const Bucket* taken) {
    const Bucket& bucket = *taken;
    LargeVector<Link> spare(bucket.count);
    LargeVector<Link> read(spills ? bucket.count : 0);
    if (spills) file_->read(bucket.start, read);
    const auto links = spills ? std::span(read) : std::span(links_).subspan(bucket.start, bucket.count);
    const std::span<Link> sorted = sort_bucket(links, spare, bucket, edges.vertices);
    slices.places.restore(sorted);
    return visit(sorted);
  };
  work_in_order(buckets_in_flight, take_bucket, sort_and_visit,
                [](const std::function<void()>& step) { step(); });
}

}  // namespace edgemill::store
