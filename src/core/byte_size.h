#pragma once

#include <cstdint>
#include <string>

namespace edgemill {

// The value of --memory, such as "512M" or "2 GiB". Throws UsageError.
std::int64_t parse_size(const std::string& text);

}  // namespace edgemill
