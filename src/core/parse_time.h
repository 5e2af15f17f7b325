// Dates and timestamps under a Spelling's formats and time zone.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/parse.h"
#include "core/time_format.h"
#include "edgemill/job.h"

namespace edgemill {

// Every mistake in date_format, timestamp_format and time_zone.
std::vector<Problem> check_time_spelling(const Spelling& spelling);

// Local seconds that all have one offset from UTC. A caller keeps one to spare most zone look-ups.
struct ZonePeriod {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t offset = 0;
};

class TimeParser {
 public:
  // The spelling has passed check_time_spelling().
  explicit TimeParser(const Spelling& spelling);

  // Days since 1970. A time of day is allowed only if it is midnight.
  Parsed date(std::string_view text, std::int32_t& days) const;
  // Microseconds since 1970 in UTC.
  Parsed timestamp(std::string_view text, ZonePeriod& period, std::int64_t& microseconds) const;

 private:
  Parsed formatted_timestamp(std::string_view text, ZonePeriod& period, std::int64_t& microseconds) const;
  Parsed to_utc(std::int64_t seconds, int fraction, ZonePeriod& period, std::int64_t& microseconds) const;

  // In each list, the first format that fits counts.
  std::vector<TimeFormat> date_formats_;
  std::vector<TimeFormat> timestamp_formats_;
  bool reads_iso_ = true;
  const std::chrono::time_zone* zone_ = nullptr;
  int fixed_offset_ = 0;  // where there is no zone
};

// The usual formats, other than ISO 8601, under which every value is a real date or time.
std::vector<std::string> fitting_date_formats(const std::vector<std::string_view>& values);

}  // namespace edgemill
