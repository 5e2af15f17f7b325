#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "connectors/redis/page.h"

namespace edgemill::redis {

// The keys of one scan, as 128-bit hashes, which take 21 to 43 bytes each.
class SeenKeys {
 public:
  // Drops the rows whose keys were seen before, and remembers the rest.
  void keep_new(Page& page);

 private:
  using Hash = std::array<std::uint64_t, 2>;

  // Each grows by itself, so that growing neither doubles the memory nor stalls the scan.
  struct Shard {
    std::vector<Hash> slots = std::vector<Hash>(4);
    std::size_t count = 0;

    Hash& home(const Hash& hash) { return slots[hash[1] & (slots.size() - 1)]; }
    bool insert(const Hash& hash);
  };

  std::array<Shard, 256> shards_;
};

}  // namespace edgemill::redis
