#include "core/names.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdjson.h>

namespace edgemill {
namespace {

// Edits, where swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> current(b.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], before[j - 2] + 1);
      }
    }
    before.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

struct Character {
  std::uint32_t code = 0;
  std::size_t length = 0;  // 0 where the bytes are not UTF-8
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length > text.size() || !simdjson::validate_utf8(text.substr(0, length))) return {};
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) code = code << 6 | (c & 0x3FU);
  return {code, length};
}

// DEL, the C1 controls, the separators of lines, and what reorders the rest of a line from right to left.
// JSON leaves these as they are, so they are shown by its own escape, which keeps it valid.
bool is_high_control(std::uint32_t code) {
  return (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string fold_name(std::string_view name) {
  constexpr std::string_view no_break_space = "\u00A0";
  for (std::size_t size = 0; size != name.size();) {
    size = name.size();
    for (const std::string_view blank : {std::string_view(" "), std::string_view("\t"), no_break_space}) {
      if (name.starts_with(blank)) name.remove_prefix(blank.size());
      if (name.ends_with(blank)) name.remove_suffix(blank.size());
    }
  }
  std::string folded(name);
  for (char& c : folded) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return folded;
}

std::optional<std::size_t> find_name(const std::vector<std::string>& names, std::string_view wanted) {
  if (const auto exact = std::ranges::find(names, wanted); exact != names.end()) return exact - names.begin();
  const std::string folded = fold_name(wanted);
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (fold_name(names[i]) != folded) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

std::string suggest(std::string_view wrong, const std::vector<std::string>& known, std::string_view plural) {
  constexpr std::size_t longest_compared = 200;
  constexpr std::size_t most_listed = 20;
  if (known.empty()) return fmt::format("there are no {}", plural);
  const std::string folded = fold_name(wrong.substr(0, longest_compared));
  const std::string* nearest = nullptr;
  std::size_t least = (folded.size() + 1) / 3 + 1;
  for (const std::string& name : known) {
    const std::size_t distance = edit_distance(folded, fold_name(name.substr(0, longest_compared)));
    if (distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  if (nearest != nullptr) return fmt::format("did you mean {}?", quote(*nearest));
  std::vector<std::string> listed;
  for (const std::string& name : known) {
    listed.push_back(listed.size() == most_listed ? "..." : printable(name, 40));
    if (listed.size() > most_listed) break;
  }
  return fmt::format("the {} are {}", plural, fmt::join(listed, ", "));
}

std::string printable(std::string_view text, std::size_t limit) {
  std::string result;
  while (!text.empty()) {
    if (result.size() >= limit) return result + "...";
    const auto [code, length] = first_character(text);
    if (is_high_control(code)) {
      result += fmt::format("\\u{:04X}", code);
    } else if (code >= ' ') {
      result += text.substr(0, length);
    } else if (text[0] == '\n' || text[0] == '\r' || text[0] == '\t') {
      result += text[0] == '\n' ? "\\n" : text[0] == '\r' ? "\\r" : "\\t";
    } else {
      result += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string printable_except(std::string_view text, std::string_view kept) {
  std::string result;
  for (std::size_t end = 0; (end = text.find_first_of(kept)) != std::string_view::npos;) {
    result.append(printable(text.substr(0, end))).push_back(text[end]);
    text.remove_prefix(end + 1);
  }
  return result + printable(text);
}

std::string quote(std::string_view text) { return '"' + printable(text, 80) + '"'; }

}  // namespace edgemill
