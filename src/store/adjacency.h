#pragma once

#include <vector>

#include "store/snapshot.h"

namespace edgemill::store {

// One vertex's edges at a time from an out_edges or in_edges part, checksumming only what it reads. The
// snapshot must outlive it. Thread-safe.
class Adjacency {
 public:
  struct Positions {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  Adjacency(const Snapshot& snapshot, const Part& part)
      : part_(&part),
        sharding_(part.info().sharding()),
        dead_(snapshot.dead_links(part)),
        vertices_(part.array_if_any<VertexNumber>("vertices")),
        offsets_(part.segment("offsets")),
        neighbours_(part.segment("neighbours")),
        edges_(part.segment("edges")) {}

  const Part& part() const { return *part_; }
  const Bitmap* dead() const { return dead_; }

  bool covers(VertexNumber vertex) const {
    return sharding_.shards == 1 || sharding_.shard_of(vertex) == part_->info().shard;
  }

  [[gnu::always_inline]] Positions positions(VertexNumber vertex) const {
    if (!covers(vertex)) return {};
    std::size_t index = sharding_.index_of(vertex);
    if (!vertices_.empty()) {
      index = std::ranges::lower_bound(vertices_, vertex) - vertices_.begin();
      if (index == vertices_.size() || vertices_[index] != vertex) return {};
    }
    if (index + 1 >= offsets_.values.size()) return {};
    const std::uint64_t* offsets = offsets_.checked({index, index + 2});
    return {offsets[index], offsets[index + 1]};
  }

  // Where the edges of `first` and the next vertices start. All but the last must be in this part's shard.
  void starts(VertexNumber first, std::span<std::uint64_t> found) const {
    std::ranges::fill(found, 0);
    if (offsets_.values.empty()) return;
    const std::size_t last = offsets_.values.size() - 1;
    std::size_t index = vertices_.empty() ? std::min<std::size_t>(sharding_.index_of(first), last)
                                          : std::ranges::lower_bound(vertices_, first) - vertices_.begin();
    const std::uint64_t* offsets = offsets_.checked({index, std::min(index + found.size(), last + 1)});
    for (std::size_t i = 0; i < found.size(); ++i) {
      found[i] = offsets[index];
      if (index < last && (vertices_.empty() || vertices_[index] == first + i)) ++index;
    }
  }

  std::uint64_t size() const { return neighbours_.values.size(); }

  std::uint64_t degree(VertexNumber vertex) const {
    const auto [begin, end] = positions(vertex);
    return end - begin - (dead_ != nullptr ? dead_->count(begin, end) : 0);
  }

  // Both give the whole array, of which only those positions may be read.
  const VertexNumber* neighbours(Positions range) const { return neighbours_.checked(range); }
  const std::uint32_t* edge_offsets(Positions range) const { return edges_.checked(range); }

  // Calls each(neighbour, edge, position) for those not deleted until it returns true, and says if it did.
  template <class Each>
  bool any_of(Positions range, Each each) const {
    if (range.begin == range.end) return false;
    const VertexNumber* far_ends = neighbours(range);
    const std::uint32_t* edges = edge_offsets(range);
    const EdgeNumber first = part_->info().first;
    for (std::uint64_t at = range.begin; at < range.end; ++at) {
      if ((dead_ == nullptr || !dead_->contains(at)) && each(far_ends[at], first + edges[at], at))
        return true;
    }
    return false;
  }

  // Calls each(edge, position) for the edges that join the two.
  template <class Each>
  void for_each_between(VertexNumber vertex, VertexNumber neighbour, Each each) const {
    any_of(between(vertex, neighbour), [&](VertexNumber, EdgeNumber edge, std::uint64_t at) {
      each(edge, at);
      return false;
    });
  }

  Positions between(VertexNumber vertex, VertexNumber neighbour) const {
    const Positions range = positions(vertex);
    const VertexNumber* all = neighbours(range);
    const auto [first, last] = std::equal_range(all + range.begin, all + range.end, neighbour);
    return {static_cast<std::uint64_t>(first - all), static_cast<std::uint64_t>(last - all)};
  }

 private:
  template <class T>
  struct Array {
    explicit Array(const Segment& stored)
        : segment(&stored),
          values(reinterpret_cast<const T*>(stored.unchecked().data()), stored.ref().bytes / sizeof(T)) {}

    const T* checked(Positions range) const {
      segment->check(std::as_bytes(std::span(values.data() + range.begin, values.data() + range.end)));
      return values.data();
    }

    const Segment* segment;
    std::span<const T> values;
  };

  const Part* part_;
  Sharding sharding_;
  const Bitmap* dead_;
  std::span<const VertexNumber> vertices_;
  Array<std::uint64_t> offsets_;
  Array<VertexNumber> neighbours_;
  Array<std::uint32_t> edges_;
};

// Calls each(vertex, neighbour, edge) for all of a part's edges that are not deleted, in the stored order.
template <class Each>
void for_each_link(const Snapshot& snapshot, const Part& part, Each each) {
  const AdjacencyIndex index = part.adjacency();
  const Adjacency links(snapshot, part);
  for (std::size_t i = 0; i + 1 < index.offsets.size(); ++i) {
    const VertexNumber vertex = index.vertex(i);
    links.any_of({index.offsets[i], index.offsets[i + 1]},
                 [&](VertexNumber neighbour, EdgeNumber edge, std::uint64_t) {
                   each(vertex, neighbour, edge);
                   return false;
                 });
  }
}

inline std::vector<Adjacency> adjacencies(const Snapshot& snapshot, const std::vector<const Part*>& parts) {
  std::vector<Adjacency> all;
  all.reserve(parts.size());
  for (const Part* part : parts) all.emplace_back(snapshot, *part);
  return all;
}

}  // namespace edgemill::store
