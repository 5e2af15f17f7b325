#include "store/part.h"

#include <fmt/format.h>

#include "core/names.h"
#include "store/row_segment.h"

namespace edgemill::store {

Part::Part(const Folder& folder, PartInfo info, std::shared_ptr<const IdTableBuilder> built)
    : info_(std::move(info)), built_(std::move(built)) {
  for (const auto& [role, ref] : info_.segments) segments_[role] = std::make_shared<Segment>(folder, ref);
}

Part::~Part() = default;

void Part::pin() const {
  for (const auto& [role, stored] : segments_) stored->pin();
}

Members Part::members() const {
  if (info_.end - info_.first == info_.count) return {info_.first, info_.count};
  return {info_.first, info_.count, segment("members").array<std::uint64_t>(info_.count).data()};
}

void Part::check_members() const {
  const Members all = members();
  if (all.listed == nullptr) return;
  const std::span listed(all.listed, all.count);
  expect(std::ranges::adjacent_find(listed, std::greater_equal()) == listed.end(),
         "numbers are out of order");
  expect(listed.front() == info_.first && listed.back() + 1 == info_.end, "numbers are out of range");
}

void Part::throw_damage(const char* detail) const {
  throw_damaged(segments_.empty() ? "" : segments_.begin()->second->path(),
                info_.label.empty() ? detail : fmt::format("{} for {}", detail, quote(info_.label)));
}

KeyList Part::keys() const {
  if (built_) return built_->table().keys;
  const auto bytes = array_if_any<char>("keys");
  return {bytes.data(), array_if_any<std::uint64_t>("key_offsets").data(), bytes.size() / info_.count};
}

IdTable Part::id_table() const {
  return built_ ? built_->table() : IdTable{array_if_any<std::uint64_t>("slots"), keys(), members()};
}

const RowSegment& Part::rows() const {
  const std::scoped_lock lock(opening_rows_);
  if (rows_) return *rows_;
  std::vector<std::shared_ptr<const Segment>> stored = {segments_.at("rows")};
  while (segments_.contains(rows_role(stored.size())))
    stored.push_back(segments_.at(rows_role(stored.size())));
  return *(rows_ = std::make_unique<RowSegment>(std::move(stored)));
}

std::span<const std::uint32_t> Part::row_numbers() const {
  return array_if_any<std::uint32_t>("row_numbers");
}

AdjacencyIndex Part::adjacency() const {
  return {array_if_any<VertexNumber>("vertices"), array_if_any<std::uint64_t>("offsets"), info_.sharding(),
          info_.shard};
}

std::span<const VertexNumber> Part::neighbours() const {
  return segment("neighbours").array<VertexNumber>(info_.count);
}

std::span<const std::uint32_t> Part::edge_offsets() const {
  return segment("edges").array<std::uint32_t>(info_.count);
}

}  // namespace edgemill::store
