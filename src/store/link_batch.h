// Links of one shard and direction on their way through a shuffle, whose cost is all in its bytes. They are
// an Arrow batch of one column, each packed into as few bytes as hold its vertex's index in the shard, its
// neighbour, and how far its edge is past the one before.
#pragma once

#include <array>
#include <cstring>
#include <string>

#include "store/link_sort.h"

namespace edgemill::store {

struct LinkPacking {
  std::uint32_t first_edge = 0;
  std::uint8_t index_bits = 0;
  std::uint8_t neighbour_bits = 0;
  std::uint16_t gap_bits = 0;

  int width() const { return std::max(1, (index_bits + neighbour_bits + gap_bits + 7) / 8); }
};

// It sees the links twice, in the order of their edges: first to measure them, and then to add them.
class LinkPacker {
 public:
  LinkPacker(Sharding sharding, std::uint64_t vertices);

  void measure(std::uint32_t edge) {
    if (count_++ == 0) packing_.first_edge = last_edge_ = edge;
    gaps_ |= edge - std::exchange(last_edge_, edge);
  }
  void start_adding();
  void add(Link link) {
    const std::uint64_t ends =
        std::uint64_t{link.neighbour} << packing_.index_bits | sharding_.index_of(link.vertex);
    const __uint128_t gap = link.edge - std::exchange(last_edge_, link.edge);
    const __uint128_t bits = gap << (packing_.index_bits + packing_.neighbour_bits) | ends;
    std::memcpy(std::exchange(next_, next_ + width_), &bits, sizeof bits);
  }
  // Empty if there was no link.
  std::string finish();

 private:
  Sharding sharding_;
  LinkPacking packing_;
  std::int64_t count_ = 0;
  std::uint32_t last_edge_ = 0;
  std::uint32_t gaps_ = 0;
  int width_ = 0;
  LargeVector<char> bytes_;
  char* next_ = nullptr;
};

// The bytes must outlive it.
class PackedLinks {
 public:
  explicit PackedLinks(std::span<const std::byte> batch);

  std::uint32_t first_edge() const { return packing_.first_edge; }
  std::size_t size() const { return bytes_.size() / packing_.width(); }
  std::span<const std::byte> bytes() const { return bytes_; }

  using Room = std::array<LargeVector<std::uint32_t>, 3>;
  // The result points into the room.
  EdgeBatch unpack(Sharding sharding, std::uint32_t shard, Direction direction, Room& room) const;

 private:
  LinkPacking packing_;
  std::span<const std::byte> bytes_;
};

}  // namespace edgemill::store
