#include "connectors/redis/time_reader.h"

#include <chrono>

#include <fmt/format.h>

#include "core/java_time_pattern.h"
#include "core/names.h"
#include "edgemill/error.h"

namespace edgemill::redis {
namespace {

constexpr std::int64_t per_day = 86'400'000;
// The years 1 to 9999.
constexpr std::int64_t earliest = -719'162 * per_day;
constexpr std::int64_t latest = 2'932'897 * per_day - 1;

std::optional<std::int64_t> local_milliseconds(const TimeFields& fields) {
  namespace chrono = std::chrono;
  if (fields.epoch_microseconds)
    return chrono::floor<chrono::milliseconds>(chrono::microseconds(*fields.epoch_microseconds)).count();
  const chrono::year year(fields.year == 0 ? 1970 : fields.year);
  const chrono::year_month_day date =
      fields.day_of_year
          ? chrono::year_month_day(chrono::sys_days(year / 1 / 1) + chrono::days(*fields.day_of_year - 1))
          : year / fields.month / fields.day;
  if (!date.ok() || date.year() != year || fields.hour > 23 || fields.minute > 59 || fields.second > 59)
    return std::nullopt;
  return chrono::sys_days(date).time_since_epoch().count() * per_day +
         ((fields.hour * 60 + fields.minute) * 60 + fields.second) * 1000 + fields.microsecond / 1000;
}

}  // namespace

TimeReader::TimeReader(TimeKind kind, const std::string& format, const std::string& hint, bool is_lenient)
    : kind_(kind),
      is_iso_(format == "iso8601" || (format.empty() && is_lenient)),
      is_strict_(is_iso_ && !is_lenient) {
  static const std::vector<std::string> names = {"iso8601", "rfc2822", "custom-date-time",
                                                 "seconds-since-epoch", "milliseconds-since-epoch"};
  if (is_iso_) {
    formats_.emplace_back("%Y-%m-%d");
    if (is_lenient)
      formats_.insert(formats_.end(), {TimeFormat("%Y-%m-%dT%H"), TimeFormat("%Y-%m"), TimeFormat("%Y")});
  } else if (format == "rfc2822") {
    formats_.emplace_back("%a %b %d %H:%M:%S %z %Y");
  } else if (format == "custom-date-time") {
    if (hint.empty())
      throw UsageError(
          Problem{.what = "custom-date-time has no pattern", .fix = R"(add "formatHint": "yyyy-MM-dd")"});
    formats_.emplace_back(to_strftime(hint));
  } else if (format == names[3] || format == names[4]) {
    formats_.emplace_back(format == names[3] ? "%s" : "%Q");
  } else {
    throw UsageError(Problem{.what = format.empty()
                                         ? "a date or a time needs a dataFormat"
                                         : quote(format) + " is no dataFormat for a date or a time",
                             .fix = suggest(format, names, "formats")});
  }
}

bool TimeReader::has_right_shape(const TimeFields& fields) const {
  const bool is_zoned = kind_ == TimeKind::zoned_time || kind_ == TimeKind::zoned_timestamp;
  return fields.has_time == (kind_ != TimeKind::date) && (!is_zoned || fields.offset_seconds);
}

std::optional<Moment> TimeReader::read(std::string_view text) const {
  const std::string dated = is_iso_ && is_time_of_day() ? fmt::format("1970-01-01T{}", text) : "";
  std::optional<TimeFields> fields;
  for (auto format = formats_.begin(); !fields && format != formats_.end(); ++format)
    fields = format->read(dated.empty() ? text : dated);
  const auto local =
      fields && (!is_strict_ || has_right_shape(*fields)) ? local_milliseconds(*fields) : std::nullopt;
  if (!local) return std::nullopt;
  // In JSON, a plain type drops an ISO offset without converting.
  const bool stays_local =
      kind_ == TimeKind::zoned_time || (is_strict_ && kind_ != TimeKind::zoned_timestamp);
  const int offset = fields->offset_seconds.value_or(0);
  const std::int64_t milliseconds = *local - (stays_local ? 0 : offset * 1000);
  const bool fits = is_time_of_day() ? milliseconds >= 0 && milliseconds < per_day
                                     : milliseconds >= earliest && milliseconds <= latest;
  return fits ? std::optional(Moment{milliseconds, offset}) : std::nullopt;
}

}  // namespace edgemill::redis
