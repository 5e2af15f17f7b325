// `du`: dates and timestamps. There is no clock, so that a rule gives the same answer on every load.
#include "rules/define.h"
#include "rules/time_pattern.h"

namespace edgemill::rules {
namespace {

namespace chrono = std::chrono;

using Time = Of<times>;

constexpr std::int64_t second = 1'000'000;
constexpr std::int64_t minute = 60 * second;
constexpr std::int64_t hour = 60 * minute;

struct ReadingPattern : TimePattern {
  explicit ReadingPattern(Text pattern) : TimePattern(pattern) { require_whole_date(); }
};

[[noreturn]] void out_of_range() { throw RowError{"a time is outside the years 1 to 9999"}; }

Value make_time(Kind kind, Int128 microseconds) {
  if (microseconds < -62'135'596'800 * second || microseconds >= 253'402'300'800 * second) out_of_range();
  const auto time = static_cast<std::int64_t>(microseconds);
  return Value::of(kind, kind == Kind::date ? floor_divide(time, microseconds_per_day) : time);
}

Value to_date(const Value& time, const Zone& zone) {
  return time.is_null() ? time : make_time(Kind::date, zone.local(time));
}

// The day is cut to the month's last.
Value add_months(const Value& time, Int128 count) {
  if (count > 120'000 || count < -120'000) out_of_range();
  chrono::year_month_day date(day_of(microseconds_of(time)));
  date += chrono::months(static_cast<int>(count));
  if (!date.ok()) date = date.year() / date.month() / chrono::last;
  const std::int64_t days = chrono::sys_days(date).time_since_epoch().count();
  return make_time(time.kind, Int128{days} * microseconds_per_day + within_day(microseconds_of(time)));
}

template <std::int64_t Unit>
void define_unit(Definitions& all, const std::string& plural, const std::string& between) {
  constexpr bool keeps_dates = Unit == microseconds_per_day;
  all.add("du.add" + plural, keeps_dates ? like_first : returns(Kind::timestamp),
          [](Time time, std::int64_t count) {
            return make_time(keeps_dates ? time.kind : Kind::timestamp,
                             microseconds_of(time) + Int128{count} * Unit);
          });
  all.add("du." + between,
          [](Time from, Time to) { return (microseconds_of(to) - microseconds_of(from)) / Unit; });
}

template <class Part>
void define_part(Definitions& all, const std::string& name, Part /*of_local_time*/) {
  all.add(name, [](Time time) -> std::int64_t { return Part()(microseconds_of(time)); });
  all.add(name, [](Time time, const Zone& zone) -> std::int64_t { return Part()(zone.local(time)); });
}

void define_time_parts(Definitions& all) {
  using Date = chrono::year_month_day;
  define_part(all, "du.year",
              [](std::int64_t local) { return static_cast<int>(Date(day_of(local)).year()); });
  define_part(all, "du.month",
              [](std::int64_t local) { return static_cast<unsigned>(Date(day_of(local)).month()); });
  define_part(all, "du.day",
              [](std::int64_t local) { return static_cast<unsigned>(Date(day_of(local)).day()); });
  define_part(all, "du.dayOfWeek",
              [](std::int64_t local) { return chrono::weekday(day_of(local)).iso_encoding(); });
  define_part(all, "du.hour", [](std::int64_t local) { return within_day(local) / hour; });
  define_part(all, "du.minute", [](std::int64_t local) { return within_day(local) / minute % 60; });
  define_part(all, "du.second", [](std::int64_t local) { return within_day(local) / second % 60; });
}

void define_time_conversions(Definitions& all) {
  using TimeOrText = Of<times | kinds(Kind::text)>;
  const Typing date = returns(Kind::date);
  const Typing timestamp = returns(Kind::timestamp);
  all.add("du.toTimestamp", timestamp,
          [](TimeOrText time) { return make_time(Kind::timestamp, microseconds_of(to_time(time))); });
  all.add("du.toDate", date, [](TimeOrText time) { return to_date(to_time(time), Zone::utc()); });
  all.add("du.toDate", date, [](Time time, const Zone& zone) { return to_date(time, zone); });
  all.alias("du.parse", "du.toTimestamp");
  all.add("du.parse", timestamp,
          [](Text text, const ReadingPattern& pattern) { return pattern.parse(text, Zone::utc()); });
  all.add("du.parse", timestamp, [](Text text, const ReadingPattern& pattern, const Zone& zone) {
    return pattern.parse(text, zone);
  });
  all.add("du.parseDate", date, [](Text text, const ReadingPattern& pattern) {
    return to_date(pattern.parse(text, Zone::utc()), Zone::utc());
  });
  all.add("du.format", [](Budget& budget, Time time, const TimePattern& pattern) {
    std::string& out = budget.scratch();
    pattern.append(out, time, Zone::utc());
    return budget.keep(out);
  });
  all.add("du.format", [](Budget& budget, Time time, const TimePattern& pattern, const Zone& zone) {
    std::string& out = budget.scratch();
    pattern.append(out, time, zone);
    return budget.keep(out);
  });
  all.add("du.toMillis", [](Time time) { return floor_divide(microseconds_of(time), 1000); });
  all.add("du.toSeconds", [](Time time) { return floor_divide(microseconds_of(time), second); });
  all.add("du.fromMillis", timestamp,
          [](std::int64_t count) { return make_time(Kind::timestamp, Int128{count} * 1000); });
  all.add("du.fromSeconds", timestamp,
          [](std::int64_t count) { return make_time(Kind::timestamp, Int128{count} * second); });
}

}  // namespace

void define_time_tools(Definitions& all) {
  define_time_conversions(all);
  define_time_parts(all);
  define_unit<second>(all, "Seconds", "secondsBetween");
  define_unit<minute>(all, "Minutes", "minutesBetween");
  define_unit<hour>(all, "Hours", "hoursBetween");
  define_unit<microseconds_per_day>(all, "Days", "daysBetween");
  all.add("du.addMonths", like_first, [](Time time, std::int64_t count) { return add_months(time, count); });
  all.add("du.addYears", like_first,
          [](Time time, std::int64_t count) { return add_months(time, Int128{count} * 12); });
  all.alias("du.max", "max");
  all.alias("du.min", "min");
}

}  // namespace edgemill::rules
