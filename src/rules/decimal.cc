#include "rules/decimal.h"

#include <charconv>
#include <cmath>
#include <cstring>

#include <arrow/util/decimal.h>
#include <fmt/format.h>

#include "core/json_text.h"
#include "core/parse_number.h"

namespace edgemill::rules {
namespace {

constexpr int most_digits = 38;
constexpr int most_places = 400;  // enough for any double

constexpr auto tens = [] {
  std::array<Int128, most_digits + 1> powers{1};
  for (int i = 1; i <= most_digits; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

[[noreturn]] void decimal_overflow() {
  throw RowError{"a decimal result needs more than 38 digits",
                 "round its parts with nu.round(x, PLACES), or compute with nu.toDouble(x)"};
}

Int128 magnitude(Int128 number) { return number < 0 ? -number : number; }

Decimal checked(Int128 digits, int scale) {
  if (digits >= tens[most_digits] || digits <= -tens[most_digits] || scale > most_places) decimal_overflow();
  return {digits, scale};
}

std::optional<Int128> shifted(Int128 digits, int places) {
  if (digits == 0 || places == 0) return digits;
  if (places > most_digits || magnitude(digits) >= tens[most_digits - places]) return std::nullopt;
  return digits * tens[places];
}

Int128 at_scale(const Decimal& number, int scale) {
  const auto digits = shifted(number.digits, scale - number.scale);
  if (!digits) decimal_overflow();
  return *digits;
}

arrow::Decimal256 to_256_bits(Int128 number) {
  return {arrow::BasicDecimal256(
      arrow::BasicDecimal128(static_cast<std::int64_t>(number >> 64), static_cast<std::uint64_t>(number)))};
}

Int128 narrow(const arrow::BasicDecimal256& number) {
  const auto words = number.little_endian_array();
  return static_cast<Int128>(words[1]) << 64 | words[0];
}

int count_digits(Int128 number) { return std::ranges::upper_bound(tens, magnitude(number)) - tens.begin(); }

// `against_half` is the sign of the part that is cut off, less one half.
bool rounds_away(Rounding rounding, bool is_negative, bool is_odd, int against_half) {
  switch (rounding) {
    case Rounding::half_up: return against_half >= 0;
    case Rounding::half_even: return against_half > 0 || (against_half == 0 && is_odd);
    case Rounding::floor: return is_negative;
    case Rounding::ceiling: return !is_negative;
    default: return false;
  }
}

int order_of_digits(Int128 left, Int128 right) { return (left > right ? 1 : 0) - (left < right ? 1 : 0); }

}  // namespace

Decimal Decimal::of(const Value& decimal) {
  Decimal number{0, decimal.scale};
  std::memcpy(&number.digits, decimal.bytes, sizeof(Int128));
  return number;
}

Decimal Decimal::of(double number) {
  if (std::isnan(number)) return {};
  const auto parsed = parse(fmt::format("{}", number));
  if (!parsed) decimal_overflow();
  return parsed->scale == 0 && std::abs(number) < 1e7 ? parsed->rounded(1, Rounding::down) : *parsed;
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const bool is_negative = take(text, "-");
  if (!is_negative) take(text, "+");
  std::int32_t exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    if (parse_number(text.substr(mark + 1), exponent) != Parsed::ok) return std::nullopt;
    if (exponent > most_places || exponent < -most_places) return std::nullopt;
    text = text.substr(0, mark);
  }
  const std::size_t point = text.find('.');
  if (text.empty() || text == "." || text.size() > most_places) return std::nullopt;
  Decimal number{
      0, (point == std::string_view::npos ? 0 : static_cast<int>(text.size() - point - 1)) - exponent};
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == point) continue;
    if (!is_digit(text[i]) || number.digits >= tens[most_digits - 1]) return std::nullopt;
    number.digits = number.digits * 10 + (text[i] - '0');
  }
  const auto digits = shifted(number.digits, std::max(-number.scale, 0));
  if (!digits) return std::nullopt;
  return Decimal{is_negative ? -*digits : *digits, std::max(number.scale, 0)};
}

Value Decimal::keep(Budget& budget) const {
  Int128& room = budget.allocate<Int128>(1)[0] = digits;
  return {
      Kind::decimal, static_cast<std::int16_t>(scale), 0, {.bytes = reinterpret_cast<const char*>(&room)}};
}

void Decimal::append_to(std::string& out) const {
  const std::size_t start = out.size();
  fmt::format_to(std::back_inserter(out), "{}", digits);
  if (scale > 0) place_decimal_point(out, start, scale);
}

double Decimal::to_double() const {
  if (magnitude(digits) < Int128{1} << 53 && scale <= 18)
    return static_cast<double>(digits) / static_cast<double>(tens[scale]);
  const std::string text = fmt::format("{}e-{}", digits, scale);
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

Decimal Decimal::rounded(int places, Rounding rounding) const {
  if (places >= scale) return checked(at_scale(*this, places), places);
  const int cut = scale - places;
  Int128 kept = cut > most_digits ? 0 : digits / tens[cut];
  const Int128 rest = magnitude(cut > most_digits ? digits : digits - kept * tens[cut]);
  const int against_half = cut > most_digits ? -1 : order_of_digits(rest, tens[cut] / 2);
  if (rest != 0 && rounds_away(rounding, digits < 0, kept % 2 != 0, against_half))
    kept += digits < 0 ? -1 : 1;
  return places >= 0 ? Decimal{kept, places} : Decimal{at_scale({kept, places}, 0), 0};
}

Decimal Decimal::trimmed(int least_scale) const {
  Decimal number = *this;
  for (int cut = std::min(scale - least_scale, most_digits); cut > 0;) {
    const Int128 kept = number.digits / tens[cut];
    if (kept * tens[cut] != number.digits) {
      cut /= 2;
      continue;
    }
    number = {kept, number.scale - cut};
    cut = std::min(cut, number.scale - least_scale);
  }
  return number;
}

Decimal Decimal::operator+(const Decimal& other) const {
  const int places = std::max(scale, other.scale);
  Int128 sum = 0;
  if (__builtin_add_overflow(at_scale(*this, places), at_scale(other, places), &sum)) decimal_overflow();
  return checked(sum, places);
}

Decimal Decimal::operator*(const Decimal& other) const {
  const int places = scale + other.scale;
  const int excess = count_digits(digits) + count_digits(other.digits) - most_digits;
  if (excess <= 0) return checked(digits * other.digits, places);
  // A product with a quotient is often this long. Only places are given up, never whole digits.
  if (excess > places) decimal_overflow();
  return checked(narrow((to_256_bits(digits) * to_256_bits(other.digits)).ReduceScaleBy(excess)),
                 places - excess);
}

Decimal Decimal::operator/(const Decimal& other) const {
  constexpr int precision = 34;
  if (other.digits == 0) throw RowError{"division by zero"};
  const int usual_scale = std::max(scale - other.scale, 0);
  if (digits == 0) return {0, usual_scale};
  // A digit or two more than are kept. A remainder nudges the last of them off an exact half.
  const int shift = std::max(precision + 1 + count_digits(other.digits) - count_digits(digits), 0);
  const auto [quotient, rest] =
      *arrow::Decimal256(to_256_bits(digits).IncreaseScaleBy(shift)).Divide(to_256_bits(other.digits));
  Decimal result{narrow(quotient), scale - other.scale + shift};
  if (rest != 0 && result.digits % 5 == 0) result.digits += result.digits < 0 ? -1 : 1;
  result = result.rounded(result.scale - (count_digits(result.digits) - precision), Rounding::half_even);
  return checked(result.digits, result.scale).trimmed(rest == 0 ? usual_scale : result.scale);
}

Decimal Decimal::operator%(const Decimal& other) const {
  if (other.digits == 0) throw RowError{"division by zero"};
  const int places = std::max(scale, other.scale);
  return {at_scale(*this, places) % at_scale(other, places), places};
}

int Decimal::compare(const Decimal& other) const {
  const int places = std::max(scale, other.scale);
  const auto left = shifted(digits, places - scale);
  const auto right = shifted(other.digits, places - other.scale);
  return !left    ? order_of_digits(digits, 0)
         : !right ? order_of_digits(0, other.digits)
                  : order_of_digits(*left, *right);
}

}  // namespace edgemill::rules
