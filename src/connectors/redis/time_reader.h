// Dates and times in the spellings that a field's dataFormat names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/time_format.h"

namespace edgemill::redis {

enum class TimeKind { date, time, zoned_time, timestamp, zoned_timestamp };

struct Moment {
  std::int64_t milliseconds = 0;  // since 1970; in UTC, but for a zoned time
  int offset_seconds = 0;
};

class TimeReader {
 public:
  // `is_lenient` is for hashes. Throws UsageError, with no place.
  TimeReader(TimeKind kind, const std::string& format, const std::string& hint, bool is_lenient);

  TimeKind kind() const { return kind_; }
  std::optional<Moment> read(std::string_view text) const;

 private:
  bool is_time_of_day() const { return kind_ == TimeKind::time || kind_ == TimeKind::zoned_time; }
  bool has_right_shape(const TimeFields& fields) const;

  TimeKind kind_;
  bool is_iso_;
  bool is_strict_;
  std::vector<TimeFormat> formats_;
};

}  // namespace edgemill::redis
