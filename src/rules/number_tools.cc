// `nu`: reading, rounding and the usual mathematics.
#include <fmt/format.h>

#include "rules/define.h"
#include "rules/text.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

using Countable = Of<numbers | kinds(Kind::text, Kind::boolean)>;

// Unset for a string that is no number.
std::optional<Value> read(Budget& budget, const Value& value) {
  if (value.kind != Kind::text) return value.is_null() ? std::nullopt : std::optional(to_number(value));
  const auto number = Decimal::parse(trim(value.text()));
  return number ? std::optional(number->keep(budget)) : std::nullopt;
}

// Blank text is a missing number, not a wrong one.
Value require_number(Budget& budget, const Value& value) {
  if (const auto number = read(budget, value)) return *number;
  if (trim(value.text()).empty()) return {};
  throw RowError{show(value) + " is not a number", "give a default as a second argument, which may be null"};
}

// A fraction is cut off a number, but makes a string no integer.
std::optional<std::int64_t> whole_of(const Value& given, const Value& number) {
  if (given.kind == Kind::text && Decimal::of(number).trimmed(0).scale > 0) return std::nullopt;
  return to_integer(number);
}

ValueType with_scale(Operands operands) {
  const auto& places = operands[1].constant;
  const bool is_known = places && places->kind == Kind::integer && places->integer <= 38;
  return {kinds(Kind::decimal),
          is_known ? static_cast<int>(std::max<std::int64_t>(places->integer, 0)) : ValueType::any_scale};
}

int checked_places(std::int64_t places) {
  if (places < -38 || places > 38)
    throw RowError{fmt::format("a number cannot be rounded to {} places", places)};
  return static_cast<int>(places);
}

// As the number is written, so 1.005 rounds up although its double lies just below that.
double round_real(double number, int places) {
  if (places >= 0 && places <= 9) {
    constexpr std::array<double, 10> powers = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    const double scaled = number * powers[places];
    const double nearest = std::rint(scaled);
    if (std::abs(scaled) < 1e12 && std::abs(scaled - nearest) < 0.499) return nearest / powers[places] + 0.0;
  }
  if (!(std::abs(number) < 1e17)) return number;
  const Decimal exact = Decimal::of(number);
  return exact.scale <= places ? number : exact.rounded(places, Rounding::half_up).to_double();
}

template <Rounding How>
std::int64_t to_whole(Budget& budget, const Value& number) {
  if (number.kind != Kind::real) return to_integer(to_decimal(number).rounded(0, How).keep(budget));
  const double real = number.real;
  return to_integer(Value::of(How == Rounding::floor     ? std::floor(real)
                              : How == Rounding::ceiling ? std::ceil(real)
                                                         : std::round(real)));
}

void define_conversions(Definitions& all) {
  const auto or_default = [](Kind kind) {
    return [kind](Operands operands) { return unite({kinds(kind)}, operands[1].type); };
  };
  all.add("nu.toLong", [](Budget& budget, Countable value) -> std::optional<std::int64_t> {
    const Value number = require_number(budget, value);
    if (number.is_null()) return std::nullopt;
    if (const auto whole = whole_of(value, number)) return whole;
    throw RowError{show(value) + " is not an integer", "round it with nu.round(nu.toDouble(text))"};
  });
  all.add("nu.toLong", or_default(Kind::integer),
          [](Budget& budget, Nullable value, Nullable other) -> Value {
            const auto number = read(budget, value);
            const auto whole = number ? whole_of(value, *number) : std::nullopt;
            return whole ? Value::of(*whole) : other;
          });
  all.alias("nu.toInt", "nu.toLong");
  all.add("nu.toDouble", [](Budget& budget, Countable value) {
    const Value number = require_number(budget, value);
    return number.is_null() ? std::nullopt : std::optional(to_real(number));
  });
  all.add("nu.toDouble", or_default(Kind::real), [](Budget& budget, Nullable value, Nullable other) -> Value {
    const auto number = read(budget, value);
    return number ? Value::of(to_real(*number)) : other;
  });
  const auto exact_type = [](Operands operands) {
    const ValueType& type = operands[0].type;
    return ValueType{kinds(Kind::decimal),
                     type.may_be(kinds(Kind::text, Kind::real)) ? ValueType::any_scale : type.scale};
  };
  all.add("nu.toDecimal", exact_type, [](Budget& budget, Countable value) {
    const Value number = require_number(budget, value);
    return number.is_null() ? number : to_decimal(number).keep(budget);
  });
  all.add("nu.toDecimal", with_scale, [](Budget& budget, Countable value, std::int64_t places) {
    const Value number = require_number(budget, value);
    return number.is_null()
               ? number
               : to_decimal(number).rounded(checked_places(places), Rounding::half_up).keep(budget);
  });
  all.add("nu.isNumber", [](Budget& budget, Countable value) { return read(budget, value).has_value(); });
  all.alias("nu.isParsable", "nu.isNumber");
  all.alias("nu.isCreatable", "nu.isNumber");
  all.alias("nu.isDigits", "su.isNumeric");
}

}  // namespace

void define_number_tools(Definitions& all) {
  define_conversions(all);
  all.alias("nu.max", "max");
  all.alias("nu.min", "min");
  all.add("nu.round",
          [](Budget& budget, Number number) { return to_whole<Rounding::half_up>(budget, number); });
  all.add("nu.floor",
          [](Budget& budget, Number number) { return to_whole<Rounding::floor>(budget, number); });
  all.add("nu.ceil",
          [](Budget& budget, Number number) { return to_whole<Rounding::ceiling>(budget, number); });
  const auto rounded_type = [](Operands operands) {
    const ValueType& type = operands[0].type;
    return ValueType{type.kinds & numbers,
                     type.may_be(kinds(Kind::decimal)) ? with_scale(operands).scale : 0};
  };
  all.add("nu.round", rounded_type, [](Budget& budget, Number number, std::int64_t places) -> Value {
    if (number.kind == Kind::real) return Value::of(round_real(number.real, checked_places(places)));
    if (number.kind == Kind::integer && places >= 0) return number;
    const Value rounded = to_decimal(number).rounded(checked_places(places), Rounding::half_up).keep(budget);
    return number.kind == Kind::integer ? Value::of(to_integer(rounded)) : rounded;
  });
  all.add("nu.abs", like_first, [](Budget& budget, Number number) -> Value {
    if (number.kind == Kind::real) return Value::of(std::abs(number.real));
    const Decimal exact = to_decimal(number);
    if (exact.digits >= 0) return number;
    return number.kind == Kind::integer ? Value::of(to_integer((-exact).keep(budget)))
                                        : (-exact).keep(budget);
  });
  all.add("nu.sqrt", [](double number) { return std::sqrt(number); });
  all.add("nu.pow", [](double base, double exponent) { return std::pow(base, exponent); });
  all.add("nu.exp", [](double number) { return std::exp(number); });
  all.add("nu.log", [](double number) { return std::log(number); });
  all.add("nu.log10", [](double number) { return std::log10(number); });
}

}  // namespace edgemill::rules
