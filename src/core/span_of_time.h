#pragma once

#include <cstdint>
#include <string>

namespace edgemill {

// "90", "90s", "15m", "2h" or "3d", in units of which a second has that many; at most INT64_MAX. Throws
// UsageError.
std::int64_t parse_span(const std::string& text, std::int64_t units_per_second = 1);

}  // namespace edgemill
