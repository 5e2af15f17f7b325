#include "core/byte_size.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "edgemill/error.h"

namespace edgemill {

std::int64_t parse_size(const std::string& text) {
  static const std::map<std::string, int> shifts = {
      {"", 0},     {"b", 0},  {"k", 10},  {"kb", 10},  {"kib", 10}, {"m", 20},  {"mb", 20},
      {"mib", 20}, {"g", 30}, {"gb", 30}, {"gib", 30}, {"t", 40},   {"tb", 40}, {"tib", 40},
  };
  double number = 0;
  std::string unit;
  for (const char* c = std::from_chars(text.data(), text.data() + text.size(), number).ptr; *c != '\0'; ++c) {
    if (*c != ' ') unit += static_cast<char>(std::tolower(static_cast<unsigned char>(*c)));
  }
  const double bytes = shifts.contains(unit) ? std::ldexp(number, shifts.at(unit)) : 0;
  if (bytes >= 1 && bytes < 0x1p62) return static_cast<std::int64_t>(bytes);
  throw UsageError(
      Problem{.what = fmt::format("--memory \"{}\" is not a size", text), .fix = "write it as 512M or 2G"});
}

}  // namespace edgemill
