#include "core/parse_number.h"

#include <algorithm>

#include <arrow/util/decimal.h>

namespace edgemill {
namespace {

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_thousands_mark(std::string_view& text, std::string_view mark) {
  if (mark.empty()) return false;
  // Spreadsheets write these look-alikes where a person would type the ASCII mark.
  if (mark == " " && (take(text, "\u00A0") || take(text, "\u202F"))) return true;
  if (mark == "'" && take(text, "\u2019")) return true;
  return take(text, mark);
}

}  // namespace

bool to_plain_number(std::string_view text, const NumberMarks& marks, std::string& plain) {
  plain.clear();
  if (take(text, "-") || take(text, "\u2212")) {
    plain += '-';
  } else if (take(text, "+")) {
    plain += '+';
  }
  const std::string_view first = take_digits(text);
  plain += first;
  // Groups have three digits, or in the Indian style two before the last.
  std::size_t group_size = 3;
  while (take_thousands_mark(text, marks.thousands)) {
    const std::string_view group = take_digits(text);
    group_size = group.size();
    if (first.empty() || first.size() > 3 || first[0] == '0' || group_size < 2 || group_size > 3)
      return false;
    plain += group;
  }
  if (group_size != 3) return false;
  if (take(text, {&marks.decimal, 1})) plain += '.';
  plain += text;
  return text.find_first_of(".,") == std::string_view::npos;
}

Parsed parse_decimal(std::string_view text, int precision, int scale, arrow::Decimal128& value) {
  const bool negative = take(text, "-");
  if (!negative) take(text, "+");
  // The usual amount fits 64 bits once it is scaled.
  std::uint64_t written = 0;
  std::size_t decimals = 0;
  if (text.size() + scale < std::numeric_limits<std::int64_t>::digits10 &&
      read_fixed_point(text, written, decimals) && std::cmp_less_equal(decimals, scale)) {
    const std::uint64_t scaled = written * powers_of_ten[scale - decimals];
    value = static_cast<std::int64_t>(negative ? 0 - scaled : scaled);
    return precision >= std::ssize(powers_of_ten) || scaled < powers_of_ten[precision] ? Parsed::ok
                                                                                       : Parsed::out_of_range;
  }

  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, ".") ? take_digits(text) : "";
  if (whole.empty() && fraction.empty()) return Parsed::malformed;
  std::int32_t exponent = 0;
  if (take(text, "e") || take(text, "E")) {
    if (const Parsed parsed = parse_number(text, exponent); parsed != Parsed::ok) return parsed;
  } else if (!text.empty()) {
    return Parsed::malformed;
  }

  // The power of ten that the next digit has in the scaled integer.
  std::int64_t place = std::ssize(whole) - 1 + exponent + scale;
  value = 0;
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      if (digit != '0') {
        if (place >= precision) return Parsed::out_of_range;
        if (place < 0) return Parsed::too_precise;
        value += arrow::Decimal128::GetScaleMultiplier(static_cast<int>(place)) * (digit - '0');
      }
      --place;
    }
  }
  if (negative) value.Negate();
  return Parsed::ok;
}

}  // namespace edgemill
