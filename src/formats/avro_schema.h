// Avro schemas, as a graph of types.
#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace edgemill::avro {

enum class Kind {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  record,
  enumeration,
  array,
  map,
  choice,  // a union
  fixed,
};

struct Node;

struct Field {
  std::string name;
  std::vector<std::string> aliases;
  const Node* type = nullptr;
  std::optional<std::string> default_bytes;  // in the binary encoding
};

struct Node {
  Kind kind = Kind::null;
  std::string name;  // a full name, or a word such as "long" or "array"
  std::vector<std::string> aliases;
  std::vector<Field> fields;
  std::vector<std::string> symbols;
  std::optional<std::size_t> default_symbol;
  std::vector<const Node*> branches;
  const Node* items = nullptr;  // of an array, or a map's values
  std::size_t size = 0;         // of a fixed
  std::string logical;
  int precision = 0;
  int scale = 0;
};

// The branch beside null, where a union has only one. Any other type is itself.
const Node& without_null(const Node& type);
// The last part of its name, which also names it as a field of a union.
std::string short_name(const Node& type);

// Cheap to copy. Its nodes live as long as any copy.
class Schema {
 public:
  // Throws UsageError, which names `file`.
  Schema(std::string json, const std::string& file);

  const Node& root() const { return *root_; }
  const std::string& text() const { return parts_->text; }

 private:
  struct Parts {
    std::string text;
    std::deque<Node> nodes;
  };
  std::shared_ptr<const Parts> parts_;
  const Node* root_;
};

// Of an .avsc file.
Schema read_schema(const std::filesystem::path& file);

}  // namespace edgemill::avro
