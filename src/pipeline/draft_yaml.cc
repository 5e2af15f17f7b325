#include "pipeline/draft_yaml.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/json_text.h"
#include "core/names.h"
#include "pipeline/draft_names.h"

namespace edgemill::draft {

namespace fs = std::filesystem;

std::string scalar(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_./-").find(c) != std::string_view::npos;
  };
  const bool starts_well = text.starts_with("../") || text.starts_with('/') || text.starts_with('_') ||
                           (!text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0);
  const bool is_keyword = has_any({fold_name(text)}, "null true false yes no on off");
  if (starts_well && !is_keyword && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string json;
  append_json_string(json, text);
  std::string yaml;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const auto next = static_cast<unsigned char>(json[i + 1]);
    if (json[i] == '\xC2' && next >= 0x80 && next < 0xA0) {
      yaml += fmt::format("\\u{:04x}", next);
      ++i;
    } else {
      yaml += json[i] == '$' && next == '{' ? "$$" : json[i] == '\x7F' ? "\\u007f" : json.substr(i, 1);
    }
  }
  return yaml;
}

std::string list(std::vector<std::string> items) {
  for (std::string& item : items) item = scalar(item);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string one_or_list(const std::vector<std::string>& items) {
  return items.size() == 1 ? scalar(items[0]) : list(items);
}

std::string path_from(const fs::path& job_file, const fs::path& path) {
  if (path == "-") return path;
  const fs::path folder = fs::weakly_canonical(fs::absolute(job_file).parent_path());
  const fs::path whole = fs::absolute(path);
  const fs::path relative = (fs::weakly_canonical(whole.parent_path()) / whole.filename())
                                .lexically_normal()
                                .lexically_proximate(folder);
  if (path.is_absolute() && *relative.begin() == "..") return path;
  return relative == "-" ? "./-" : relative;
}

}  // namespace edgemill::draft
