// UTF-8 text by characters, which are code points.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "rules/budget.h"

namespace edgemill::rules {

// Most texts are short or differ early, and then a call to memcmp costs more than the comparing.
inline bool starts_with(std::string_view text, std::string_view start) {
  constexpr std::size_t word = 8;
  if (text.size() < start.size()) return false;
  if (start.size() < word) return std::ranges::mismatch(start, text).in1 == start.end();
  const std::size_t last = start.size() - word;
  return std::memcmp(text.data() + last, start.data() + last, word) == 0 && text.starts_with(start);
}

bool is_ascii(std::string_view text);
std::int64_t count_characters(std::string_view text);
// Where the character of that index starts: 0 for a negative index, the end for one past it.
std::size_t offset_of(std::string_view text, std::int64_t index);
// Characters `from` up to `to`, clipped to the text.
std::string_view slice(std::string_view text, std::int64_t from, std::int64_t to = INT64_MAX);
// Removes the first character of a text that has one.
char32_t take_character(std::string_view& text);
// As Java's Character.isWhitespace, so not for a no-break space.
bool is_whitespace(char32_t character);

// These take linear time, and give an offset or npos.
std::size_t find_text(std::string_view text, std::string_view part, std::size_t from = 0);
std::size_t find_last_text(std::string_view text, std::string_view part);
// The index of the character at that offset, or -1 for npos.
std::int64_t index_at(std::string_view text, std::size_t offset);

// Without the characters up to U+0020 at its ends.
std::string_view trim(std::string_view text);
// Without the whitespace at its ends.
std::string_view strip(std::string_view text);
std::string_view to_upper(std::string_view text, Budget& budget);
std::string_view to_lower(std::string_view text, Budget& budget);
std::string_view replace_all(std::string_view text, std::string_view part, std::string_view by,
                             Budget& budget);
std::string_view repeat(std::string_view text, std::int64_t times, Budget& budget);
Value list_of_texts(const std::vector<std::string_view>& texts, Budget& budget);

// first_name, FIRST_NAME and "First Name" give firstName, and back first_name. Leading underscores stay.
std::string to_camel_case(std::string_view name);
std::string to_snake_case(std::string_view name);

}  // namespace edgemill::rules
