// Parsed JSON in which numbers keep their spelling.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace edgemill {

inline constexpr int max_json_nesting = 32;
// The parser may read this far past the end of a text.
inline constexpr std::size_t json_padding = 64;

enum class JsonKind : std::uint8_t { null, boolean, number, string, array, object };

using JsonIndex = std::uint32_t;

struct JsonValue {
  std::string_view key;   // where the value is a member of an object
  std::string_view text;  // of a string, its content; otherwise as written
  JsonIndex end = 0;      // the index after all that it contains
  JsonKind kind = JsonKind::null;
};

// Any number of JSON texts, each value followed by those that it contains. Adding invalidates references.
class JsonTree {
 public:
  // A null that every tree has, to stand for what is missing.
  static constexpr JsonIndex absent = 0;

  JsonTree() : values_(1, JsonValue{.end = 1}) {}

  const JsonValue& operator[](JsonIndex index) const { return values_[index]; }
  JsonIndex size() const { return static_cast<JsonIndex>(values_.size()); }
  void reserve(std::size_t count) { values_.reserve(count); }

  // Calls `visit` with the index of each item or member.
  template <class Visit>
  void for_each_child(JsonIndex parent, Visit visit) const {
    for (JsonIndex child = parent + 1; child < values_[parent].end; child = values_[child].end) visit(child);
  }

  enum class Cause : std::uint8_t { syntax, encoding, limit };
  struct Parsed {
    JsonIndex root = absent;
    std::string fault;  // empty, or why the text cannot be read
    Cause cause = Cause::syntax;
  };
  // The text must outlive the tree, and be followed by json_padding readable bytes.
  Parsed parse(std::string_view text);
  Parsed parse_copy(std::string_view text) { return parse(keep(text, json_padding)); }

  // These take texts that outlive the tree.
  JsonIndex add_string(std::string_view text);
  JsonIndex add_strings(std::string_view whole, const std::vector<std::string_view>& items);

  // Makes an array into an object with these keys, which outlive the tree. False if their number differs.
  bool name_items(JsonIndex array, const std::vector<std::string>& keys);

  // A copy that lives as long as the tree.
  std::string_view keep(std::string_view text, std::size_t padding = 0);
  // An array or object without the blanks between its tokens.
  std::string_view minified(JsonIndex index);

 private:
  class Builder;

  std::vector<JsonValue> values_;
  std::deque<std::string> kept_;
};

// The text without the blanks that JSON allows around a value.
std::string_view trim_json(std::string_view text);

}  // namespace edgemill
