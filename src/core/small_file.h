#pragma once

#include <filesystem>
#include <string>

namespace edgemill {

// The whole of a file that people write by hand. Throws UsageError, with that fix, if it cannot be read or is
// over 4 MiB.
std::string read_small_file(const std::filesystem::path& file, const std::string& fix = "");

}  // namespace edgemill
