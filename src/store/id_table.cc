#include "store/id_table.h"

#include <array>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace edgemill::store {
namespace {

std::uint32_t tag_of(std::uint64_t slot_or_hash) { return static_cast<std::uint32_t>(slot_or_hash >> 32); }
std::uint32_t index_of(std::uint64_t slot) { return static_cast<std::uint32_t>(slot) - 1; }

std::uint64_t word_at(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Most ids are short enough that calling memcmp would cost more than comparing them.
bool same_key(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  if (a.size() < 8 || a.size() > 16) return a == b;
  const std::size_t tail = a.size() - 8;
  return ((word_at(a.begin()) ^ word_at(b.begin())) | (word_at(&a[tail]) ^ word_at(&b[tail]))) == 0;
}

}  // namespace

std::uint64_t hash_key(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }
std::uint32_t key_tag(std::string_view key) { return tag_of(hash_key(key)); }

IdBatch::IdBatch(const arrow::ArrayVector& parts, std::span<const std::uint8_t> live)
    : keys(parts), tags(live.size()), numbers(live.size(), no_vertex), pending(live.size()) {
  std::size_t wanted = 0;
  for (std::uint32_t i = 0; i < live.size(); ++i) {
    if (live[i] == 0) continue;
    tags[i] = key_tag(keys[i]);
    pending[wanted++] = i;
  }
  pending.resize(wanted);
}

std::size_t IdTable::probe(std::string_view key, std::uint32_t tag) const {
  for (std::size_t at = home(tag);; at = (at + 1) & (slots.size() - 1)) {
    const std::uint64_t slot = slots[at];
    if (slot == 0 || (tag_of(slot) == tag && same_key(keys[index_of(slot)], key))) return at;
  }
}

VertexNumber IdTable::find(std::string_view key) const {
  const std::uint64_t slot = slots[probe(key, key_tag(key))];
  return slot == 0 ? no_vertex : static_cast<VertexNumber>(numbers[index_of(slot)]);
}

void IdTable::find(IdBatch& batch) const {
  if (numbers.count == 0) return;
  // Each id passes through the steps this many ids apart, which is about how many misses can be in flight.
  constexpr std::ptrdiff_t gap = 12;
  constexpr std::size_t ring = 64;
  std::array<std::uint64_t, ring> candidates{};
  const std::ptrdiff_t count = std::ssize(batch.pending);
  std::uint32_t* const pending = batch.pending.data();
  const std::uint32_t* const tags = batch.tags.data();
  const IdTable table = *this;  // A copy stays in registers.
  const auto in_range = [&](std::ptrdiff_t n) {
    return static_cast<std::size_t>(n) < static_cast<std::size_t>(count);
  };
  std::size_t missing = 0;
  for (std::ptrdiff_t n = -3 * gap; n < count; ++n) {
    if (in_range(n + 3 * gap)) __builtin_prefetch(&table.slots[table.home(tags[pending[n + 3 * gap]])]);
    if (in_range(n + 2 * gap)) {
      const std::uint32_t tag = tags[pending[n + 2 * gap]];
      std::size_t at = table.home(tag);
      while (table.slots[at] != 0 && tag_of(table.slots[at]) != tag) at = (at + 1) & (table.slots.size() - 1);
      const std::uint64_t slot = candidates[(n + 2 * gap) % ring] = table.slots[at];
      if (slot != 0 && table.keys.offsets != nullptr) __builtin_prefetch(&table.keys.offsets[index_of(slot)]);
    }
    if (in_range(n + gap) && candidates[(n + gap) % ring] != 0) {
      const std::string_view key = table.keys[index_of(candidates[(n + gap) % ring])];
      __builtin_prefetch(key.begin());
      __builtin_prefetch(key.end() - 1);
    }
    if (n < 0) continue;
    const std::uint32_t i = pending[n];
    std::uint64_t slot = candidates[n % ring];
    if (slot != 0 && !same_key(table.keys[index_of(slot)], batch.keys[i]))
      slot = slots[probe(batch.keys[i], tags[i])];
    if (slot == 0) {
      pending[missing++] = i;
    } else {
      batch.numbers[i] = static_cast<VertexNumber>(table.numbers[index_of(slot)]);
    }
  }
  batch.pending.resize(missing);
}

IdTableBuilder::IdTableBuilder() : slots_(8, 0) { table_.slots = slots_; }

VertexNumber IdTableBuilder::find_or_add(std::string_view key, std::uint32_t tag, VertexNumber number) {
  std::size_t at = table_.probe(key, tag);
  if (slots_[at] != 0) return static_cast<VertexNumber>(table_.numbers[index_of(slots_[at])]);
  if (table_.numbers.count * 2 == slots_.size()) {
    grow();
    at = table_.probe(key, tag);
  }
  add_key(key);
  add_number(number);
  slots_[at] = std::uint64_t{tag} << 32 | table_.numbers.count;
  return number;
}

void IdTableBuilder::add_key(std::string_view key) {
  KeyList& keys = table_.keys;
  const std::uint64_t count = table_.numbers.count;
  if (count == 0) keys.width = key.size();
  if (offsets_.empty() && key.size() != keys.width) {
    for (std::uint64_t i = 0; i <= count; ++i) offsets_.push_back(i * keys.width);
  }
  const std::size_t start = bytes_.size();
  bytes_.resize(start + key.size());
  std::memcpy(&bytes_[start], key.data(), key.size());
  keys.bytes = bytes_.data();
  if (offsets_.empty()) return;
  offsets_.push_back(bytes_.size());
  keys.offsets = offsets_.data();
}

void IdTableBuilder::add_number(VertexNumber number) {
  Members& numbers = table_.numbers;
  if (numbers.count == 0) numbers.first = number;
  if (numbers.listed != nullptr || number != numbers.first + numbers.count) {
    while (numbers_.size() < numbers.count) numbers_.push_back(numbers.first + numbers_.size());
    numbers_.push_back(number);
    numbers.listed = numbers_.data();
  }
  ++numbers.count;
}

// Slots are nearly in the order of their tags, so this is a sequential pass that reads no key.
void IdTableBuilder::grow() {
  const LargeVector<std::uint64_t> old =
      std::exchange(slots_, LargeVector<std::uint64_t>(slots_.size() * 2, 0));
  table_.slots = slots_;
  for (const std::uint64_t slot : old) {
    if (slot == 0) continue;
    std::size_t at = table_.home(tag_of(slot));
    while (slots_[at] != 0) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = slot;
  }
}

}  // namespace edgemill::store
