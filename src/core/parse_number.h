// Exact parsing of numbers. Integers and floats are inline, since a load runs them on every cell.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include <arrow/type_fwd.h>

#include "core/digit_words.h"
#include "core/parse.h"
#include "edgemill/job.h"

namespace edgemill {

inline constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

struct NumberMarks {
  char decimal = '.';
  std::string_view thousands;
};

// The simplest come first.
inline constexpr std::array<NumberMarks, 7> usual_number_marks = {
    {{'.', ""}, {',', ""}, {'.', ","}, {',', "."}, {'.', " "}, {',', " "}, {'.', "'"}}};

// The marks refer to the spelling.
inline NumberMarks marks_of(const Spelling& spelling) {
  return {spelling.decimal_mark == "," ? ',' : '.', spelling.thousands_mark};
}

// Rewrites a number as the parsers below read it: with a decimal point, no grouping and an ASCII minus.
// False if a mark is out of place.
bool to_plain_number(std::string_view text, const NumberMarks& marks, std::string& plain);

Parsed parse_decimal(std::string_view text, int precision, int scale, arrow::Decimal128& value);

// Any number that std::from_chars reads in full, which may also have a plus sign.
template <class Number>
[[gnu::noinline]] Parsed parse_with_from_chars(std::string_view text, Number& value) {
  if (take(text, "+") && text.starts_with('-')) return Parsed::malformed;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return Parsed::malformed;
  if (text.ends_with(')')) return Parsed::malformed;  // nan(1)
  return error == std::errc() ? Parsed::ok : Parsed::out_of_range;
}

// False unless the text is one to nineteen digits, which cannot overflow.
inline bool read_digits(std::string_view text, std::uint64_t& value) {
  if (text.empty() || text.size() > std::numeric_limits<std::uint64_t>::digits10) return false;
  const std::size_t first = (text.size() - 1) % 8 + 1;
  std::uint64_t values = digit_values(text.size() >= 8 ? load_word(text, 0) : load_short_word(text), first);
  std::uint64_t wrong = non_digits(values);
  value = eight_digit_number(values);
  for (std::size_t i = first; i < text.size(); i += 8) {
    values = digit_values(load_word(text, i), 8);
    wrong |= non_digits(values);
    value = value * 100'000'000 + eight_digit_number(values);
  }
  return wrong == 0;
}

// A number such as 12.50 as its digits, 1250, and how many of them are decimals. False for any other text,
// and for more than nineteen characters.
inline bool read_fixed_point(std::string_view text, std::uint64_t& digits, std::size_t& decimals) {
  if (text.size() > 8 || text.empty()) [[unlikely]] {
    const std::size_t point = std::min(text.find('.'), text.size());
    if (text.size() > std::numeric_limits<std::uint64_t>::digits10 ||
        !read_digits(text.substr(0, point), digits))
      return false;
    decimals = point == text.size() ? 0 : text.size() - point - 1;
    std::uint64_t fraction = 0;
    if (decimals > 0 && !read_digits(text.substr(point + 1), fraction)) return false;
    digits = digits * powers_of_ten[decimals] + fraction;
    return true;
  }
  std::uint64_t values = digit_values(load_short_word(text), text.size());
  decimals = 0;
  if (const std::uint64_t wrong = non_digits(values); wrong != 0) [[likely]] {
    const auto shift = static_cast<unsigned>(std::countr_zero(wrong) - 7);
    if ((values >> shift & 0xFF) != ('.' ^ '0') || text.size() == 1) [[unlikely]]
      return false;
    // The digits before the point move up over it.
    const std::uint64_t before = (std::uint64_t{1} << shift) - 1;
    values = (values & before) << 8 | (values & ~before << 8);
    decimals = 7 - shift / 8;
  }
  digits = eight_digit_number(values);
  return non_digits(values) == 0;
}

template <std::signed_integral Integer>
Parsed parse_number(std::string_view text, Integer& value) {
  const bool negative = text.starts_with('-');
  std::uint64_t digits = 0;
  if (!read_digits(text.substr(negative ? 1 : 0), digits) ||
      std::cmp_greater(digits, std::numeric_limits<Integer>::max())) [[unlikely]] {
    return parse_with_from_chars(text, value);
  }
  value = static_cast<Integer>(negative ? 0 - digits : digits);
  return Parsed::ok;
}

template <std::floating_point Float>
Parsed parse_number(std::string_view text, Float& value) {
  // Below this, both the digits and the power of ten are exact, so one division rounds correctly.
  constexpr std::uint64_t exact_limit = std::uint64_t{1} << std::numeric_limits<Float>::digits;
  const bool negative = text.starts_with('-');
  std::uint64_t digits = 0;
  std::size_t decimals = 0;
  if (!read_fixed_point(text.substr(negative ? 1 : 0), digits, decimals) ||
      (digits | powers_of_ten[decimals]) >= exact_limit) [[unlikely]] {
    return parse_with_from_chars(text, value);
  }
  const auto exact = [](std::uint64_t integer) {
    return static_cast<Float>(static_cast<std::int64_t>(integer));
  };
  const Float magnitude = exact(digits) / exact(powers_of_ten[decimals]);
  value = negative ? -magnitude : magnitude;
  return Parsed::ok;
}

}  // namespace edgemill
