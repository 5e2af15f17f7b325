#include "store/row_hashes.h"

#include <arrow/api.h>

#include "core/hash_column.h"
#include "core/threads.h"

namespace edgemill::store {
namespace {

constexpr int element_bits = 44;
constexpr std::uint64_t element_mask = (std::uint64_t{1} << element_bits) - 1;
constexpr std::size_t ahead = 16;

}  // namespace

std::vector<Hash128> hash_rows(const MappingShape& mapping, const Elements& elements, bool is_keyless) {
  std::vector<std::uint64_t> named(elements.count,
                                   hash_key(mapping.ends.front().label + '\n' + mapping.ends.back().label));
  for (const arrow::ArrayVector& parts : elements.ends) {
    for (const auto& part : parts) hash_column(*part, named);
  }
  for (const auto& part : elements.key) hash_column(*part, named);
  // By name, since the order in which a job lists its properties is no edit.
  std::map<std::string_view, const arrow::Array*> properties;
  for (std::size_t i = 0; i < mapping.properties.size(); ++i)
    properties[mapping.properties[i].name] = elements.properties[i].get();
  std::uint64_t names = 0;
  for (const auto& [name, values] : properties) names += hash_key(name);
  std::vector<std::uint64_t> whole = named;
  for (std::uint64_t& hash : whole) hash += names;
  for (const auto& [name, values] : properties) hash_column(*values, whole);
  std::vector<Hash128> hashes(elements.count);
  for (std::size_t i = 0; i < hashes.size(); ++i)
    hashes[i] = is_keyless ? Hash128{whole[i], named[i]} : Hash128{named[i], whole[i]};
  return hashes;
}

HashedElements::HashedElements(const Column& hashes, Bitmap elements)
    : hashes_(hashes),
      elements_(std::move(elements)),
      slots_(elements_.count() * 3 / 2 + 1),
      with_twins_(elements_.size()) {
  constexpr std::size_t grain = 64 << 10;
  parallel_ranges(slots_.size(), 16 * grain, [&](std::size_t begin, std::size_t end) {
    std::fill(slots_.data() + begin, slots_.data() + end, 0);
  });
  std::mutex twins_mutex;
  parallel_ranges(elements_.size(), grain,
                  [&](std::size_t begin, std::size_t end) { insert_range(begin, end, twins_mutex); });
  for (auto& [element, twins] : twins_) {
    with_twins_.add(element);
    twins.elements.push_back(element);
    std::ranges::sort(twins.elements);
  }
}

// Also drops the elements that have no hashes. The range is whole words of their set.
void HashedElements::insert_range(std::uint64_t begin, std::uint64_t end, std::mutex& twins_mutex) {
  Column hashes = hashes_;
  std::vector<std::pair<Hash128, std::uint64_t>> batch;
  batch.reserve(end - begin);
  for (std::uint64_t element = elements_.next(begin, end); element < end;
       element = elements_.next(element + 1, end)) {
    const Column::Cell cell = hashes.find(element);
    cell.is_null() ? elements_.remove(element) : void(batch.emplace_back(cell.hash(), element));
  }
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (i + ahead < batch.size()) __builtin_prefetch(&slots_[home(batch[i + ahead].first)], 1);
    const auto& [hash, element] = batch[i];
    Match match;
    for (std::size_t at = probe(hash, home(hash), hashes, match); !match.is_same;
         at = probe(hash, at, hashes, match)) {
      std::uint64_t empty = 0;
      if (std::atomic_ref(slots_[at])
              .compare_exchange_strong(empty, hash[0] << element_bits | (element + 1),
                                       std::memory_order_relaxed))
        break;
    }
    if (!match.is_same) continue;
    const std::scoped_lock lock(twins_mutex);
    twins_[match.element].elements.push_back(element);
  }
}

std::size_t HashedElements::home(const Hash128& hash) const {
  return static_cast<std::size_t>((static_cast<__uint128_t>(hash[0]) * slots_.size()) >> 64);
}

std::size_t HashedElements::probe(const Hash128& hash, std::size_t at, Column& hashes, Match& match) const {
  for (;; at = at + 1 == slots_.size() ? 0 : at + 1) {
    const std::uint64_t slot = __atomic_load_n(&slots_[at], __ATOMIC_RELAXED);
    if (slot == 0) break;
    if ((slot & ~element_mask) != hash[0] << element_bits) continue;
    const std::uint64_t element = (slot & element_mask) - 1;
    const Hash128 stored = hashes.find(element).hash();
    if (stored[0] != hash[0]) continue;
    match = {element, stored[1] == hash[1]};
    if (match.is_same) break;
  }
  return at;
}

std::vector<HashedElements::Match> HashedElements::find(const std::vector<Hash128>& rows) const {
  std::vector<Match> matches(rows.size());
  Column hashes = hashes_;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + ahead < rows.size()) __builtin_prefetch(&slots_[home(rows[i + ahead])]);
    probe(rows[i], home(rows[i]), hashes, matches[i]);
  }
  return matches;
}

std::uint64_t HashedElements::take_twin(std::uint64_t element) {
  Twins& twins = twins_.at(element);
  return twins.taken < twins.elements.size() ? twins.elements[twins.taken++] : none;
}

}  // namespace edgemill::store
