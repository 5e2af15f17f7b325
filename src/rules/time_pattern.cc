#include "rules/time_pattern.h"

#include <fmt/format.h>

#include "core/java_time_pattern.h"
#include "core/names.h"

namespace edgemill::rules {
namespace {

namespace chrono = std::chrono;

constexpr std::int64_t million = 1'000'000;
constexpr std::array<std::string_view, 12> months = {"January",   "February", "March",    "April",
                                                     "May",       "June",     "July",     "August",
                                                     "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> weekdays = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                      "Thursday", "Friday", "Saturday"};

void append_number(std::string& out, std::int64_t number, std::size_t width) {
  const fmt::format_int digits(number);
  out.append(width - std::min(width, digits.size()), '0').append(digits.data(), digits.size());
}

void append_codes(std::string& out, std::string_view codes, std::int64_t local, std::int64_t offset) {
  const chrono::sys_days day = day_of(local);
  const chrono::year_month_day date(day);
  const std::int64_t second = within_day(local) / million;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] != '%' || i + 1 == codes.size()) {
      out += codes[i];
      continue;
    }
    const bool has_flag =
        i + 2 < codes.size() && (codes[i + 1] == '-' || codes[i + 1] == ':' || is_digit(codes[i + 1]));
    const char flag = has_flag ? codes[++i] : ' ';
    const auto number = [&](std::int64_t value, std::size_t width = 2) {
      append_number(out, value, flag == '-' ? 1 : width);
    };
    switch (const char code = codes[++i]) {
      case 'Y': number(static_cast<int>(date.year()), 4); break;
      case 'y': number(static_cast<int>(date.year()) % 100); break;
      case 'm': number(static_cast<unsigned>(date.month())); break;
      case 'd': number(static_cast<unsigned>(date.day())); break;
      case 'j': number((day - chrono::sys_days(date.year() / 1 / 1)).count() + 1, 3); break;
      case 'H': number(second / 3600); break;
      case 'I': number((second / 3600 + 11) % 12 + 1); break;
      case 'M': number(second / 60 % 60); break;
      case 'S': number(second % 60); break;
      case 's': number(floor_divide(local - offset, million), 1); break;
      case 'p': out += second < 43'200 ? "AM" : "PM"; break;
      case 'b':
      case 'B': out += months[static_cast<unsigned>(date.month()) - 1].substr(0, code == 'b' ? 3 : 9); break;
      case 'a':
      case 'A': out += weekdays[chrono::weekday(day).c_encoding()].substr(0, code == 'a' ? 3 : 9); break;
      case 'f':
        out += fmt::format("{:06}", within_day(local) % million).substr(0, is_digit(flag) ? flag - '0' : 6);
        break;
      case 'z': {
        const std::int64_t minutes = std::abs(offset) / million / 60;
        out += fmt::format("{}{:02}{}{:02}", offset < 0 ? '-' : '+', minutes / 60, flag == ':' ? ":" : "",
                           minutes % 60);
        break;
      }
      case 'F': append_codes(out, "%Y-%m-%d", local, offset); break;
      case 'T': append_codes(out, "%H:%M:%S", local, offset); break;
      case '%': out += '%'; break;
      default: throw RowError{fmt::format("the pattern {} has an unknown code", quote(codes))};
    }
  }
}

}  // namespace

Zone::Zone(std::string_view name) : name_(name) {
  for (const Problem& problem : check_time_spelling({.time_zone = name_}))
    throw RowError{problem.what, problem.fix};
  if (const auto offset = name.empty() ? 0 : read_utc_offset(name)) {
    offset_ = *offset;
  } else {
    zone_ = chrono::locate_zone(name);
  }
}

const Zone& Zone::utc() {
  static const Zone zone("");
  return zone;
}

std::int64_t Zone::local(const Value& time) const {
  if (time.kind == Kind::date) return microseconds_of(time);
  if (zone_ == nullptr) return time.integer + offset_ * million;
  return time.integer +
         zone_->get_info(chrono::sys_seconds(chrono::seconds(floor_divide(time.integer, million))))
                 .offset.count() *
             million;
}

TimePattern::TimePattern(std::string_view pattern) : written_(pattern) {
  try {
    codes_ = pattern.find('%') != std::string_view::npos ? written_ : to_strftime(pattern);
  } catch (const UsageError& error) {
    throw RowError{error.problems()[0].what, error.problems()[0].fix};
  }
  std::string tried;
  append_codes(tried, codes_, 0, 0);
}

void TimePattern::append(std::string& out, const Value& time, const Zone& zone) const {
  const std::int64_t local = zone.local(time);
  append_codes(out, codes_, local, local - microseconds_of(time));
}

void TimePattern::require_whole_date() const {
  if (const std::string mistake = TimeFormat(codes_).mistake(); !mistake.empty())
    throw RowError{fmt::format("the pattern {} {}", quote(written_), mistake),
                   "in Java's letters, MM is the month and mm the minute"};
}

Value TimePattern::parse(std::string_view text, const Zone& zone) const {
  if (!parser_ || parser_zone_ != zone.name()) {
    require_whole_date();
    parser_.emplace(Spelling{.timestamp_format = codes_, .time_zone = parser_zone_ = zone.name()});
    period_ = {};
  }
  text = trim_blanks(text);
  if (text.empty()) return {};
  std::int64_t microseconds = 0;
  const Parsed parsed = parser_->timestamp(text, period_, microseconds);
  if (parsed == Parsed::ok) return Value::of(Kind::timestamp, microseconds);
  throw RowError{parsed == Parsed::malformed
                     ? fmt::format("{} does not fit the pattern {}", quote(text), quote(written_))
                     : fmt::format("there is no such time as {}", quote(text))};
}

}  // namespace edgemill::rules
