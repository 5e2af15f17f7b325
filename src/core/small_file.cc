#include "core/small_file.h"

#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "edgemill/error.h"

namespace edgemill {

std::string read_small_file(const std::filesystem::path& file, const std::string& fix) {
  constexpr std::size_t most_bytes = 4 << 20;
  std::ifstream input(file, std::ios::binary);
  std::string text(most_bytes + 1, '\0');
  input.read(text.data(), std::ssize(text));
  if (!input && !input.eof())
    throw UsageError(
        Problem{.file = file, .what = fmt::format("cannot read it: {}", std::strerror(errno)), .fix = fix});
  text.resize(input.gcount());
  if (text.size() > most_bytes)
    throw UsageError(Problem{
        .file = file, .what = fmt::format("it may have at most {} MiB", most_bytes >> 20), .fix = fix});
  return text;
}

}  // namespace edgemill
