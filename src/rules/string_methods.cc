// The methods of java.lang.String that take no pattern.
#include <fmt/format.h>

#include "core/names.h"
#include "rules/define.h"
#include "rules/text.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

Text strict_substring(Text text, std::int64_t from, std::optional<std::int64_t> to) {
  const std::int64_t length = count_characters(text);
  const std::int64_t end = to.value_or(length);
  if (from >= 0 && from <= end && end <= length)
    return length == std::ssize(text) ? text.substr(from, end - from) : slice(text, from, end);
  throw RowError{fmt::format("{} has {} characters, so none from {} to {}", quote(text), length, from, end),
                 "su.substring(text, from, to) takes what there is"};
}

// The difference of the first characters that differ, or else of the lengths.
std::int64_t compare_texts(Text left, Text right) {
  while (!left.empty() && !right.empty()) {
    const std::int64_t first = take_character(left);
    if (const std::int64_t difference = first - take_character(right)) return difference;
  }
  return count_characters(left) - count_characters(right);
}

}  // namespace

void define_string_methods(Definitions& all) {
  all.add(".length", [](Text text) { return count_characters(text); });
  all.add(".isBlank", [](Text text) { return strip(text).empty(); });
  all.add(".trim", [](Text text) { return trim(text); });
  all.add(".strip", [](Text text) { return strip(text); });
  all.add(".toUpperCase", [](Budget& budget, Text text) { return to_upper(text, budget); });
  all.add(".toLowerCase", [](Budget& budget, Text text) { return to_lower(text, budget); });
  all.add(".substring",
          [](Text text, std::int64_t from) { return strict_substring(text, from, std::nullopt); });
  all.add(".substring",
          [](Text text, std::int64_t from, std::int64_t to) { return strict_substring(text, from, to); });
  all.add(".charAt", [](Text text, std::int64_t index) {
    return strict_substring(text, index, std::min(index, INT64_MAX - 1) + 1);
  });
  all.add(".indexOf", [](Text text, Text part) { return index_at(text, find_text(text, part)); });
  all.add(".indexOf", [](Text text, Text part, std::int64_t from) {
    return index_at(text, find_text(text, part, offset_of(text, from)));
  });
  all.add(".lastIndexOf", [](Text text, Text part) { return index_at(text, find_last_text(text, part)); });
  all.add(".startsWith", [](Text text, Text start) { return starts_with(text, start); });
  all.add(".endsWith", [](Text text, Text end) { return text.ends_with(end); });
  all.add(".replace",
          [](Budget& budget, Text text, Text part, Text by) { return replace_all(text, part, by, budget); });
  all.add(".concat", [](Budget& budget, Text text, Text more) {
    return budget.keep(budget.scratch().append(text).append(more));
  });
  all.add(".repeat", [](Budget& budget, Text text, std::int64_t count) {
    if (count < 0) throw RowError{fmt::format("text cannot be repeated {} times", count)};
    return repeat(text, count, budget);
  });
  all.add(".equals", [](Budget& budget, Any left, Nullable right) { return is_same(left, right, budget); });
  all.add(".equalsIgnoreCase", [](Budget& budget, Text left, Text right) {
    return count_characters(left) == count_characters(right) &&
           to_upper(left, budget) == to_upper(right, budget);
  });
  all.add(".compareTo", [](Any left, Any right) -> std::int64_t {
    return left.kind == Kind::text && right.kind == Kind::text ? compare_texts(left.text(), right.text())
                                                               : compare(left, right);
  });
  all.add(".toString", [](Budget& budget, Any value) { return to_text(value, budget); });
}

}  // namespace edgemill::rules
