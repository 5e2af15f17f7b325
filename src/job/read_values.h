// The kinds of value that all parts of a job have.
#pragma once

#include <algorithm>
#include <charconv>
#include <map>

#include "core/names.h"
#include "job/yaml_value.h"

namespace edgemill::job {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number >= 0 ? std::optional(number) : std::nullopt;
}

template <class Number>
std::optional<Number> read_number(const std::optional<Value>& value, const std::string& expected,
                                  Number least = 0) {
  const auto text = value ? value->text() : std::nullopt;
  const auto number = text ? parse_number<Number>(*text) : std::nullopt;
  if (number && *number >= least) return number;
  if (text) value->wrong(expected);
  return std::nullopt;
}

inline std::string name_of(const std::optional<Value>& value) { return value ? value->name() : ""; }

// One name or a list of them. Empty if any is spoilt, so that the rest is not mistaken for the whole.
inline std::vector<std::string> read_names(const std::optional<Value>& value) {
  std::vector<std::string> names;
  if (!value) return names;
  for (const Value& item : value->items()) names.push_back(item.name());
  if (names.empty()) value->mistake(quote(value->key()) + " is an empty list", "list at least one");
  if (std::ranges::any_of(names, &std::string::empty)) names.clear();
  return names;
}

inline std::vector<Value> read_entries(const std::optional<Value>& value, const std::string& example) {
  if (value && value->is_map()) return value->entries();
  if (value) value->wrong("a map", "write it as " + example);
  return {};
}

inline std::map<std::string, std::string> read_settings(const std::optional<Value>& value) {
  std::map<std::string, std::string> settings;
  for (const Value& entry : read_entries(value, "{NAME: VALUE}"))
    settings[entry.key()] = entry.text().value_or("");
  return settings;
}

}  // namespace edgemill::job
