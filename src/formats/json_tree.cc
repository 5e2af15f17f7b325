// simdjson's On-Demand parser keeps a number's spelling but checks only what is visited, so we visit all.
#include "formats/json_tree.h"

#include <fmt/format.h>
#include <simdjson.h>

#include "core/names.h"

namespace edgemill {
namespace {

namespace ondemand = simdjson::ondemand;
static_assert(json_padding >= simdjson::SIMDJSON_PADDING);

// Each takes 40 bytes here, and may take two in the text.
constexpr JsonIndex most_json_values = 10'000'000;

bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

bool is_number(std::string_view token) {
  const auto accept = [&](char a, char b) {
    const bool found = token.starts_with(a) || token.starts_with(b);
    if (found) token.remove_prefix(1);
    return found;
  };
  const auto digits = [&] {
    std::size_t count = 0;
    while (count < token.size() && token[count] >= '0' && token[count] <= '9') ++count;
    token.remove_prefix(count);
    return count > 0;
  };
  accept('-', '-');
  // Python's json module writes these two by default.
  if (!accept('0', '0') && !digits()) return token == "NaN" || token == "Infinity";
  if (accept('.', '.') && !digits()) return false;
  if (accept('e', 'E')) {
    accept('+', '-');
    if (!digits()) return false;
  }
  return token.empty();
}

JsonTree::Parsed explain(simdjson::error_code error) {
  using enum JsonTree::Cause;
  switch (error) {
    case simdjson::MEMALLOC: throw std::bad_alloc();
    case simdjson::UTF8_ERROR: return {.fault = "the text is not UTF-8", .cause = encoding};
    case simdjson::UNCLOSED_STRING: return {.fault = "a string has no closing quote"};
    case simdjson::UNESCAPED_CHARS:
      return {.fault = "a string holds a raw tab, line break or control character"};
    case simdjson::STRING_ERROR: return {.fault = "a string has an invalid backslash escape"};
    case simdjson::DEPTH_ERROR:
      return {.fault = fmt::format("values nest more than {} deep", max_json_nesting), .cause = limit};
    case simdjson::CAPACITY:
      return {.fault = fmt::format("it holds more than {} values", most_json_values), .cause = limit};
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT: return {.fault = "it does not end with its closing bracket"};
    case simdjson::TRAILING_CONTENT: return {.fault = "more text follows the first value"};
    default: return {.fault = "a comma, colon, bracket or double quote is missing or out of place"};
  }
}

}  // namespace

class JsonTree::Builder {
 public:
  explicit Builder(JsonTree& tree) : tree_(tree), first_(tree.size()) {}

  // The text is an array or an object.
  Parsed add_container(std::string_view text) {
    thread_local ondemand::parser parser;
    ondemand::document document;
    ondemand::value root;
    auto error = parser.iterate(text, text.size() + json_padding).get(document);
    if (!error) error = document.get_value().get(root);
    if (!error) error = add(root, {}, 0);
    if (!error && !document.at_end()) error = simdjson::TRAILING_CONTENT;
    // The parser's buffers take several times the size of the largest text.
    if (text.size() > 1 << 20) parser = ondemand::parser();
    if (!bad_token_.empty()) return {.fault = quote(bad_token_) + " is not a value"};
    return error ? explain(error) : Parsed{.root = first_};
  }

 private:
  simdjson::error_code add(ondemand::value value, std::string_view key, int depth) {
    const std::string_view token = trim_json(value.raw_json_token());
    if (token.empty()) return simdjson::TAPE_ERROR;
    const JsonIndex index = tree_.size();
    if (index - first_ == most_json_values) return simdjson::CAPACITY;
    JsonValue& added = tree_.values_.emplace_back(JsonValue{key, token, index + 1});
    end_of_token_ = token.end();
    if (token.front() == '"') {
      added.kind = JsonKind::string;
      std::string_view content;
      if (token.size() >= 2 && token.back() == '"' && token.find('\\') == std::string_view::npos) {
        added.text = token.substr(1, token.size() - 2);
        // Skipping a string unread would take it for a key if a colon follows.
        return value.get_raw_json_string().error();
      }
      if (const auto error = value.get_string().get(content)) return error;
      added.text = tree_.keep(content);
    } else if (token == "[" || token == "{") {
      added.kind = token == "[" ? JsonKind::array : JsonKind::object;
      if (depth >= max_json_nesting) return simdjson::DEPTH_ERROR;
      if (const auto error = token == "[" ? add_items(value, depth) : add_members(value, depth)) return error;
      while (is_blank(*end_of_token_)) ++end_of_token_;
      tree_.values_[index].text = {token.begin(), ++end_of_token_};
      tree_.values_[index].end = tree_.size();
    } else if (is_number(token)) {
      added.kind = JsonKind::number;
    } else if (token == "true" || token == "false") {
      added.kind = JsonKind::boolean;
    } else if (token != "null") {
      if (token.find_first_of(",:]}") != 0) bad_token_ = token;
      return simdjson::TAPE_ERROR;
    }
    return simdjson::SUCCESS;
  }

  simdjson::error_code add_items(ondemand::value& value, int depth) {
    ondemand::array array;
    if (const auto error = value.get_array().get(array)) return error;
    for (auto item : array) {
      if (item.error()) return item.error();
      if (const auto error = add(item.value_unsafe(), {}, depth + 1)) return error;
    }
    return simdjson::SUCCESS;
  }

  simdjson::error_code add_members(ondemand::value& value, int depth) {
    ondemand::object object;
    if (const auto error = value.get_object().get(object)) return error;
    for (auto result : object) {
      if (result.error()) return result.error();
      ondemand::field& member = result.value_unsafe();
      std::string_view key = member.escaped_key();
      if (key.find('\\') != std::string_view::npos) {
        if (const auto error = member.unescaped_key(false).get(key)) return error;
        key = tree_.keep(key);
      }
      if (const auto error = add(member.value(), key, depth + 1)) return error;
    }
    return simdjson::SUCCESS;
  }

  JsonTree& tree_;
  JsonIndex first_;
  const char* end_of_token_ = nullptr;
  std::string_view bad_token_;
};

JsonTree::Parsed JsonTree::parse(std::string_view text) {
  text = trim_json(text);
  // On-Demand has another interface for a lone scalar; an array around it saves a second builder.
  const bool is_scalar = !text.starts_with('{') && !text.starts_with('[');
  if (is_scalar) text = keep(fmt::format("[{}]", text), json_padding);
  const JsonIndex first = size();
  // Growing a vector this large would hold it twice, while pages that are only reserved cost nothing.
  if (text.size() > 8 << 20) reserve(first + std::min<std::size_t>(text.size() / 2 + 1, most_json_values));
  Parsed parsed = Builder(*this).add_container(text);
  if (parsed.fault.empty() && is_scalar)
    parsed = size() == first + 2 ? Parsed{.root = first + 1} : Parsed{.fault = "it is not one value"};
  if (!parsed.fault.empty()) values_.resize(first);
  return parsed;
}

JsonIndex JsonTree::add_string(std::string_view text) {
  values_.push_back({.text = text, .end = size() + 1, .kind = JsonKind::string});
  return size() - 1;
}

JsonIndex JsonTree::add_strings(std::string_view whole, const std::vector<std::string_view>& items) {
  const JsonIndex array = size();
  values_.push_back({.text = whole, .kind = JsonKind::array});
  for (const std::string_view item : items) add_string(item);
  values_[array].end = size();
  return array;
}

bool JsonTree::name_items(JsonIndex array, const std::vector<std::string>& keys) {
  std::size_t count = 0;
  for_each_child(array, [&](JsonIndex item) {
    if (count < keys.size()) values_[item].key = keys[count];
    ++count;
  });
  values_[array].kind = JsonKind::object;
  return count == keys.size();
}

std::string_view JsonTree::keep(std::string_view text, std::size_t padding) {
  constexpr std::size_t chunk_bytes = 16 << 10;
  // Texts share a chunk, which never grows past its capacity and so never moves.
  if (kept_.empty() || kept_.back().capacity() - kept_.back().size() < text.size() + padding) {
    kept_.emplace_back().reserve(std::max(chunk_bytes, text.size() + padding));
  }
  std::string& chunk = kept_.back();
  chunk += text;
  return std::string_view(chunk).substr(chunk.size() - text.size());
}

std::string_view JsonTree::minified(JsonIndex index) {
  const std::string_view text = values_[index].text;
  std::string result(text.size() + json_padding, '\0');
  std::size_t length = 0;
  if (simdjson::minify(text.data(), text.size(), result.data(), length)) return text;
  return length == text.size() ? text : keep({result.data(), length});
}

std::string_view trim_json(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace edgemill
