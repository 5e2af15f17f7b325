// Arithmetic, comparison and bits. The operators that may leave an operand out are the compiler's.
#include <fmt/format.h>

#include "rules/define.h"
#include "rules/text.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

constexpr Kinds strings = kinds(Kind::text);
constexpr Kinds countable = numbers | strings | kinds(Kind::boolean);

[[noreturn]] void overflow() {
  throw RowError{"an integer result is past the range of int64",
                 "compute with nu.toDecimal(x) or nu.toDouble(x)"};
}

template <char Sign>
std::int64_t on_integers(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if constexpr (Sign == '/' || Sign == '%') {
    if (right == 0) throw RowError{"division by zero"};
    if (right == -1) return Sign == '/' ? on_integers<'-'>(0, left) : 0;
    result = Sign == '/' ? left / right : left % right;
  } else if (Sign == '+'   ? __builtin_add_overflow(left, right, &result)
             : Sign == '-' ? __builtin_sub_overflow(left, right, &result)
                           : __builtin_mul_overflow(left, right, &result)) {
    overflow();
  }
  return result;
}

template <char Sign>
double on_reals(double left, double right) {
  if ((Sign == '/' || Sign == '%') && right == 0) throw RowError{"division by zero"};
  switch (Sign) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '/': return left / right;
    default: return std::fmod(left, right);
  }
}

Decimal on_decimals(char sign, const Decimal& left, const Decimal& right) {
  switch (sign) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '/': return left / right;
    default: return left % right;
  }
}

Text concatenate(Budget& budget, const Value& left, const Value& right) {
  const Text first = to_text(left, budget);
  const Text second = to_text(right, budget);
  const auto room = budget.allocate<char>(first.size() + second.size());
  std::ranges::copy(second, std::ranges::copy(first, room.begin()).out);
  return {room.data(), room.size()};
}

bool is_plain_number(const Value& value) { return value.kind == Kind::integer || value.kind == Kind::real; }
double as_real(const Value& number) {
  return number.kind == Kind::real ? number.real : static_cast<double>(number.integer);
}

template <char Sign>
[[gnu::noinline]] Value compute_slowly(Budget& budget, const Value& left, const Value& right) {
  if (Sign == '+' && (left.kind == Kind::text || right.kind == Kind::text))
    return Value::of(concatenate(budget, left, right));
  if (left.kind == Kind::decimal || right.kind == Kind::decimal)
    return on_decimals(Sign, to_decimal(left), to_decimal(right)).keep(budget);
  const Value first = to_number(left);
  const Value second = to_number(right);
  if (first.kind == Kind::real || second.kind == Kind::real)
    return Value::of(on_reals<Sign>(to_real(left), to_real(right)));
  return Value::of(on_integers<Sign>(first.integer, second.integer));
}

void require_number(const ValueType& type) {
  if (type.kinds != 0 && type.is_only(times))
    throw RowError{"arithmetic does not work on times",
                   "use du.addDays(time, N) or du.daysBetween(from, to)"};
  if (type.kinds != 0 && (!type.may_be(countable) || (type.is_only(strings) && type.is_words))) {
    throw RowError{"arithmetic needs numbers, not " + describe(type.kinds),
                   type.is_words ? "read a number from it with nu.toLong(text) or nu.toDouble(text)" : ""};
  }
}

int scale_as_decimal(const Operand& operand) {
  if (!operand.type.may_be(strings | kinds(Kind::real))) return operand.type.scale;
  return operand.constant ? to_decimal(*operand.constant).scale : ValueType::any_scale;
}

ValueType arithmetic_type(char sign, Operands operands) {
  ValueType left = operands[0].type;
  ValueType right = operands[1].type;
  ValueType result;
  if (sign == '+' && (left.may_be(strings) || right.may_be(strings))) {
    result.kinds = strings;
    left.kinds &= ~strings;
    right.kinds &= ~strings;
    if (!left.may_be(countable) || !right.may_be(countable)) return result;
  }
  require_number(left);
  require_number(right);
  if (left.kinds == 0 || right.kinds == 0) return result;
  const auto both_may_be = [&](Kinds some) { return left.may_be(some) && right.may_be(some); };
  const Kinds either = left.kinds | right.kinds;
  if (both_may_be(countable & ~kinds(Kind::real, Kind::decimal))) result.kinds |= kinds(Kind::integer);
  if (both_may_be(countable & ~kinds(Kind::decimal)))
    result.kinds |= (either & (strings | kinds(Kind::real))) != 0 ? kinds(Kind::real) : 0;
  if ((either & kinds(Kind::decimal)) == 0) return result;
  result.kinds |= kinds(Kind::decimal);
  const int first = scale_as_decimal(operands[0]);
  const int second = scale_as_decimal(operands[1]);
  result.scale = sign == '*' ? first + second : std::max(first, second);
  if (sign == '/' || std::min(first, second) < 0 || result.scale > 38) result.scale = ValueType::any_scale;
  return result;
}

template <char Sign>
void define_arithmetic(Definitions& all) {
  all.add(
      {Sign}, [](Operands operands) { return arithmetic_type(Sign, operands); },
      [](Budget& budget, Any left, Any right) {
        if (!is_plain_number(left) || !is_plain_number(right))
          return compute_slowly<Sign>(budget, left, right);
        if (left.kind == Kind::real || right.kind == Kind::real)
          return Value::of(on_reals<Sign>(as_real(left), as_real(right)));
        return Value::of(on_integers<Sign>(left.integer, right.integer));
      });
}

// What is wrong for every row is a mistake.
void require_comparable(Operands operands, bool is_equality) {
  for (const int side : {0, 1}) {
    const Operand& one = operands[side];
    const ValueType& other = operands[1 - side].type;
    if (one.type.kinds == 0 || other.kinds == 0) return;
    if (one.constant && one.constant->kind == Kind::text && other.is_only(times)) to_time(*one.constant);
    const Kinds partners = (one.type.may_be(numbers | kinds(Kind::boolean)) ? countable : 0) |
                           (one.type.may_be(times) ? times | strings : 0) |
                           (one.type.may_be(strings) ? countable | times : 0) |
                           (one.type.kinds & (kinds(Kind::blob) | (is_equality ? collections : 0)));
    const bool are_words = one.type.is_only(strings) && one.type.is_words && other.is_only(numbers);
    if (other.may_be(partners) && (is_equality || !are_words)) continue;
    if (is_equality && (one.type.may_be(kinds(Kind::boolean)) || other.may_be(kinds(Kind::boolean))))
      continue;
    throw RowError{fmt::format("{} cannot be compared with {}", describe(operands[0].type.kinds),
                               describe(operands[1].type.kinds))};
  }
}

ValueType ordering_type(Operands operands) {
  require_comparable(operands, false);
  return {kinds(Kind::boolean)};
}

ValueType equality_type(Operands operands) {
  require_comparable(operands, true);
  return {kinds(Kind::boolean)};
}

template <class Holds>
[[gnu::always_inline]] inline bool is_in_order(const Value& left, const Value& right) {
  if (left.kind == right.kind && (left.kind == Kind::integer || left.is_time()))
    return Holds()(left.integer, right.integer);
  if (is_plain_number(left) && is_plain_number(right) && !std::isunordered(as_real(left), as_real(right)))
    return Holds()(as_real(left), as_real(right));
  return Holds()(compare(left, right), 0);
}

inline bool are_equal(Budget& budget, const Value& left, const Value& right) {
  if (left.kind == right.kind && left.kind == Kind::text)
    return left.size == right.size && starts_with(left.text(), right.text());
  if (left.kind == right.kind && left.kind == Kind::integer) return left.integer == right.integer;
  return equals(left, right, budget);
}

void define_comparisons(Definitions& all) {
  all.add("<", ordering_type, [](Any left, Any right) { return is_in_order<std::less<>>(left, right); });
  all.add("<=", ordering_type,
          [](Any left, Any right) { return is_in_order<std::less_equal<>>(left, right); });
  all.add(">", ordering_type, [](Any left, Any right) { return is_in_order<std::greater<>>(left, right); });
  all.add(">=", ordering_type,
          [](Any left, Any right) { return is_in_order<std::greater_equal<>>(left, right); });
  all.add("==", equality_type,
          [](Budget& budget, Nullable left, Nullable right) { return are_equal(budget, left, right); });
  all.add("!=", equality_type,
          [](Budget& budget, Nullable left, Nullable right) { return !are_equal(budget, left, right); });
  all.add("===", [](Budget& budget, Nullable left, Nullable right) { return is_same(left, right, budget); });
  all.add("!==", [](Budget& budget, Nullable left, Nullable right) { return !is_same(left, right, budget); });
  all.add("=^",
          [](Budget& budget, Text text, Any start) { return starts_with(text, to_text(start, budget)); });
  all.add("=$", [](Budget& budget, Text text, Any end) { return text.ends_with(to_text(end, budget)); });
  all.add("!", [](Nullable value) { return !is_true(value); });

  const auto extreme_type = [](Operands operands) {
    require_comparable(operands, false);
    return unite(operands[0].type, operands[1].type);
  };
  all.add("max", extreme_type, [](Nullable one, Nullable other) {
    return one.is_null() || (!other.is_null() && is_in_order<std::less<>>(one, other)) ? other : one;
  });
  all.add("min", extreme_type, [](Nullable one, Nullable other) {
    return one.is_null() || (!other.is_null() && is_in_order<std::greater<>>(one, other)) ? other : one;
  });
}

void define_bits(Definitions& all) {
  using Bits = Of<countable>;
  all.add("&", [](Bits left, Bits right) { return to_integer(left) & to_integer(right); });
  all.add("|", [](Bits left, Bits right) { return to_integer(left) | to_integer(right); });
  all.add("^", [](Bits left, Bits right) { return to_integer(left) ^ to_integer(right); });
  all.add("~", [](Bits value) { return ~to_integer(value); });
  all.add("<<", [](Bits left, Bits right) { return to_integer(left) << (to_integer(right) & 63); });
  all.add(">>", [](Bits left, Bits right) { return to_integer(left) >> (to_integer(right) & 63); });
  all.add(">>>", [](Bits left, Bits right) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(to_integer(left)) >>
                                     (to_integer(right) & 63));
  });
}

}  // namespace

void define_operators(Definitions& all) {
  define_arithmetic<'+'>(all);
  define_arithmetic<'-'>(all);
  define_arithmetic<'*'>(all);
  define_arithmetic<'/'>(all);
  define_arithmetic<'%'>(all);
  all.add("+", like_first, [](Number number) { return number; });
  all.add("-", like_first, [](Budget& budget, Number number) {
    if (number.kind == Kind::decimal) return (-Decimal::of(number)).keep(budget);
    return number.kind == Kind::real ? Value::of(-number.real)
                                     : Value::of(on_integers<'-'>(0, number.integer));
  });
  all.add("`",
          [](Budget& budget, Nullable left, Nullable right) { return concatenate(budget, left, right); });
  define_comparisons(all);
  define_bits(all);
}

}  // namespace edgemill::rules
