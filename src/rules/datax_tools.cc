// `dx`: what DataX's transformers and columns do that the other tools do not.
#include <fmt/format.h>

#include "core/json_text.h"
#include "core/names.h"
#include "rules/define.h"
#include "rules/text.h"
#include "rules/time_pattern.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

Text spell(Budget& budget, const Value& value) {
  if (value.kind == Kind::real && std::abs(value.real) < 1e30 && std::abs(value.real) > 1e-15) {
    const Decimal exact = Decimal::of(value.real);
    return to_text(
        exact.rounded(std::max<int>(exact.scale, std::abs(value.real) < 1e7 ? 1 : 0), Rounding::half_up)
            .keep(budget),
        budget);
  }
  if (value.kind != Kind::timestamp) return to_text(value, budget);
  std::string& out = budget.scratch();
  append_date_and_time(out, floor_divide(value.integer, 1'000'000));
  std::ranges::replace(out, 'T', ' ');
  return budget.keep(out);
}

Decimal read_number(Text text) {
  if (const auto number = Decimal::parse(text)) return *number;
  throw RowError{quote(text) + " is not a number of at most 38 digits"};
}

Text from_place(Text text, std::int64_t start) {
  if (start >= 0 && start <= count_characters(text)) return slice(text, start);
  throw RowError{fmt::format("{} has no character at {}", quote(text), start)};
}

std::int64_t compare_to(Budget& budget, const Value& value, Text other) {
  if (value.is_time())
    return compare(Value::of(floor_divide(microseconds_of(value), 1000)),
                   Value::of(to_integer(Value::of(other))));
  if ((kinds(value.kind) & numbers) == 0) return spell(budget, value).compare(other);
  return compare(value, value.kind == Kind::real ? Value::of(to_real(Value::of(other)))
                                                 : to_decimal(Value::of(other)).keep(budget));
}

}  // namespace

void define_datax_tools(Definitions& all) {
  all.add("dx.text", [](Budget& budget, Any value) { return spell(budget, value); });
  all.add("dx.spell",
          [](Budget& budget, Of<kinds(Kind::timestamp, Kind::real)> value) { return spell(budget, value); });
  all.add("dx.cell", [](Budget& budget, Nullable cell) { return to_text(cell, budget); });
  all.add("dx.cell", [](Budget& budget, Nullable cell, Text null_format) {
    const Text text = to_text(cell, budget);
    return text == null_format ? std::nullopt : std::optional(text);
  });
  all.add("dx.long", [](Budget& budget, Text text) {
    return to_integer(read_number(text).rounded(0, Rounding::down).keep(budget));
  });
  all.add("dx.double", returns({kinds(Kind::decimal), ValueType::any_scale}),
          [](Budget& budget, Text text) { return read_number(text).keep(budget); });
  all.add("dx.bool", [](Text text) {
    const std::string word = fold_name(text);
    if (word != "true" && word != "false") throw RowError{quote(text) + " is neither true nor false"};
    return word == "true";
  });
  all.add("dx.substr", [](Budget& budget, Any value, std::int64_t start, std::int64_t length) {
    return slice(from_place(spell(budget, value), start), 0, length);
  });
  all.add("dx.replace", [](Budget& budget, Any value, std::int64_t start, std::int64_t length, Text by) {
    const Text text = spell(budget, value);
    const Text rest = slice(from_place(text, start), length);
    return budget.keep(budget.scratch().append(slice(text, 0, start)).append(by).append(rest));
  });
  all.add("dx.compare",
          [](Budget& budget, Any value, Text other) { return compare_to(budget, value, other); });
}

}  // namespace edgemill::rules
