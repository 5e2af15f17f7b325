#include "core/parse_time.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/format.h>

#include "core/digit_words.h"
#include "core/names.h"
#include "core/parse_number.h"

namespace edgemill {
namespace {

namespace chrono = std::chrono;

constexpr std::int64_t seconds_per_day = 86'400;
constexpr std::int64_t million = 1'000'000;
// The years 1 to 9999, in seconds since 1970.
constexpr std::int64_t first_second = -62'135'596'800;
constexpr std::int64_t end_second = 253'402'300'800;

const chrono::time_zone* find_zone(const std::string& name) {
  try {
    return chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

std::string zone_fix(const std::string& wrong) {
  std::vector<std::string> names;
  for (const auto& zone : chrono::get_tzdb().zones) names.emplace_back(zone.name());
  for (const auto& link : chrono::get_tzdb().links) names.emplace_back(link.name());
  for (const std::string& name : names) {
    if (fold_name(name).ends_with('/' + fold_name(wrong))) return suggest(name, {name}, "zones");
  }
  const std::string nearest = suggest(wrong, names, "zones");
  return nearest.ends_with('?') ? nearest
                                : "use an IANA name such as Europe/Oslo, or an offset such as +08:00";
}

// Days since 1970, if there is such a date.
bool to_days(unsigned year, unsigned month, unsigned day, std::int64_t& days) {
  static constexpr std::array<unsigned, 13> month_starts = {0,   31,  59,  90,  120, 151, 181,
                                                            212, 243, 273, 304, 334, 365};
  constexpr std::int64_t days_before_1970 = -first_second / seconds_per_day;
  if (year == 0 || month - 1 >= 12) return false;
  // The years whose leap days are past.
  const unsigned past = month > 2 ? year : year - 1;
  days = 365 * (year - 1) + past / 4 - past / 100 + past / 400 + month_starts[month - 1] + day - 1 -
         days_before_1970;
  return day - 1 < month_starts[month] - month_starts[month - 1] ||
         (month == 2 && day == 29 && chrono::year(static_cast<int>(year)).is_leap());
}

bool to_seconds(int hour, int minute, int second, std::int64_t& seconds) {
  seconds = hour * 3600 + minute * 60 + second;
  return hour < 24 && minute < 60 && second < 60;
}

// The fast path, for a text that starts with a real YYYY-MM-DD.
bool read_iso_date(std::string_view text, std::int64_t& days) {
  constexpr auto pair = DigitPattern::pair;
  std::uint64_t rest = 0;
  std::uint64_t start = 0;
  return DigitPattern("0000-00-").read(text, 0, start) && DigitPattern("00-00-00").read(text, 2, rest) &&
         to_days(pair(start, 0) * 100 + pair(rest, 0), pair(rest, 3), pair(rest, 6), days);
}

// The fast path, for a text that starts with a real YYYY-MM-DD HH:MM:SS.
bool read_iso_time(std::string_view text, std::int64_t& seconds) {
  constexpr auto pair = DigitPattern::pair;
  std::int64_t days = 0;
  std::uint64_t clock = 0;
  if (!read_iso_date(text, days) || (text[10] != ' ' && text[10] != 'T') ||
      !DigitPattern("00:00:00").read(text, 11, clock) ||
      !to_seconds(pair(clock, 0), pair(clock, 3), pair(clock, 6), seconds)) {
    return false;
  }
  seconds += days * seconds_per_day;
  return true;
}

// The written time as microseconds since 1970, before any offset.
Parsed to_microseconds(const TimeFields& fields, std::int64_t& microseconds) {
  std::int64_t days = 0;
  std::int64_t seconds = 0;
  if (fields.epoch_microseconds) {
    microseconds = *fields.epoch_microseconds;
    if (microseconds < first_second * million || microseconds >= end_second * million)
      return Parsed::out_of_range;
  } else {
    if (!to_days(fields.year, fields.month, fields.day, days) ||
        !to_seconds(fields.hour, fields.minute, fields.second, seconds)) {
      return Parsed::out_of_range;
    }
    if (fields.day_of_year) {
      const int length = chrono::year(fields.year).is_leap() ? 366 : 365;
      if (*fields.day_of_year < 1 || *fields.day_of_year > length) return Parsed::out_of_range;
      to_days(fields.year, 1, 1, days);
      days += *fields.day_of_year - 1;
    }
    microseconds = (days * seconds_per_day + seconds) * million + fields.microsecond;
  }
  return fields.too_precise ? Parsed::too_precise : Parsed::ok;
}

// False if the local time is skipped. For one that is repeated, the period has the earlier offset.
[[gnu::noinline]] bool find_period(const chrono::time_zone& zone, std::int64_t seconds, ZonePeriod& period) {
  const chrono::local_info info = zone.get_info(chrono::local_seconds(chrono::seconds(seconds)));
  // Near either end, a local time may be repeated or skipped. No clock has moved by more than a day.
  period = {.begin = info.first.begin.time_since_epoch().count() + 2 * seconds_per_day,
            .end = info.first.end.time_since_epoch().count() - 2 * seconds_per_day,
            .offset = info.first.offset.count()};
  return info.result != chrono::local_info::nonexistent;
}

Parsed to_instant(std::int64_t utc_seconds, int fraction, std::int64_t& microseconds) {
  microseconds = utc_seconds * million + fraction;
  return utc_seconds >= first_second && utc_seconds < end_second ? Parsed::ok : Parsed::out_of_range;
}

std::optional<TimeFields> read(std::string_view text, const std::vector<TimeFormat>& formats) {
  for (const TimeFormat& format : formats) {
    if (auto fields = format.read(text)) return fields;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Problem> check_time_spelling(const Spelling& spelling) {
  std::vector<Problem> problems;
  const auto check_format = [&](std::string_view option, const std::string& format) {
    const std::string mistake = format.empty() ? "" : TimeFormat(format).mistake();
    if (mistake.empty()) return;
    problems.push_back({.what = fmt::format("{} {} {}", option, quote(format), mistake),
                        .fix = R"(use strftime codes, as in "%d/%m/%Y" or "%Y-%m-%d %H:%M:%S")"});
  };
  check_format("date_format", spelling.date_format);
  check_format("timestamp_format", spelling.timestamp_format);
  const std::string& zone = spelling.time_zone;
  if (!zone.empty() && !read_utc_offset(zone) && find_zone(zone) == nullptr) {
    problems.push_back(
        {.what = fmt::format("time_zone {} is not a time zone", quote(zone)), .fix = zone_fix(zone)});
  }
  return problems;
}

TimeParser::TimeParser(const Spelling& spelling) {
  if (!spelling.date_format.empty()) date_formats_.emplace_back(spelling.date_format);
  if (!spelling.timestamp_format.empty()) timestamp_formats_.emplace_back(spelling.timestamp_format);
  timestamp_formats_.insert(timestamp_formats_.end(), date_formats_.begin(), date_formats_.end());
  // ISO 8601 stays readable beside a declared format, unless that would read it another way.
  reads_iso_ = std::ranges::none_of(timestamp_formats_, [](const TimeFormat& format) {
    const auto fields = format.read("2001-02-03");
    return fields && fields->month != 2;
  });
  if (reads_iso_) {
    date_formats_.emplace_back("%F");
    timestamp_formats_.emplace_back("%F");
  }
  if (const auto offset = read_utc_offset(spelling.time_zone)) {
    fixed_offset_ = *offset;
  } else if (!spelling.time_zone.empty()) {
    zone_ = find_zone(spelling.time_zone);
  }
}

[[gnu::flatten]] Parsed TimeParser::date(std::string_view text, std::int32_t& days) const {
  std::int64_t value = 0;
  if (!reads_iso_ || text.size() != 10 || !read_iso_date(text, value)) [[unlikely]] {
    const auto fields = read(text, date_formats_);
    if (!fields) return Parsed::malformed;
    if (const Parsed parsed = to_microseconds(*fields, value); parsed != Parsed::ok) return parsed;
    if (value % (seconds_per_day * million) != 0) return Parsed::too_precise;
    value /= seconds_per_day * million;
  }
  days = static_cast<std::int32_t>(value);
  return Parsed::ok;
}

[[gnu::flatten]] Parsed TimeParser::timestamp(std::string_view text, ZonePeriod& period,
                                              std::int64_t& microseconds) const {
  constexpr std::size_t iso_size = 19;
  std::int64_t seconds = 0;
  if (!reads_iso_ || text.size() < iso_size || !read_iso_time(text, seconds)) [[unlikely]] {
    return formatted_timestamp(text, period, microseconds);
  }
  std::string_view ending = text.substr(iso_size);
  const bool is_utc = ending.ends_with('Z');
  ending.remove_suffix(is_utc ? 1 : 0);
  std::uint64_t fraction = 0;
  if (ending.starts_with('.') && ending.size() <= 7 && read_digits(ending.substr(1), fraction)) {
    fraction *= powers_of_ten[7 - ending.size()];
  } else if (!ending.empty()) {
    const auto fields = read_time_ending(text.substr(iso_size));
    if (!fields || fields->too_precise || !fields->offset_seconds)
      return formatted_timestamp(text, period, microseconds);
    return to_instant(seconds - *fields->offset_seconds, fields->microsecond, microseconds);
  }
  if (is_utc) return to_instant(seconds, static_cast<int>(fraction), microseconds);
  return to_utc(seconds, static_cast<int>(fraction), period, microseconds);
}

[[gnu::noinline]] Parsed TimeParser::formatted_timestamp(std::string_view text, ZonePeriod& period,
                                                         std::int64_t& microseconds) const {
  const auto written = read(text, timestamp_formats_);
  if (!written) return Parsed::malformed;
  const Parsed parsed = to_microseconds(*written, microseconds);
  if (parsed != Parsed::ok || written->epoch_microseconds) return parsed;
  const std::int64_t seconds = (microseconds - written->microsecond) / million;
  if (!written->offset_seconds) return to_utc(seconds, written->microsecond, period, microseconds);
  return to_instant(seconds - *written->offset_seconds, written->microsecond, microseconds);
}

Parsed TimeParser::to_utc(std::int64_t seconds, int fraction, ZonePeriod& period,
                          std::int64_t& microseconds) const {
  if (zone_ == nullptr) return to_instant(seconds - fixed_offset_, fraction, microseconds);
  if ((seconds < period.begin || seconds >= period.end) && !find_period(*zone_, seconds, period))
    return Parsed::skipped_time;
  return to_instant(seconds - period.offset, fraction, microseconds);
}

std::vector<std::string> fitting_date_formats(const std::vector<std::string_view>& values) {
  static const std::vector<std::string> usual = {
      "%d/%m/%Y", "%m/%d/%Y",     "%d-%m-%Y",     "%m-%d-%Y",  "%d.%m.%Y", "%Y/%m/%d",
      "%Y.%m.%d", "%d %b %Y",     "%d-%b-%Y",     "%b %d, %Y", "%b %d %Y", "%d/%b/%Y",
      "%d-%b-%y", "%a, %d %b %Y", "%Y年%m月%d日", "%d/%m/%y",  "%m/%d/%y", "%y/%m/%d"};
  static const std::vector<TimeFormat> formats(usual.begin(), usual.end());
  std::vector<std::string> fitting;
  for (std::size_t i = 0; i < usual.size() && !values.empty(); ++i) {
    const auto fits = [&](std::string_view value) {
      const auto fields = formats[i].read(value);
      std::int64_t microseconds = 0;
      return fields && to_microseconds(*fields, microseconds) == Parsed::ok;
    };
    if (std::ranges::all_of(values, fits)) fitting.push_back(usual[i]);
  }
  return fitting;
}

}  // namespace edgemill
