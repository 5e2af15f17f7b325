#include "query/held_rows.h"

#include <bit>
#include <utility>

#include <arrow/array.h>
#include <arrow/util/byte_size.h>

namespace edgemill::query {

std::shared_ptr<const Batch> HeldRows::batch(std::size_t index) {
  constexpr std::int64_t most_bytes = 16 << 20;
  while (index >= dropped_ + batches_.size() && source_) {
    std::optional<Batch> next = source_();
    if (!next) source_ = nullptr;
    if (!next || next->ids.empty()) continue;
    if (!keeps_all_ && bytes_ > most_bytes) dropped_ += std::exchange(batches_, {}).size();
    bytes_ += std::ssize(next->ids) * static_cast<std::int64_t>(sizeof(std::int64_t));
    for (const auto& column : next->columns) bytes_ += arrow::util::TotalBufferSize(*column);
    batches_.push_back(std::make_shared<Batch>(std::move(*next)));
  }
  return index - dropped_ < batches_.size() ? batches_[index - dropped_] : nullptr;
}

bool HeldRows::keep_all() { return keeps_all_ = dropped_ == 0; }

template <class ValueOf>
std::uint32_t RowIndex::tag_of(ValueOf value_of) const {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < parts_.size(); ++i)
    hash = 31 * hash + hash_value(value_of(i), parts_[i].second);
  return static_cast<std::uint32_t>(hash);
}

RowIndex::RowIndex(HeldRows& rows, Parts parts) : parts_(std::move(parts)) {
  std::string scratch;
  for (std::uint32_t index = 0; const auto batch = rows.batch(index); ++index) {
    for (std::uint32_t row = 0; row < batch->ids.size(); ++row)
      entries_.push_back(
          {tag_of([&](std::size_t i) { return value_at(*batch->columns[parts_[i].first], row, scratch); }), 0,
           index, row});
  }
  heads_.resize(std::bit_ceil(entries_.size()));
  // Backwards, so that each chain is in the rows' order.
  for (auto at = static_cast<std::uint32_t>(entries_.size() - 1); at > 0; --at)
    entries_[at].next = std::exchange(heads_[entries_[at].tag & (heads_.size() - 1)], at);
}

const RowIndex::Entry* RowIndex::first(std::span<const Value> values) const {
  const std::uint32_t tag = tag_of([&](std::size_t i) { return values[i]; });
  return from(heads_[tag & (heads_.size() - 1)], tag);
}

const RowIndex::Entry* RowIndex::from(std::uint32_t at, std::uint32_t tag) const {
  while (at != 0 && entries_[at].tag != tag) at = entries_[at].next;
  return at != 0 ? &entries_[at] : nullptr;
}

}  // namespace edgemill::query
