#pragma once

#include <string>
#include <string_view>

namespace edgemill {

// The strftime codes for a pattern of Java's, such as yyyy-MM-dd'T'HH:mm. A number with no padding is %-d,
// milliseconds are %3f and an offset with a colon is %:z. Throws UsageError for a letter that has no code.
std::string to_strftime(std::string_view pattern);

}  // namespace edgemill
