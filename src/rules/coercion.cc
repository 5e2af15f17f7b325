#include "rules/coercion.h"

#include <fmt/format.h>

#include "core/parse_number.h"
#include "core/parse_time.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

[[noreturn]] void refuse(const Value& value, const char* wanted) {
  throw RowError{fmt::format("{} is not {}", show(value), wanted)};
}

std::optional<Value> parse_plain_number(std::string_view text) {
  std::int64_t whole = 0;
  double real = 0;
  if (text.empty() || parse_number(text, whole) == Parsed::ok) return Value::of(whole);
  const bool has_only_digits = text.find_first_not_of("0123456789+-.eE") == std::string_view::npos;
  if (has_only_digits && text.find_first_of(".eE") != std::string_view::npos &&
      parse_number(text, real) == Parsed::ok)
    return Value::of(real);
  return std::nullopt;
}

std::optional<Value> parse_time(std::string_view text) {
  static const TimeParser iso{Spelling()};
  ZonePeriod period;
  std::int64_t microseconds = 0;
  if (iso.timestamp(text, period, microseconds) != Parsed::ok) return std::nullopt;
  return Value::of(Kind::timestamp, microseconds);
}

template <class T>
int order(const T& left, const T& right) {
  return (left > right ? 1 : 0) - (left < right ? 1 : 0);
}

// Text as the kind that it is compared with. It throws nothing, since `==` often meets words.
std::optional<Value> read_like(const Value& text, const Value& other) {
  if (other.is_time()) return parse_time(text.text());
  if (other.kind == Kind::real && text.size == 0) return Value::of(std::nan(""));
  if (other.kind == Kind::decimal)
    return text.size == 0 || Decimal::parse(text.text()) ? std::optional(text) : std::nullopt;
  if (text.size > 0 && trim_blanks(text.text()).empty()) return std::nullopt;
  const auto number = parse_plain_number(trim_blanks(text.text()));
  const bool has_fraction = number && number->kind == Kind::real && number->real != std::floor(number->real);
  return other.kind == Kind::integer && has_fraction ? std::nullopt : number;
}

bool is_number(const Value& value) { return value.kind >= Kind::integer && value.kind <= Kind::decimal; }

std::optional<int> try_compare(Value left, Value right) {
  for (const auto& [one, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    if (one->kind != Kind::text || !(is_number(*other) || other->is_time())) continue;
    const auto read = read_like(*one, *other);
    if (!read) return std::nullopt;
    *one = *read;
  }
  if (left.is_time() && right.is_time()) return order(microseconds_of(left), microseconds_of(right));
  if (std::max(left.kind, right.kind) <= Kind::integer) return order(left.integer, right.integer);
  if (left.kind == right.kind && (left.kind == Kind::text || left.kind == Kind::blob))
    return left.text().compare(right.text());
  if (std::max(left.kind, right.kind) > Kind::text) return std::nullopt;
  if (left.kind == Kind::decimal || right.kind == Kind::decimal)
    return to_decimal(left).compare(to_decimal(right));
  if (std::max(left.kind, right.kind) == Kind::text) return std::nullopt;
  const double first = to_real(left);
  const double second = to_real(right);
  if (std::isnan(first) || std::isnan(second)) return order(!std::isnan(first), !std::isnan(second));
  return order(first, second);
}

}  // namespace

bool is_true_slowly(const Value& value) {
  switch (value.kind) {
    case Kind::real: return value.real != 0 && !std::isnan(value.real);
    case Kind::decimal: return Decimal::of(value).digits != 0;
    case Kind::text: return value.size > 0 && value.text() != "false";
    default: return true;
  }
}

Value to_number(const Value& value) {
  if (is_number(value)) return value;
  if (value.kind == Kind::boolean) return Value::of(value.integer);
  if (const auto number = value.kind == Kind::text ? parse_plain_number(value.text()) : std::nullopt)
    return *number;
  refuse(value, "a number");
}

std::int64_t to_integer(const Value& value) {
  const Value number = to_number(value);
  if (number.kind == Kind::integer) return number.integer;
  if (number.kind == Kind::real && std::abs(number.real) < 0x1p63) {
    if (value.kind == Kind::text && number.real != std::floor(number.real)) refuse(value, "an integer");
    return static_cast<std::int64_t>(number.real);
  }
  const Int128 whole = to_decimal(number).rounded(0, Rounding::down).digits;
  if (whole < INT64_MIN || whole > INT64_MAX) refuse(value, "within the range of int64");
  return static_cast<std::int64_t>(whole);
}

double to_real(const Value& value) {
  if (value.kind == Kind::text && value.size == 0) return std::nan("");
  const Value number = to_number(value);
  if (number.kind == Kind::decimal) return Decimal::of(number).to_double();
  return number.kind == Kind::real ? number.real : static_cast<double>(number.integer);
}

Decimal to_decimal(const Value& value) {
  if (value.kind == Kind::decimal) return Decimal::of(value);
  if (const auto parsed = value.kind == Kind::text ? Decimal::parse(value.text()) : std::nullopt)
    return *parsed;
  const Value number = to_number(value);
  return number.kind == Kind::real ? Decimal::of(number.real) : Decimal{number.integer};
}

Value to_time(const Value& value) {
  if (value.is_time()) return value;
  if (const auto time = value.kind == Kind::text ? parse_time(trim_blanks(value.text())) : std::nullopt)
    return *time;
  throw RowError{show(value) + " is not a date or a timestamp", "read it with du.parse(text, PATTERN)"};
}

int compare(const Value& left, const Value& right) {
  if (const auto result = try_compare(left, right)) return *result;
  throw RowError{fmt::format("{} cannot be compared with {}", show(left), show(right))};
}

bool equals(const Value& left, const Value& right, Budget& budget) {
  if (left.is_null() || right.is_null()) return left.kind == right.kind;
  if (left.kind == Kind::boolean || right.kind == Kind::boolean) return is_true(left) == is_true(right);
  return left.is_collection() ? is_same(left, right, budget) : try_compare(left, right) == 0;
}

bool is_same(const Value& left, const Value& right, Budget& budget) {
  if (left.kind != right.kind || left.size != right.size) return false;
  budget.spend(left.is_collection() ? left.size : left.size / 64);
  if (left.kind == Kind::text) return left.text() == right.text();
  if (!left.is_collection()) return left.is_null() || try_compare(left, right) == 0;
  for (std::size_t i = 0; i < left.size; i += left.kind == Kind::map ? 2 : 1) {
    const Value& item = left.items()[i];
    if (left.kind == Kind::map) {
      const Value* entry = find_entry(right, item, budget);
      if (entry == nullptr || !is_same(left.items()[i + 1], *entry, budget)) return false;
    } else if (!(left.kind == Kind::set ? has_member(right, item, budget)
                                        : is_same(item, right.items()[i], budget))) {
      return false;
    }
  }
  return true;
}

const Value* find_entry(const Value& map, const Value& key, Budget& budget) {
  budget.spend(map.size / 16);
  for (std::size_t i = 0; i < map.size; i += 2) {
    if (is_same(map.items()[i], key, budget)) return &map.items()[i + 1];
  }
  return nullptr;
}

bool has_member(const Value& collection, const Value& member, Budget& budget) {
  if (collection.kind == Kind::map) return find_entry(collection, member, budget) != nullptr;
  budget.spend(collection.size / 8);
  return std::ranges::any_of(collection.items(),
                             [&](const Value& item) { return is_same(item, member, budget); });
}

}  // namespace edgemill::rules
