// `su`: the functions of Apache Commons Lang's StringUtils that rules use most. None fails on short text.
#include <unicode/uchar.h>

#include "rules/define.h"
#include "rules/text.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

using MaybeText = std::optional<Text>;

// For the functions whose job is to deal with null.
Text or_empty(const Value& value, Budget& budget) { return to_text(value, budget); }

// A negative place counts from the end.
Text substring(Text text, std::int64_t from, std::int64_t to) {
  const std::int64_t length = from < 0 || to < 0 ? count_characters(text) : 0;
  return slice(text, from < 0 ? from + length : from, to < 0 ? to + length : to);
}

Text pad(Budget& budget, Text text, std::int64_t width, Text filler, bool on_left) {
  const std::int64_t length = count_characters(text);
  if (width <= length) return text;
  if (filler.empty()) filler = " ";
  const Text padding =
      slice(repeat(filler, (width - length - 1) / count_characters(filler) + 1, budget), 0, width - length);
  return budget.keep(budget.scratch().append(on_left ? padding : text).append(on_left ? text : padding));
}

Text before(Text text, std::size_t found) { return text.substr(0, found); }
Text after(Text text, Text part, std::size_t found) {
  return text.substr(found == Text::npos ? text.size() : found + part.size());
}

template <class Test>
bool has_only(Text text, Test test) {
  if (text.empty()) return false;
  while (!text.empty()) {
    if (!test(static_cast<UChar32>(take_character(text)))) return false;
  }
  return true;
}

// The runs of characters that are no separators.
template <class IsSeparator>
std::vector<Text> split(Budget& budget, Text text, IsSeparator is_separator) {
  std::vector<Text> parts;
  for (bool is_in_part = false; !text.empty();) {
    const char* start = text.data();
    const char32_t character = take_character(text);
    const bool was_in_part = std::exchange(is_in_part, !is_separator(character, Text(start, text.data())));
    if (!is_in_part) continue;
    if (!was_in_part) parts.emplace_back(start, 0);
    parts.back() = Text(parts.back().data(), text.data());
    budget.foresee(parts.size() * sizeof(Value));
  }
  return parts;
}

std::vector<Text> split_words(Budget& budget, Text text) {
  return split(budget, text, [](char32_t character, Text) { return is_whitespace(character); });
}

Text join(Budget& budget, const Value& items, Text separator) {
  std::string& out = budget.scratch();
  for (const Value& item : items.items()) {
    if (&item != items.first) out += separator;
    budget.foresee(out.size());
    append_text(out, item, budget);
  }
  return budget.keep(out);
}

// A letter that has no single capital, such as ß, stays.
Text with_first(Budget& budget, Text text, Text (*change)(Text, Budget&)) {
  const Text first = change(slice(text, 0, 1), budget);
  return count_characters(first) != 1 ? text
                                      : budget.keep(budget.scratch().append(first).append(slice(text, 1)));
}

void define_null_tools(Definitions& all) {
  const auto either = [](Operands operands) { return unite(operands[0].type, operands[1].type); };
  all.add("su.isEmpty", [](Budget& budget, Nullable text) { return or_empty(text, budget).empty(); });
  all.add("su.isNotEmpty", [](Budget& budget, Nullable text) { return !or_empty(text, budget).empty(); });
  all.add("su.isBlank", [](Budget& budget, Nullable text) { return strip(or_empty(text, budget)).empty(); });
  all.add("su.isNotBlank",
          [](Budget& budget, Nullable text) { return !strip(or_empty(text, budget)).empty(); });
  all.add("su.trimToEmpty", [](Budget& budget, Nullable text) { return trim(or_empty(text, budget)); });
  all.add("su.trimToNull", [](Text text) { return trim(text).empty() ? MaybeText() : trim(text); });
  all.add("su.defaultString", [](Budget& budget, Nullable text) { return or_empty(text, budget); });
  all.add("su.defaultString", either,
          [](Nullable text, Nullable other) { return text.is_null() ? other : text; });
  all.add("su.defaultIfEmpty", either, [](Budget& budget, Nullable text, Nullable other) {
    return or_empty(text, budget).empty() ? other : text;
  });
  all.add("su.defaultIfBlank", either, [](Budget& budget, Nullable text, Nullable other) {
    return strip(or_empty(text, budget)).empty() ? other : text;
  });
}

void define_parts(Definitions& all) {
  all.add("su.substring", [](Text text, std::int64_t from) { return substring(text, from, INT64_MAX); });
  all.add("su.substring",
          [](Text text, std::int64_t from, std::int64_t to) { return substring(text, from, to); });
  all.add("su.left", [](Text text, std::int64_t count) { return slice(text, 0, count); });
  all.add("su.right", [](Text text, std::int64_t count) {
    return slice(text, count_characters(text) - std::max<std::int64_t>(count, 0));
  });
  all.add("su.mid", [](Text text, std::int64_t from, std::int64_t count) {
    return slice(slice(text, from), 0, count);
  });
  all.add("su.substringBefore", [](Text text, Text part) { return before(text, find_text(text, part)); });
  all.add("su.substringAfter", [](Text text, Text part) { return after(text, part, find_text(text, part)); });
  all.add("su.substringBeforeLast",
          [](Text text, Text part) { return before(text, find_last_text(text, part)); });
  all.add("su.substringAfterLast",
          [](Text text, Text part) { return after(text, part, find_last_text(text, part)); });
  all.add("su.substringBetween", [](Text text, Text open, Text close) {
    const std::size_t start = find_text(text, open);
    const std::size_t end = start == Text::npos ? start : find_text(text, close, start + open.size());
    return end == Text::npos ? MaybeText() : before(text, end).substr(start + open.size());
  });
  all.add("su.removeStart",
          [](Text text, Text start) { return text.substr(text.starts_with(start) ? start.size() : 0); });
  all.add("su.removeEnd", [](Text text, Text end) {
    return before(text, text.size() - (text.ends_with(end) ? end.size() : 0));
  });

  const Typing texts = returns(ValueType::list_of({kinds(Kind::text)}));
  all.add("su.split", texts,
          [](Budget& budget, Text text) { return list_of_texts(split_words(budget, text), budget); });
  all.add("su.split", texts, [](Budget& budget, Text text, Text separators) {
    budget.spend(text.size() * separators.size() / 256);
    const auto is_separator = [&](char32_t, Text character) {
      return separators.find(character) != Text::npos;
    };
    return list_of_texts(split(budget, text, is_separator), budget);
  });
  all.add("su.join", [](Budget& budget, Of<kinds(Kind::list, Kind::set)> items, Text separator) {
    return join(budget, items, separator);
  });
}

void define_edits(Definitions& all) {
  all.add("su.capitalize", [](Budget& budget, Text text) { return with_first(budget, text, to_upper); });
  all.add("su.uncapitalize", [](Budget& budget, Text text) { return with_first(budget, text, to_lower); });
  all.add("su.camelCase", [](Budget& budget, Text text) { return budget.keep(to_camel_case(text)); });
  all.add("su.snakeCase", [](Budget& budget, Text text) { return budget.keep(to_snake_case(text)); });
  all.add("su.leftPad",
          [](Budget& budget, Text text, std::int64_t width) { return pad(budget, text, width, " ", true); });
  all.add("su.rightPad",
          [](Budget& budget, Text text, std::int64_t width) { return pad(budget, text, width, " ", false); });
  all.add("su.leftPad", [](Budget& budget, Text text, std::int64_t width, Text filler) {
    return pad(budget, text, width, filler, true);
  });
  all.add("su.rightPad", [](Budget& budget, Text text, std::int64_t width, Text filler) {
    return pad(budget, text, width, filler, false);
  });
  all.add("su.repeat",
          [](Budget& budget, Text text, std::int64_t count) { return repeat(text, count, budget); });
  all.add("su.replace", [](Budget& budget, Text text, Text part, Text by) {
    return part.empty() ? text : replace_all(text, part, by, budget);
  });
  all.add("su.remove",
          [](Budget& budget, Text text, Text part) { return replace_all(text, part, "", budget); });
  all.add("su.normalizeSpace", [](Budget& budget, Text text) {
    return join(budget, list_of_texts(split_words(budget, replace_all(text, "\u00A0", " ", budget)), budget),
                " ");
  });
  all.add("su.deleteWhitespace", [](Budget& budget, Text text) {
    return join(budget, list_of_texts(split_words(budget, text), budget), "");
  });
  all.add("su.reverse", [](Budget& budget, Text text) {
    const auto room = budget.allocate<char>(text.size());
    while (!text.empty()) {
      const char* start = text.data();
      take_character(text);
      std::copy(start, text.data(), room.begin() + std::ssize(text));
    }
    return Text(room.data(), room.size());
  });
}

}  // namespace

void define_string_tools(Definitions& all) {
  for (const std::string name : {"trim", "strip", "length", "indexOf", "lastIndexOf", "contains",
                                 "startsWith", "endsWith", "equals", "equalsIgnoreCase", "toString"}) {
    all.alias("su." + name, '.' + name);
  }
  all.alias("su.upperCase", ".toUpperCase");
  all.alias("su.lowerCase", ".toLowerCase");
  all.add("su.isNumeric", [](Text text) { return has_only(text, u_isdigit); });
  all.add("su.isAlpha", [](Text text) { return has_only(text, u_isalpha); });
  all.add("su.isAlphanumeric", [](Text text) { return has_only(text, u_isalnum); });
  all.add("su.containsIgnoreCase", [](Budget& budget, Text text, Text part) {
    return find_text(to_lower(text, budget), to_lower(part, budget)) != Text::npos;
  });
  all.add("su.countMatches", [](Budget& budget, Nullable whole, Nullable sought) {
    const Text text = or_empty(whole, budget);
    const Text part = or_empty(sought, budget);
    std::int64_t count = 0;
    for (std::size_t at = 0; !part.empty() && (at = find_text(text, part, at)) != Text::npos;
         at += part.size())
      ++count;
    return count;
  });
  define_null_tools(all);
  define_parts(all);
  define_edits(all);
}

}  // namespace edgemill::rules
