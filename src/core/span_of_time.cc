#include "core/span_of_time.h"

#include <charconv>
#include <map>

#include "core/names.h"
#include "edgemill/graph.h"

namespace edgemill {

std::int64_t parse_span(const std::string& text, std::int64_t units_per_second) {
  static const std::map<std::string, std::int64_t> units = {
      {"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  std::int64_t count = -1;
  const auto unit = units.find(fold_name(std::from_chars(text.data(), text.data() + text.size(), count).ptr));
  if (count < 0 || unit == units.end()) {
    throw UsageError(
        Problem{.what = quote(text) + " is not a span of time", .fix = "write it as 90s, 15m, 2h or 3d"});
  }
  return __builtin_mul_overflow(count, unit->second * units_per_second, &count) ? INT64_MAX : count;
}

Retention parse_retention(const std::string& text) {
  const std::int64_t amount = parse_span(text);
  if (amount == 0) {
    throw UsageError(Problem{.what = "the latest version is always kept",
                             .fix = "give a count from 1, or a span such as 12h or 7d"});
  }
  return text.find_first_not_of("0123456789 ") == std::string::npos ? Retention{.versions = amount}
                                                                    : Retention{.seconds = amount};
}

}  // namespace edgemill
