#include "rules/text.h"

#include <cstring>

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

namespace edgemill::rules {
namespace {

using Text = std::string_view;

bool starts_character(char c) { return (c & 0xC0) != 0x80; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

// False if the text is ASCII with none of the 26 letters from `first`. Such text, the usual input of a rule
// that tidies, need not be copied. It tests eight bytes at a time.
bool may_change_case(Text text, char first) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t word = 0;
  if (text.size() < sizeof word) return true;
  std::uint64_t found = 0;
  for (std::size_t at = 0; at < text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + std::min(at, text.size() - sizeof word), sizeof word);
    found |= word | ((word + each_byte * (128 - first)) & ~(word + each_byte * (128 - first - 26)));
  }
  return (found & each_byte * 128) != 0;
}

template <bool Upper>
Text change_case(Text text, Budget& budget) {
  const auto changes = [](char c) { return Upper ? is_lower(c) : is_upper(c); };
  if (!may_change_case(text, Upper ? 'a' : 'A')) return text;
  if (is_ascii(text)) {
    const auto room = budget.allocate<char>(text.size());
    std::ranges::transform(text, room.begin(), [&](char c) { return changes(c) ? c ^ 0x20 : c; });
    return {room.data(), room.size()};
  }
  std::string changed;
  icu::StringByteSink<std::string> sink(&changed);
  UErrorCode status = U_ZERO_ERROR;
  const icu::StringPiece piece(text.data(), static_cast<std::int32_t>(text.size()));
  if constexpr (Upper) {
    icu::CaseMap::utf8ToUpper("", 0, piece, sink, nullptr, status);
  } else {
    icu::CaseMap::utf8ToLower("", 0, piece, sink, nullptr, status);
  }
  return budget.keep(changed);
}

// In lower case. A capital starts a word after a small letter, or before one, as in HTTPStatus.
std::vector<std::string> words_of_name(Text name) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    const bool is_gap = c == '_' || c == '-' || c == ' ';
    const bool is_hump =
        i > 0 && is_upper(c) && (is_lower(name[i - 1]) || (i + 1 < name.size() && is_lower(name[i + 1])));
    if ((is_gap || is_hump) && !words.back().empty()) words.emplace_back();
    if (!is_gap) words.back() += is_upper(c) ? static_cast<char>(c ^ 0x20) : c;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

bool is_ascii(Text text) {
  char bits = 0;
  for (const char c : text) bits |= c;
  return (bits & 0x80) == 0;
}

std::int64_t count_characters(Text text) { return std::ranges::count_if(text, starts_character); }

std::size_t offset_of(Text text, std::int64_t index) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (starts_character(text[offset]) && index-- <= 0) return offset;
  }
  return text.size();
}

Text slice(Text text, std::int64_t from, std::int64_t to) {
  from = std::max<std::int64_t>(from, 0);
  text.remove_prefix(offset_of(text, from));
  if (to <= from) return text.substr(0, 0);
  return to - from >= std::ssize(text) ? text : text.substr(0, offset_of(text, to - from));
}

char32_t take_character(Text& text) {
  std::int32_t size = 0;
  UChar32 character = 0;
  U8_NEXT_OR_FFFD(text.data(), size, std::ssize(text), character);  // NOLINT: a library's macro
  text.remove_prefix(size);
  return character;
}

bool is_whitespace(char32_t character) { return u_isWhitespace(static_cast<UChar32>(character)) != 0; }

std::size_t find_text(Text text, Text part, std::size_t from) {
  if (part.empty()) return from <= text.size() ? from : Text::npos;
  if (from >= text.size()) return Text::npos;
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? Text::npos : static_cast<const char*>(found) - text.data();
}

std::size_t find_last_text(Text text, Text part) {
  if (part.size() <= 16) return text.rfind(part);
  const std::size_t found =
      find_text(std::string(text.rbegin(), text.rend()), std::string(part.rbegin(), part.rend()));
  return found == Text::npos ? found : text.size() - found - part.size();
}

std::int64_t index_at(Text text, std::size_t offset) {
  return offset == Text::npos ? -1 : count_characters(text.substr(0, offset));
}

Text trim(Text text) {
  const auto is_blank = [](unsigned char c) { return c <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

Text strip(Text text) {
  for (Text rest = text; !rest.empty() && is_whitespace(take_character(rest));) text = rest;
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && !starts_character(text[last])) --last;
    if (Text end = text.substr(last); !is_whitespace(take_character(end))) break;
    text = text.substr(0, last);
  }
  return text;
}

Text to_upper(Text text, Budget& budget) { return change_case<true>(text, budget); }
Text to_lower(Text text, Budget& budget) { return change_case<false>(text, budget); }

// An empty part is found around every character.
Text replace_all(Text text, Text part, Text by, Budget& budget) {
  std::size_t found = find_text(text, part);
  if (found == Text::npos) return text;
  std::string& out = budget.scratch();
  while (found != Text::npos) {
    out.append(text.substr(0, found)).append(by);
    budget.foresee(out.size());
    text.remove_prefix(found + part.size());
    found = !part.empty() ? find_text(text, part) : text.empty() ? Text::npos : offset_of(text, 1);
  }
  return budget.keep(out.append(text));
}

Text repeat(Text text, std::int64_t copies, Budget& budget) {
  const auto room =
      budget.allocate<char>(text.size() * std::clamp<std::int64_t>(copies, 0, Budget::most_bytes + 1));
  for (auto next = room.begin(); next != room.end();) next = std::ranges::copy(text, next).out;
  return {room.data(), room.size()};
}

Value list_of_texts(const std::vector<Text>& texts, Budget& budget) {
  const auto items = budget.allocate<Value>(texts.size());
  std::ranges::transform(texts, items.begin(), [](Text text) { return Value::of(text); });
  return Budget::collection(Kind::list, items);
}

std::string to_camel_case(Text name) {
  std::string result(name.substr(0, name.find_first_not_of('_')));
  const std::size_t start = result.size();
  for (std::string& word : words_of_name(name)) {
    if (result.size() > start && is_lower(word[0])) word[0] ^= 0x20;
    result += word;
  }
  return result;
}

std::string to_snake_case(Text name) {
  std::string result(name.substr(0, name.find_first_not_of('_')));
  const std::size_t start = result.size();
  for (const std::string& word : words_of_name(name)) result += (result.size() > start ? "_" : "") + word;
  return result;
}

}  // namespace edgemill::rules
