#include "formats/properties.h"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>
#include <unicode/unistr.h>

#include "core/parse.h"
#include "core/small_file.h"
#include "edgemill/error.h"

namespace edgemill {
namespace {

std::string unescape(std::string_view text, const Problem& place) {
  static const RE2 unit(R"(\\u([0-9a-fA-F]{4}))");
  std::string plain;
  while (!text.empty()) {
    icu::UnicodeString units;
    for (std::uint16_t code = 0; RE2::Consume(&text, unit, RE2::Hex(&code));)
      units += static_cast<char16_t>(code);
    units.toUTF8String(plain);
    if (text.starts_with("\\u")) {
      throw UsageError(Problem{.file = place.file,
                               .line = place.line,
                               .what = "\\u is not followed by four hex digits",
                               .fix = "write a backslash twice"});
    }
    const bool is_escaped = take(text, "\\");
    if (text.empty()) break;
    const std::size_t control = is_escaped ? std::string_view("tnrf").find(text[0]) : std::string::npos;
    plain += control != std::string::npos ? "\t\n\r\f"[control] : text[0];
    text.remove_prefix(1);
  }
  return plain;
}

bool ends_in_escape(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

}  // namespace

std::map<std::string, PropertyLine> read_properties(const std::filesystem::path& file) {
  static const RE2 next_line(R"([ \t\f]*([^\r\n]*)(?:\r\n?|\n|$))", RE2::Latin1);
  static const RE2 entry(R"(((?:\\.|[^\\=: \t])*)[ \t]*[=:]?(.*))", RE2::Latin1);
  const std::string text = read_small_file(file);
  if (text.find('\0') != std::string::npos)
    throw UsageError(Problem{.file = file, .what = "this is not UTF-8 text", .fix = "save it as UTF-8"});
  std::string_view rest = text;
  take(rest, "\uFEFF");
  std::map<std::string, PropertyLine> properties;
  int number = 0;
  for (std::string line; !rest.empty() && RE2::Consume(&rest, next_line, &line);) {
    const Problem place{.file = file, .line = ++number};
    if (line.empty() || line[0] == '#' || line[0] == '!') continue;
    for (std::string more; ends_in_escape(line) && RE2::Consume(&rest, next_line, &more); ++number)
      line.replace(line.size() - 1, 1, more);
    std::string_view key;
    std::string_view value;
    RE2::FullMatch(line, entry, &key, &value);
    const std::string_view trimmed = trim_blanks(value);
    properties[unescape(key, place)] = {unescape(trimmed, place) + (ends_in_escape(trimmed) ? " " : ""),
                                        static_cast<int>(place.line)};
  }
  return properties;
}

std::string property_text(std::string_view value) {
  std::string text;
  for (const unsigned char c : value)
    text += c == '\\' || c < ' ' ? fmt::format("\\u{:04x}", c) : std::string(1, static_cast<char>(c));
  return text;
}

}  // namespace edgemill
