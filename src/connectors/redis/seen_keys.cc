#include "connectors/redis/seen_keys.h"

#include <utility>

#include <xxhash.h>

namespace edgemill::redis {

bool SeenKeys::Shard::insert(const Hash& hash) {
  if (4 * count >= 3 * slots.size()) {
    count = 0;
    for (const Hash& old : std::exchange(slots, std::vector<Hash>(2 * slots.size()))) {
      if (old[0] != 0) insert(old);
    }
  }
  for (std::size_t at = hash[1];; ++at) {
    Hash& slot = slots[at & (slots.size() - 1)];
    if (slot[0] == hash[0] && slot[1] == hash[1]) return false;
    if (slot[0] != 0) continue;
    slot = hash;
    ++count;
    return true;
  }
}

void SeenKeys::keep_new(Page& page) {
  const auto shard_of = [&](const Hash& hash) -> Shard& { return shards_[hash[0] >> 56]; };
  std::vector<Hash> hashes(page.rows());
  for (std::size_t row = 0; row < page.rows(); ++row) {
    const std::string_view key = page.cell(row, 0);
    const XXH128_hash_t bits = XXH3_128bits(key.data(), key.size());
    hashes[row] = {bits.high64 | 1, bits.low64};
    __builtin_prefetch(&shard_of(hashes[row]).home(hashes[row]));
  }
  page.keep_if([&](std::size_t row) { return shard_of(hashes[row]).insert(hashes[row]); });
}

}  // namespace edgemill::redis
