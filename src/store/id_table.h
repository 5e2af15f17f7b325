// The hash table from ids to vertex numbers, which has the same layout in memory and on disk.
//
// A slot is 0, or the top half of a key's hash above one more than the key's index. A key's home is the top
// bits of its hash, and collisions move to the next slot. A lookup misses the cache up to three times (slot,
// offset, key), so ids are looked up in batches, each step prefetching for the next.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/ids.h"
#include "core/large_vector.h"
#include "store/numbers.h"

namespace edgemill::store {

std::uint64_t hash_key(std::string_view key);
// The top half of that.
std::uint32_t key_tag(std::string_view key);

// Ids on their way to numbers.
struct IdBatch {
  // Only the ids that are `live` are wanted.
  IdBatch(const arrow::ArrayVector& parts, std::span<const std::uint8_t> live);

  IdKeys keys;
  LargeVector<std::uint32_t> tags;     // the top half of each wanted id's hash
  std::vector<VertexNumber> numbers;   // no_vertex until found
  LargeVector<std::uint32_t> pending;  // the wanted ids that are not found yet, ascending
};

// Keys by index.
struct KeyList {
  const char* bytes = nullptr;
  const std::uint64_t* offsets = nullptr;  // null if all keys have one width
  std::uint64_t width = 0;

  std::string_view operator[](std::uint64_t index) const {
    if (offsets == nullptr) return {bytes + index * width, width};
    return {bytes + offsets[index], offsets[index + 1] - offsets[index]};
  }
};

struct IdTable {
  std::span<const std::uint64_t> slots;  // a power of two of them, at most half in use
  KeyList keys;
  Members numbers;  // by index

  // The slot that holds the key, or else the empty one where it belongs.
  std::size_t probe(std::string_view key, std::uint32_t tag) const;
  VertexNumber find(std::string_view key) const;
  // Numbers the pending ids that are here.
  void find(IdBatch& batch) const;

  std::size_t home(std::uint32_t tag) const { return (std::uint64_t{tag} * slots.size()) >> 32; }
};

class IdTableBuilder {
 public:
  IdTableBuilder();

  const IdTable& table() const { return table_; }
  std::span<const char> key_bytes() const { return bytes_; }

  // The key's number. A new key gets `number`, which must exceed those before it.
  VertexNumber find_or_add(std::string_view key, std::uint32_t tag, VertexNumber number);
  void prefetch(std::uint32_t tag) const { __builtin_prefetch(&slots_[table_.home(tag)]); }

 private:
  void add_key(std::string_view key);
  void add_number(VertexNumber number);
  void grow();

  LargeVector<std::uint64_t> slots_;
  LargeVector<char> bytes_;
  LargeVector<std::uint64_t> offsets_;
  LargeVector<std::uint64_t> numbers_;
  IdTable table_;
};

}  // namespace edgemill::store
