// Times as rules read and write them.
#pragma once

#include <chrono>
#include <optional>

#include "core/parse_time.h"
#include "rules/value.h"

namespace edgemill::rules {

// The constructors throw RowError.
class Zone {
 public:
  // An IANA name or an offset.
  explicit Zone(std::string_view name);
  static const Zone& utc();

  const std::string& name() const { return name_; }
  // The microseconds since 1970 that a clock here shows. A date is the same everywhere.
  std::int64_t local(const Value& time) const;

 private:
  std::string name_;
  const std::chrono::time_zone* zone_ = nullptr;
  int offset_ = 0;
};

// Java's letters or, where there is a %, strftime's codes. Use one from one thread at a time.
class TimePattern {
 public:
  explicit TimePattern(std::string_view pattern);

  void append(std::string& out, const Value& time, const Zone& zone) const;
  Value parse(std::string_view text, const Zone& zone) const;
  // Throws RowError unless it says enough to read a date by.
  void require_whole_date() const;

 private:
  std::string written_;
  std::string codes_;
  mutable std::optional<TimeParser> parser_;
  mutable std::string parser_zone_;
  mutable ZonePeriod period_;
};

inline std::int64_t floor_divide(std::int64_t number, std::int64_t unit) {
  return number / unit - (number % unit < 0 ? 1 : 0);
}

inline std::chrono::sys_days day_of(std::int64_t microseconds) {
  return std::chrono::sys_days(std::chrono::days(floor_divide(microseconds, microseconds_per_day)));
}

inline std::int64_t within_day(std::int64_t microseconds) {
  return microseconds - floor_divide(microseconds, microseconds_per_day) * microseconds_per_day;
}

}  // namespace edgemill::rules
