// Reading the fields of a date and time by strftime codes. Unlike strptime, this ignores the locale and
// keeps fractions and offsets.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace edgemill {

// A time as it was written. Nothing but the offset has been checked for range.
struct TimeFields {
  int year = 0;
  int month = 1;
  int day = 1;
  std::optional<int> day_of_year;
  bool has_time = false;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;
  bool too_precise = false;                        // there was a part of a microsecond
  std::optional<int> offset_seconds;               // east of UTC
  std::optional<std::int64_t> epoch_microseconds;  // if set, the fields above it are unused
};

class TimeFormat {
 public:
  explicit TimeFormat(std::string_view format);

  // What is wrong with the format, or nothing.
  std::string mistake() const;

  // Nothing unless the whole text fits. A format with no time of day also takes one after the date, and a
  // format that ends with one also takes the date alone.
  std::optional<TimeFields> read(std::string_view text) const;

 private:
  bool has_code(std::string_view letters) const;

  bool has_short_clock_;                      // minutes and seconds may have one digit
  std::string format_;                        // with no flags, and no shorthands such as %F
  std::string codes_;                         // the letter of each code
  std::size_t date_end_ = std::string::npos;  // where in format_ a bare date may stop
};

// What may follow the seconds: a fraction, an offset, or both.
std::optional<TimeFields> read_time_ending(std::string_view text);

// Seconds east of UTC for a whole text such as Z, UTC, +08, -0330 or GMT+05:30.
std::optional<int> read_utc_offset(std::string_view text);

}  // namespace edgemill
