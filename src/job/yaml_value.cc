#include "job/yaml_value.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "core/names.h"
#include "job/yaml_text.h"

namespace edgemill::job {
namespace {

constexpr std::size_t most_merged_maps = 100;
constexpr std::size_t most_mistakes = 1000;

bool is_unquoted(const YAML::Node& node) { return node.IsScalar() && node.Tag() == "?"; }

int line_of(const YAML::Node& node) { return node.Mark().line + 1; }

bool has(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

// What other tools call our keys.
std::string usual_meaning(const std::string& key, const std::vector<std::string>& known) {
  static const std::map<std::string, std::string> keys = {
      {"nodes", "vertices"},
      {"vertex", "vertices"},
      {"relationships", "edges"},
      {"output", "into"},
      {"file", "path"},
      {"files", "path"},
      {"separator", "delimiter"},
      {"sep", "delimiter"},
      {"charset", "encoding"},
      {"na_values", "null_values"},
      {"null", "null_values"},
      {"skip", "skip_lines"},
      {"src", "from"},
      {"dst", "to"},
      {"columns", "properties"},
  };
  const auto found = keys.find(fold_name(key));
  return found != keys.end() && has(known, found->second) ? found->second : key;
}

}  // namespace

Value::Value(ReadingContext& context, const YAML::Node& node, std::string key, int line)
    : context_(&context), node_(node), key_(std::move(key)), line_(line) {}

bool Value::is_null_word() const { return is_unquoted(node_) && scalar_text(node_) == "null"; }

void Value::mistake(std::string what, std::string fix) const {
  // An alias shows one node in several places, but its mistake is made once.
  const auto is_same = [&](const Problem& other) { return other.line == line_ && other.what == what; };
  if (context_->mistakes.size() >= most_mistakes || std::ranges::any_of(context_->mistakes, is_same)) return;
  context_->mistakes.push_back(
      {.file = context_->file, .line = line_, .what = std::move(what), .fix = std::move(fix)});
}

void Value::wrong(const std::string& expected, std::string fix) const {
  const std::string found = node_.IsScalar() ? quote(scalar_text(node_))
                            : is_list()      ? "a list"
                            : is_map()       ? "a map"
                                             : "empty";
  mistake(fmt::format("{} must be {}, not {}", quote(key_), expected, found), std::move(fix));
}

std::optional<std::string> Value::look_up(const std::string& variable) const {
  if (const auto given = context_->variables.find(variable); given != context_->variables.end())
    return given->second;
  const char* inherited = std::getenv(variable.c_str());
  return inherited != nullptr ? std::optional<std::string>(inherited) : std::nullopt;
}

// The text of a block starts below its | sign.
int Value::first_line_of_text() const {
  std::string_view rest = context_->yaml;
  for (int line = 1; line < line_of(node_); ++line) rest.remove_prefix(rest.find('\n') + 1);
  static const RE2 opens_block(R"((^|[:-]\s)\s*(&\S+\s+)?[|>][-+\d]*\s*(#.*)?$)");
  return line_of(node_) + (RE2::PartialMatch(rest.substr(0, rest.find('\n')), opens_block) ? 1 : 0);
}

std::optional<Rule> Value::rule() const {
  if (!node_.IsScalar()) {
    wrong("text", "put the rule on the next lines, indented, after a | sign");
    return std::nullopt;
  }
  Rule rule{scalar_text(node_), first_line_of_text()};
  static const RE2 variable(R"(\$\{([^{}]*)\})");
  std::string_view rest = rule.text;
  for (std::string name; RE2::FindAndConsume(&rest, variable, &name);) {
    if (const auto value = look_up(name)) rule.variables[name] = *value;
  }
  return rule;
}

std::optional<std::string> Value::substitute(const std::string& written) const {
  std::string text;
  bool complete = true;
  for (std::string_view rest = written; !rest.empty();) {
    if (rest.starts_with("$${")) {
      text += "${";
      rest.remove_prefix(3);
    } else if (!rest.starts_with("${")) {
      text += rest[0];
      rest.remove_prefix(1);
    } else if (const std::size_t end = rest.find('}'); end == std::string_view::npos) {
      mistake(fmt::format("{} has a ${{ with no closing }}", quote(key_)),
              "write ${NAME} for a variable, or $${ for those two characters");
      return std::nullopt;
    } else {
      const std::string name(rest.substr(2, end - 2));
      rest.remove_prefix(end + 1);
      if (const auto value = look_up(name)) {
        text += *value;
      } else {
        mistake(fmt::format("${{{}}} has no value", name),
                fmt::format("add --set {}=VALUE, or set it in the environment", name));
        complete = false;
      }
    }
  }
  return complete ? std::optional(text) : std::nullopt;
}

std::optional<std::string> Value::text() const {
  if (node_.IsScalar()) return substitute(scalar_text(node_));
  if (node_.IsNull()) {
    mistake(quote(key_) + " has no value", "give it one, in quotes if it is a sign such as # , or !");
  } else {
    wrong("a single value");
  }
  return std::nullopt;
}

std::string Value::name() const {
  const auto name = text();
  if (name == "") mistake(quote(key_) + " is empty", "give it a value, in quotes if it is a sign such as |");
  return name.value_or("");
}

std::optional<bool> Value::boolean() const {
  const auto word = text();
  if (!word) return std::nullopt;
  if (has({"true", "yes", "on"}, fold_name(*word))) return true;
  if (has({"false", "no", "off"}, fold_name(*word))) return false;
  wrong("true or false");
  return std::nullopt;
}

std::optional<std::size_t> Value::choice(const std::vector<std::string>& words) const {
  const auto word = text();
  if (!word) return std::nullopt;
  const auto index = find_name(words, *word);
  const std::string hint = index ? "" : suggest(*word, words, "");
  if (!index) wrong(fmt::to_string(fmt::join(words, " or ")), hint.starts_with("did you mean") ? hint : "");
  return index;
}

std::vector<Value> Value::items() const {
  if (!is_list()) return {*this};
  std::vector<Value> items;
  for (const YAML::Node& item : node_) {
    items.emplace_back(*context_, item, key_, item.IsNull() ? line_ : line_of(item));
  }
  return items;
}

std::vector<Value> Value::entries() const {
  std::vector<Value> entries;
  std::vector<YAML::Node> visited;
  add_entries(entries, visited);
  return entries;
}

void Value::add_entries(std::vector<Value>& entries, std::vector<YAML::Node>& visited) const {
  if (std::ranges::any_of(visited, [&](const YAML::Node& map) { return map.is(node_); })) return;
  if (visited.size() > most_merged_maps) {
    mistake(fmt::format("more than {} maps are merged here", most_merged_maps), "write their keys out");
    return;
  }
  visited.push_back(node_);

  std::set<std::string> overridden;
  for (const Value& entry : entries) overridden.insert(entry.key());
  std::map<std::string, int> first_lines;
  std::vector<Value> merges;
  for (const auto& pair : node_) {
    const int line = line_of(pair.first);
    if (!pair.first.IsScalar()) {
      Value(*context_, pair.first, "key", line).wrong("a name");
    } else if (is_unquoted(pair.first) && pair.first.Scalar() == "<<") {
      merges.emplace_back(*context_, pair.second, "<<", line);
    } else if (const auto key = Value(*context_, pair.first, "key", line).text()) {
      const Value entry(*context_, pair.second, *key, line);
      if (const auto [first, is_new] = first_lines.emplace(*key, line); !is_new) {
        entry.mistake(fmt::format("{} is given twice, first on line {}", quote(*key), first->second),
                      "keep one of them");
      } else if (!overridden.contains(*key)) {
        entries.push_back(entry);
      }
    }
  }
  for (const Value& merge : merges) {
    for (const Value& merged : merge.items()) {
      if (merged.is_map()) {
        merged.add_entries(entries, visited);
      } else {
        merge.wrong("the alias of a map, such as *defaults");
      }
    }
  }
}

Fields::Fields(const Value& map, std::string owner, const std::string& example)
    : map_(map), owner_(std::move(owner)), entries_(map.is_map() ? map.entries() : std::vector<Value>()) {
  if (!map.is_map()) map.mistake(owner_ + " must be a map of keys", "write it as " + example);
}

std::optional<Value> Fields::literal(const std::string& key) {
  known_.push_back(key);
  const auto found = std::ranges::find(entries_, key, &Value::key);
  return found == entries_.end() ? std::nullopt : std::optional(*found);
}

std::optional<Value> Fields::optional(const std::string& key) {
  auto value = literal(key);
  return value && value->is_null_word() ? std::nullopt : value;
}

std::optional<Value> Fields::required(const std::string& key, const std::string& example) {
  auto value = literal(key);
  if (!value && map_.is_map()) missing_.emplace_back(key, example);
  return value;
}

void Fields::finish() const {
  std::vector<std::string> fixes;
  for (const Value& entry : entries_) {
    const std::string& key = entry.key();
    if (has(known_, key) || key.starts_with("x-")) continue;
    // Between braces, label:account is one key with no value.
    const std::string meant = key.substr(0, key.find(':'));
    fixes.push_back(suggest(usual_meaning(meant, known_), known_, "keys"));
    entry.mistake(fmt::format("{} has no key {}", owner_, quote(meant == key ? key : meant + ":...")),
                  meant == key ? fixes.back() : "put a space after the colon");
  }
  for (const auto& [key, example] : missing_) {
    const bool is_misspelt = has(fixes, suggest(key, {key}, "keys"));
    if (is_misspelt) continue;
    map_.mistake(fmt::format("{} needs {}", owner_, quote(key)), fmt::format("add {}: {}", key, example));
  }
}

}  // namespace edgemill::job
