#include "store/row_hashes.h"

#include <arrow/api.h>

#include "core/hash_column.h"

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
    : hashes_(hashes), elements_(std::move(elements)) {
  Column in_order = hashes;
  Column at_random = hashes;
  elements_.for_each([&](std::uint64_t element) {
    if (in_order.find(element).is_null()) elements_.remove(element);
  });
  slots_.assign(elements_.count() * 3 / 2 + 1, 0);
  std::vector<std::pair<Hash128, std::uint64_t>> batch;
  const auto insert_batch = [&] {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (i + ahead < batch.size()) __builtin_prefetch(&slots_[home(batch[i + ahead].first)]);
      const auto& [hash, element] = batch[i];
      Match match;
      std::uint64_t& slot = slots_[probe(hash, at_random, match)];
      match.is_same ? twins_[match.element].elements.push_back(element)
                    : void(slot = hash[0] << element_bits | (element + 1));
    }
    batch.clear();
  };
  elements_.for_each([&](std::uint64_t element) {
    batch.emplace_back(in_order.find(element).hash(), element);
    if (batch.size() == 4096) insert_batch();
  });
  insert_batch();
}

std::size_t HashedElements::home(const Hash128& hash) const {
  return static_cast<std::size_t>((static_cast<__uint128_t>(hash[0]) * slots_.size()) >> 64);
}

std::size_t HashedElements::probe(const Hash128& hash, Column& hashes, Match& match) const {
  std::size_t at = home(hash);
  for (; slots_[at] != 0; at = at + 1 == slots_.size() ? 0 : at + 1) {
    if ((slots_[at] & ~element_mask) != hash[0] << element_bits) continue;
    const std::uint64_t element = (slots_[at] & element_mask) - 1;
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
    probe(rows[i], hashes, matches[i]);
  }
  return matches;
}

std::uint64_t HashedElements::take_twin(std::uint64_t element) {
  const auto found = twins_.find(element);
  if (found == twins_.end() || found->second.taken == found->second.elements.size()) return none;
  return found->second.elements[found->second.taken++];
}

}  // namespace edgemill::store
