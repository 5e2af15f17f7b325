// Reading typed values out of a job's YAML. Nothing here throws: a mistake is noted, and the value that it
// spoils comes back empty.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <yaml-cpp/yaml.h>

#include "edgemill/job.h"

namespace edgemill::job {

struct ReadingContext {
  const std::string& file;
  const Variables& variables;
  std::vector<Problem>& mistakes;
  std::string_view yaml;
};

// A YAML node, with the key and the line that it stands under.
class Value {
 public:
  Value(ReadingContext& context, const YAML::Node& node, std::string key, int line);
  Value(const Value&) = default;
  // Assigning to a YAML::Node would change the document.
  Value& operator=(const Value&) = delete;

  const std::string& key() const { return key_; }
  int line() const { return line_; }
  bool is_map() const { return node_.IsMap(); }
  bool is_list() const { return node_.IsSequence(); }
  bool is_null_word() const;  // as JSON writes a value that is not set
  bool is_absent() const { return node_.IsNull() || is_null_word(); }

  // With every ${NAME} replaced. Unset after a mistake.
  std::optional<std::string> text() const;
  // The text as it was written, with the values of its variables beside it.
  std::optional<Rule> rule() const;
  // Like text(), for a value that may not be empty.
  std::string name() const;
  std::optional<bool> boolean() const;
  // The index of the word that was written.
  std::optional<std::size_t> choice(const std::vector<std::string>& words) const;
  // The items of a list, or else this value alone.
  std::vector<Value> items() const;
  // The entries of a map, with those of its merge keys (<<).
  std::vector<Value> entries() const;

  void mistake(std::string what, std::string fix) const;
  // "KEY must be EXPECTED, not ...", showing the value as it was written so that no variable is revealed.
  void wrong(const std::string& expected, std::string fix = {}) const;

 private:
  std::optional<std::string> look_up(const std::string& variable) const;
  int first_line_of_text() const;
  std::optional<std::string> substitute(const std::string& written) const;
  void add_entries(std::vector<Value>& entries, std::vector<YAML::Node>& visited) const;

  ReadingContext* context_;
  YAML::Node node_;
  std::string key_;
  int line_;
};

// A map with fixed keys. Ask for each key that it may have, then call finish().
class Fields {
 public:
  // `owner` names the map in messages, and `example` shows its shape.
  Fields(const Value& map, std::string owner, const std::string& example);

  // For a key whose value may be the word null, such as a column's name.
  std::optional<Value> literal(const std::string& key);
  // Unset also where the value is null.
  std::optional<Value> optional(const std::string& key);
  std::optional<Value> required(const std::string& key, const std::string& example);
  // Reports unknown and missing keys.
  void finish() const;

 private:
  Value map_;
  std::string owner_;
  std::vector<Value> entries_;
  std::vector<std::string> known_;
  std::vector<std::pair<std::string, std::string>> missing_;  // each key, and an example of its value
};

}  // namespace edgemill::job
