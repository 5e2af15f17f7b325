#include "rules/budget.h"

#include <fmt/format.h>

namespace edgemill::rules {

void Budget::reset() {
  arena_.release();
  steps_left_ = most_steps;
  bytes_left_ = most_bytes;
}

Value Budget::collection(Kind kind, std::span<const Value> items) {
  constexpr int deepest = 64;
  Value value{kind, 1, static_cast<std::uint32_t>(items.size()), {.first = items.data()}};
  for (const Value& item : items) {
    if (item.is_collection()) value.scale = std::max<std::int16_t>(value.scale, item.scale + 1);
  }
  if (value.scale > deepest) throw RowError{fmt::format("lists and maps may nest at most {} deep", deepest)};
  return value;
}

Value Budget::keep(Kind kind, std::span<const Value> items) {
  const auto room = allocate<Value>(items.size());
  std::ranges::copy(items, room.begin());
  return collection(kind, room);
}

}  // namespace edgemill::rules
