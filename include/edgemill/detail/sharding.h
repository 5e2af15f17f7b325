// Which shard has a vertex's edges. This is part of the stored format.
//
// Vertices are dealt out by number, 64 at a time: each row of blocks gives one to every shard, starting at a
// shard that a hash of the row picks. So the shard, and the place in it, follow from the number with no
// table.
#pragma once

#include <cstdint>

namespace edgemill::detail {

struct Sharding {
  static constexpr std::uint32_t block = 64;
  std::uint32_t shards = 1;

  std::uint32_t shard_of(std::uint32_t vertex) const {
    return shards == 1 ? 0 : (vertex / block + turn(vertex / block / shards)) % shards;
  }
  // Among its shard's vertices.
  std::uint32_t index_of(std::uint32_t vertex) const {
    return shards == 1 ? vertex : vertex / block / shards * block + vertex % block;
  }
  std::uint32_t vertex_at(std::uint32_t shard, std::uint32_t index) const {
    if (shards == 1) return index;
    const std::uint32_t row = index / block;
    return (row * shards + (shard + shards - turn(row) % shards) % shards) * block + index % block;
  }
  // Every index of that many vertices is below this.
  std::uint64_t capacity(std::uint64_t vertices) const {
    return shards == 1 ? vertices : (vertices + block * shards - 1) / (block * shards) * block;
  }

  static std::uint32_t turn(std::uint32_t row) { return row * 0x9E3779B1U >> 16; }
};

}  // namespace edgemill::detail
