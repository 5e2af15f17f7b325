#include "core/time_format.h"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>

#include "core/parse_number.h"

namespace edgemill {
namespace {

constexpr std::string_view known_codes = "YymdjbaHIMSfNpzsQ%";
constexpr std::string_view numeric_codes = "YymdjHIMSfN";
constexpr std::string_view date_codes = "Yymdjb";

constexpr std::array<std::string_view, 12> months = {"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekdays = {"monday", "tuesday",  "wednesday", "thursday",
                                                      "friday", "saturday", "sunday"};

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

std::string expand(char code) {
  switch (code) {
    case 'F': return "%Y-%m-%d";
    case 'D': return "%m/%d/%y";
    case 'T': return "%H:%M:%S";
    case 'R': return "%H:%M";
    case 'e': return "%d";
    case 'B':
    case 'h': return "%b";
    case 'A': return "%a";
    case 'Z': return "%z";
    default: return {'%', code};
  }
}

// Takes fields from the front of a text. Each step returns whether the text fits.
class FieldReader {
 public:
  explicit FieldReader(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  TimeFields& fields() { return fields_; }

  bool literal(char c) { return c == ' ' ? spaces() : take(rest_, {&c, 1}); }

  // A `packed` number touches another, so only its full width tells where it ends.
  bool code(char letter, bool packed, bool has_short_clock = false) {
    const int least = packed ? 2 : 1;
    int unused = 0;
    switch (letter) {
      case 'Y': return number(4, 4, fields_.year);
      case 'y': return short_year();
      case 'm': return number(least, 2, fields_.month);
      case 'd': return number(least, 2, fields_.day);
      case 'j': return number(packed ? 3 : 1, 3, fields_.day_of_year.emplace());
      case 'b': return name(months, fields_.month);
      case 'a': return name(weekdays, unused);
      case 'H':
      case 'I': fields_.has_time = true; return number(least, 2, fields_.hour);
      case 'M': return number(has_short_clock ? least : 2, 2, fields_.minute);
      case 'S': return number(has_short_clock ? least : 2, 2, fields_.second);
      case 'f':
      case 'N': return fraction(letter == 'N');
      case 'p': return half_day();
      case 'z': return offset();
      case 's':
      case 'Q': return epoch(letter == 's' ? 1'000'000 : 1'000);
      default: return literal(letter);
    }
  }

  void optional_fraction() {
    if (rest_.size() < 2 || (rest_[0] != '.' && rest_[0] != ',') || !is_digit(rest_[1])) return;
    rest_.remove_prefix(1);
    fraction(false);
  }

  // What follows a date: T or a space, then H:MM[:SS[.f]] [AM|PM] [offset].
  bool time_of_day() {
    if (!word("t") && !take(rest_, ", ") && !spaces()) return false;
    if (!code('H', false) || !literal(':') || !code('M', false)) return false;
    if (literal(':')) {
      if (!code('S', false)) return false;
      optional_fraction();
    }
    spaces();
    if (half_day()) spaces();
    return done() || offset();
  }

  bool offset() {
    const bool named = word("z") || word("utc") || word("gmt");
    fields_.offset_seconds = 0;
    const bool west = literal('-');
    if (!west && !literal('+')) return named;
    int hours = 0;
    int minutes = 0;
    if (!number(2, 2, hours)) return false;
    if ((literal(':') || (!done() && is_digit(rest_[0]))) && !number(2, 2, minutes)) return false;
    fields_.offset_seconds = (west ? -60 : 60) * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
  }

  // Applies AM or PM, which may have come before the hour.
  bool finish() {
    if (!afternoon_) return done();
    if (fields_.hour < 1 || fields_.hour > 12) return false;
    fields_.hour = fields_.hour % 12 + (*afternoon_ ? 12 : 0);
    return done();
  }

 private:
  bool spaces() {
    const std::size_t size = rest_.size();
    while (take(rest_, " ") || take(rest_, "\u00A0") || take(rest_, "\u202F")) {
    }
    return rest_.size() < size;
  }

  bool word(std::string_view lower) {
    const auto same = [](char written, char letter) { return (written | 0x20) == letter; };
    if (!std::ranges::equal(rest_.substr(0, lower.size()), lower, same)) return false;
    rest_.remove_prefix(lower.size());
    return true;
  }

  bool number(int least, int most, int& value) {
    int count = 0;
    for (value = 0; count < most && !done() && is_digit(rest_[0]); ++count) {
      value = value * 10 + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return count >= least;
  }

  bool short_year() {
    if (!number(2, 2, fields_.year)) return false;
    fields_.year += fields_.year >= 69 ? 1900 : 2000;
    return true;
  }

  bool name(std::span<const std::string_view> names, int& position) {
    position = 0;
    return std::ranges::any_of(names, [&](std::string_view full) {
      ++position;
      return word(full) || (full == "september" && word("sept")) || word(full.substr(0, 3));
    });
  }

  bool fraction(bool may_cut) {
    const std::size_t size = rest_.size();
    if (!number(1, 6, fields_.microsecond)) return false;
    for (std::size_t digits = size - rest_.size(); digits < 6; ++digits) fields_.microsecond *= 10;
    for (int digit = 0; number(1, 1, digit);) fields_.too_precise |= digit != 0 && !may_cut;
    return true;
  }

  bool half_day() {
    const bool afternoon = word("pm");
    if (!afternoon && !word("am")) return false;
    afternoon_ = afternoon;
    return true;
  }

  bool epoch(std::int64_t unit) {
    const bool negative = literal('-');
    const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, is_digit));
    rest_.remove_prefix(digits.size());
    std::int64_t count = 0;
    if (parse_number(digits, count) != Parsed::ok) return false;
    optional_fraction();
    // Capped far past the year 9999, so that the product cannot overflow.
    count = std::min(count, (std::int64_t{1} << 62) / unit);
    const std::int64_t part = fields_.microsecond * unit;
    fields_.too_precise |= part % 1'000'000 != 0;
    fields_.epoch_microseconds = (negative ? -1 : 1) * (count * unit + part / 1'000'000);
    fields_.has_time = true;
    return true;
  }

  std::string_view rest_;
  TimeFields fields_;
  std::optional<bool> afternoon_;
};

}  // namespace

TimeFormat::TimeFormat(std::string_view format)
    : has_short_clock_(format.find("%-M") != std::string_view::npos ||
                       format.find("%-S") != std::string_view::npos) {
  while (!format.empty()) {
    if (take(format, "%")) {
      if (!format.empty() && (is_one_of(format[0], "-:") || is_digit(format[0]))) format.remove_prefix(1);
      format_ += expand(format.empty() ? ' ' : format[0]);
    } else if (format[0] != ' ' || !format_.ends_with(' ')) {
      format_ += format[0];
    }
    format.remove_prefix(format.empty() ? 0 : 1);
  }
  for (std::size_t i = 0; i < format_.size(); ++i) {
    if (format_[i] != '%') continue;
    codes_ += format_[++i];
    if (is_one_of(format_[i], date_codes)) date_end_ = i + 1;
  }
  if (codes_.find_first_of("HI") < codes_.find_last_of(date_codes)) date_end_ = std::string::npos;
}

bool TimeFormat::has_code(std::string_view letters) const {
  return codes_.find_first_of(letters) != std::string::npos;
}

std::string TimeFormat::mistake() const {
  for (const char code : codes_) {
    if (!is_one_of(code, known_codes)) return fmt::format("has the unknown code %{}", code);
    if (code != '%' && std::ranges::count(codes_, code) > 1) return fmt::format("has %{} twice", code);
  }
  if (has_code("sQ")) return codes_.size() == 1 ? "" : "mixes a count since 1970 with other codes";
  if (!has_code("Yy")) return "has no year (%Y)";
  if (!has_code("mbj")) return "has no month (%m or %b)";
  if (!has_code("dj")) return "has no day (%d)";
  if (has_code("I") && !has_code("p")) return "has a 12-hour clock (%I) but no AM or PM (%p)";
  if (has_code("MSp") && !has_code("HI")) return "has a time of day but no hour (%H)";
  return "";
}

std::optional<TimeFields> TimeFormat::read(std::string_view text) const {
  const auto is_number_at = [&](std::size_t i) {
    return i + 1 < format_.size() && format_[i] == '%' && is_one_of(format_[i + 1], numeric_codes);
  };
  FieldReader reader(text);
  for (std::size_t i = 0; i < format_.size(); ++i) {
    if (i == date_end_ && reader.done()) break;
    if (format_[i] != '%') {
      if (!reader.literal(format_[i])) return std::nullopt;
      continue;
    }
    const bool packed = is_number_at(i + 2) || (i >= 2 && is_number_at(i - 2));
    const char code = format_[++i];
    if (!reader.code(code, packed, has_short_clock_)) return std::nullopt;
    if (code == 'S' && !has_code("fN")) reader.optional_fraction();
  }
  if (!reader.done() && !reader.fields().has_time && !reader.time_of_day()) return std::nullopt;
  if (!reader.finish()) return std::nullopt;
  return reader.fields();
}

std::optional<TimeFields> read_time_ending(std::string_view text) {
  FieldReader reader(text);
  reader.optional_fraction();
  if (!reader.done() && !(reader.offset() && reader.done())) return std::nullopt;
  return reader.fields();
}

std::optional<int> read_utc_offset(std::string_view text) {
  FieldReader reader(text);
  return reader.offset() && reader.done() ? reader.fields().offset_seconds : std::nullopt;
}

}  // namespace edgemill
