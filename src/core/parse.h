// What the parsers of numbers and times share.
#pragma once

#include <string_view>

namespace edgemill {

enum class Parsed {
  ok,
  malformed,
  out_of_range,  // too large a number, or a day or time that no calendar has
  too_precise,   // digits, or a time of day, would be lost
  skipped_time,  // a local time that a clock change skips
};

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Removes the prefix, if the text has it.
inline bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

[[gnu::noinline]] inline std::string_view trim_any_blanks(std::string_view text) {
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view blank : {" ", "\t", "\u00A0"}) {
      take(text, blank);
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

// The text without the spaces, tabs and no-break spaces around it.
inline std::string_view trim_blanks(std::string_view text) {
  const auto is_visible_ascii = [](char c) { return static_cast<signed char>(c) > ' '; };
  return text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back()))
             ? text
             : trim_any_blanks(text);
}

}  // namespace edgemill
