// The ranks that work on one graph: which owns a vertex, and what they tell each other. Every rank must make
// the same calls, from one thread at a time. For a rank that is alone they cost nothing.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "edgemill/detail/sharding.h"
#include "edgemill/detail/wire.h"
#include "edgemill/ranks.h"

namespace edgemill::detail {

class Team {
 public:
  Team() = default;
  Team(Ranks* ranks, Sharding sharding)
      : ranks_(ranks),
        sharding_(sharding),
        rank_(ranks != nullptr ? ranks->rank() : 0),
        size_(ranks != nullptr ? ranks->count() : 1) {}

  bool is_alone() const { return size_ == 1; }
  bool is_first() const { return rank_ == 0; }
  std::size_t rank() const { return rank_; }
  std::size_t size() const { return size_; }

  std::size_t owner(std::uint32_t vertex) const {
    return is_alone() ? 0 : sharding_.shard_of(vertex) % size_;
  }
  bool owns(std::uint32_t vertex) const { return owner(vertex) == rank_; }
  bool owns_shard(std::uint32_t shard) const { return shard % size_ == rank_; }

  // Each rank's, in their order.
  template <class T>
  std::vector<T> gather(const T& own) const {
    if (is_alone()) return {own};
    const std::string bytes = to_wire(own);
    std::vector<T> all;
    for (const std::string& got : ranks_->exchange(std::vector<std::string_view>(size_, bytes)))
      all.push_back(from_wire<T>(got));
    return all;
  }

  template <class T>
  T sum(T own) const {
    T total{};
    for (const T part : gather(own)) total += part;
    return total;
  }
  template <class T>
  T least(T own) const {
    return std::ranges::min(gather(own));
  }
  bool any(bool own) const { return sum<int>(own) > 0; }

  // That rank's.
  template <class T>
  T from(std::size_t rank, T own) const {
    if (is_alone()) return own;
    const std::string bytes = rank == rank_ ? to_wire(own) : "";
    return from_wire<T>(ranks_->exchange(std::vector<std::string_view>(size_, bytes))[rank]);
  }

  // Sends each other rank its items, and calls receive(sender, items) for those that come here. They go in
  // batches, so what is in flight is bounded however many there are.
  template <class Item, class Receive>
  void post(const std::vector<std::vector<Item>>& to_each, Receive receive) const {
    send<Item>({to_each.begin(), to_each.end()}, receive);
  }

  // The same items to all the others.
  template <class Item, class Receive>
  void announce(std::span<const Item> items, Receive receive) const {
    send<Item>({items}, receive);
  }

  // Of an array by vertex, gives each rank the values of the other ranks' vertices.
  template <class Values>
  void share_own(Values& values) const {
    if (is_alone()) return;
    using Value = typename Values::value_type;
    // The rest of the block that has `vertex` if that rank owns it, or else the rank's next block.
    const auto own_from = [&](std::size_t rank, std::size_t& vertex) {
      while (vertex < values.size() && owner(vertex) != rank) vertex += Sharding::block;
      vertex = std::min(vertex, values.size());
      const std::size_t count = std::min(Sharding::block - vertex % Sharding::block, values.size() - vertex);
      return std::span<Value>(values.data() + vertex, count);
    };
    std::vector<Value> own;
    own.reserve(values.size() / size_ + Sharding::block);
    for (std::size_t vertex = 0; vertex < values.size();) {
      const std::span<Value> block = own_from(rank_, vertex);
      own.insert(own.end(), block.begin(), block.end());
      vertex += block.size();
    }
    std::vector<std::size_t> next(size_);
    announce<Value>(own, [&](std::size_t rank, std::span<Value> batch) {
      while (!batch.empty() && next[rank] < values.size()) {
        const std::span<Value> block = own_from(rank, next[rank]);
        const std::size_t count = std::min(block.size(), batch.size());
        std::ranges::copy(batch.first(count), block.begin());
        batch = batch.subspan(count);
        next[rank] += count;
      }
    });
  }

  // Adds all the ranks' items to each one's, in the order of the ranks.
  template <class Item>
  void pool(std::vector<Item>& items) const {
    if (is_alone()) return;
    std::vector<std::vector<Item>> all(size_);
    announce<Item>(items, [&](std::size_t rank, std::span<Item> batch) {
      std::ranges::move(batch, std::back_inserter(all[rank]));
    });
    all[rank_] = std::exchange(items, {});
    for (auto& some : all) std::ranges::move(some, std::back_inserter(items));
  }

 private:
  // A batch says whether its sender has more for anyone, and then has its items.
  template <class Item>
  static std::string pack(std::span<const Item>& items, std::size_t most_bytes) {
    std::string bytes(1, '\0');
    std::size_t count = 0;
    if constexpr (Flat<Item>) {
      count = std::min(items.size(), most_bytes / sizeof(Item) + 1);
      bytes.append(reinterpret_cast<const char*>(items.data()), count * sizeof(Item));
    } else {
      for (; count < items.size() && bytes.size() < most_bytes; ++count) put(bytes, items[count]);
    }
    items = items.subspan(count);
    return bytes;
  }

  template <class Item>
  static void unpack(std::string_view bytes, std::vector<Item>& items) {
    if constexpr (Flat<Item>) {
      items.resize(bytes.size() / sizeof(Item));
      take_bytes(bytes, items.data(), bytes.size());
    } else {
      for (items.clear(); !bytes.empty();) take(bytes, items.emplace_back());
    }
  }

  // `left` has the items for each rank, or one list for all.
  template <class Item, class Receive>
  void send(std::vector<std::span<const Item>> left, Receive& receive) const {
    // Larger batches would leave the cache, and the allocator would map new pages for each.
    constexpr std::size_t bytes_in_flight = 1 << 20;
    const std::size_t most_bytes = std::max<std::size_t>(bytes_in_flight / size_, 64 << 10);
    if (left.size() > 1) left[rank_] = {};
    std::vector<Item> items;
    for (bool goes_on = !is_alone(); std::exchange(goes_on, false);) {
      std::vector<std::string> batches;
      batches.reserve(left.size());
      for (auto& some : left) batches.push_back(pack(some, most_bytes));
      goes_on = !std::ranges::all_of(left, &std::span<const Item>::empty);
      for (std::string& batch : batches) batch[0] = goes_on ? 1 : 0;
      std::vector<std::string_view> to_each(size_);
      for (std::size_t rank = 0; rank < size_; ++rank) {
        if (rank != rank_) to_each[rank] = batches[rank % batches.size()];
      }
      const std::vector<std::string> got = ranks_->exchange(to_each);
      for (std::size_t rank = 0; rank < size_; ++rank) {
        if (rank == rank_) continue;
        goes_on = goes_on || got[rank][0] != 0;
        unpack(std::string_view(got[rank]).substr(1), items);
        receive(rank, std::span(items));
      }
    }
  }

  Ranks* ranks_ = nullptr;
  Sharding sharding_;
  std::size_t rank_ = 0;
  std::size_t size_ = 1;
};

}  // namespace edgemill::detail
