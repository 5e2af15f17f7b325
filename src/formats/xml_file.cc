#include "formats/xml_file.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/small_file.h"

namespace edgemill {

XmlFile::XmlFile(const std::filesystem::path& file) : file_(file), text_(read_small_file(file)) {
  const pugi::xml_parse_result result = document_.load_buffer(text_.data(), text_.size());
  if (!result) refuse(result.offset, fmt::format("this is not XML: {}", result.description()));
}

Problem XmlFile::place(std::ptrdiff_t offset) const {
  const auto before = std::string_view(text_).substr(0, std::max<std::ptrdiff_t>(offset, 0));
  return {.file = file_, .line = std::ranges::count(before, '\n') + 1};
}

void XmlFile::refuse(std::ptrdiff_t offset, const std::string& what, const std::string& fix) const {
  Problem problem = place(offset);
  problem.what = what;
  problem.fix = fix;
  throw UsageError(std::move(problem));
}

}  // namespace edgemill
