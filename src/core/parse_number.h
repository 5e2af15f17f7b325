// Exact parsing of numbers. Integers and floats are inline, since a load runs them on every cell.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>

#include "core/parse.h"
#include "edgemill/job.h"

namespace edgemill {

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
Parsed parse_with_from_chars(std::string_view text, Number& value) {
  if (take(text, "+") && text.starts_with('-')) return Parsed::malformed;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return Parsed::malformed;
  if (text.ends_with(')')) return Parsed::malformed;  // nan(1)
  return error == std::errc() ? Parsed::ok : Parsed::out_of_range;
}

// Appends the digits at `at` to `value`, which may wrap, and returns where they end.
inline const char* append_digits(const char* at, const char* end, std::uint64_t& value) {
  for (; at != end && is_digit(*at); ++at) value = value * 10 + (*at - '0');
  return at;
}

template <std::integral Integer>
Parsed parse_number(std::string_view text, Integer& value) {
  // This many digits cannot overflow.
  if (!text.empty() && text.size() <= std::numeric_limits<Integer>::digits10) {
    const char* const end = text.data() + text.size();
    std::uint64_t digits = 0;
    if (append_digits(text.data(), end, digits) == end) {
      value = static_cast<Integer>(digits);
      return Parsed::ok;
    }
  }
  return parse_with_from_chars(text, value);
}

template <std::floating_point Float>
Parsed parse_number(std::string_view text, Float& value) {
  // With so few digits, both they and the power of ten are exact, so one division rounds correctly.
  constexpr int most_digits = std::numeric_limits<Float>::digits10;
  static constexpr auto powers_of_ten = [] {
    std::array<Float, most_digits + 1> powers{1};
    for (int i = 1; i <= most_digits; ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  const bool negative = text.starts_with('-');
  const char* const begin = text.data() + (negative ? 1 : 0);
  const char* const end = text.data() + text.size();
  std::uint64_t digits = 0;
  const char* const point = append_digits(begin, end, digits);
  const char* const fraction = point != end && *point == '.' ? point + 1 : point;
  const auto count = (point - begin) + (end - fraction);
  if (count == 0 || count > most_digits || append_digits(fraction, end, digits) != end) {
    return parse_with_from_chars(text, value);
  }
  const Float magnitude =
      static_cast<Float>(static_cast<std::int64_t>(digits)) / powers_of_ten[end - fraction];
  value = negative ? -magnitude : magnitude;
  return Parsed::ok;
}

}  // namespace edgemill
