#include "formats/avro_schema.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "core/names.h"
#include "core/small_file.h"
#include "edgemill/error.h"
#include "formats/avro_json.h"
#include "formats/json_config.h"

namespace edgemill::avro {
namespace {

// In the order of Kind.
const std::vector<std::string> primitives = {"null",  "boolean", "int",   "long",
                                             "float", "double",  "bytes", "string"};

std::string qualified(const std::string& name, const std::string& space) {
  return space.empty() || name.find('.') != std::string::npos ? name : space + '.' + name;
}

class Parser {
 public:
  explicit Parser(std::deque<Node>& nodes) : nodes_(nodes) {}

  const Node* parse_all(const Config& schema) {
    const Node* root = parse(schema, "");
    // A default may be of a type that was still being read. Inner records come first.
    for (const auto& [field, value] : defaults_) {
      std::string bytes;
      // As in Java, an unfit default counts as none, since old writers did not check them.
      if (encode_json(*field->type, value.json(), JsonForm::of_default, bytes))
        field->default_bytes = std::move(bytes);
    }
    return root;
  }

 private:
  const Node* parse(const Config& schema, const std::string& space) {
    if (!schema) schema.refuse("has no type", "write the null type in quotes");
    if (schema.json().is_array()) return parse_union(schema, space);
    const Config type = schema.is_object() ? schema["type"] : schema;
    if (!type.json().is_string()) {
      if (!schema.is_object()) schema.refuse("is no type");
      return parse(type, space);
    }
    const std::string word = type.text();
    const auto primitive = std::ranges::find(primitives, word);
    if (primitive != primitives.end())
      return &add(static_cast<Kind>(primitive - primitives.begin()), word, schema);
    if (schema.is_object()) {
      if (word == "record" || word == "error") return parse_record(schema, space);
      if (word == "enum") return parse_enum(schema, space);
      if (word == "fixed") {
        Node& node = add_named(Kind::fixed, schema, space);
        node.size = schema.required("size").count();
        return &node;
      }
      if (word == "array" || word == "map") {
        Node& node = add(word == "map" ? Kind::map : Kind::array, word, schema);
        node.items = parse(schema[word == "map" ? "values" : "items"], space);
        return &node;
      }
    }
    for (const std::string& name : {qualified(word, space), word}) {
      if (named_.contains(name)) return named_.at(name);
    }
    std::vector<std::string> known = primitives;
    for (const auto& [name, node] : named_) known.push_back(name);
    type.refuse("names the unknown type " + quote(word), suggest(word, known, "types"));
  }

  Node& add(Kind kind, const std::string& name, const Config& schema) {
    Node& node = nodes_.emplace_back(Node{kind, name});
    if (!schema.is_object() || !schema["logicalType"].json().is_string()) return node;
    node.logical = schema["logicalType"].text();
    const auto digits = [&](const char* key) {
      const Json value = schema[key].json();
      return value.is_number_unsigned() && value < 1000 ? value.get<int>() : 0;
    };
    node.precision = digits("precision");
    node.scale = digits("scale");
    return node;
  }

  Node& add_named(Kind kind, const Config& schema, const std::string& space) {
    Node& node =
        add(kind, qualified(schema.required("name").text(), schema["namespace"].text(space)), schema);
    node.aliases = schema["aliases"].texts();
    if (!named_.emplace(node.name, &node).second) schema.refuse("defines " + quote(node.name) + " again");
    return node;
  }

  const Node* parse_record(const Config& schema, const std::string& space) {
    Node& node = add_named(Kind::record, schema, space);
    if (!schema["fields"].json().is_array()) schema["fields"].refuse("must be a list");
    const std::size_t dot = node.name.rfind('.');
    const std::vector<Config> fields = schema["fields"].items();
    node.fields.reserve(fields.size());
    std::set<std::string> names;
    for (const Config& field : fields) {
      Field& added = node.fields.emplace_back(field.required("name").text(), field["aliases"].texts());
      if (!names.insert(added.name).second) field.refuse("repeats the field " + quote(added.name));
      added.type = parse(field["type"], dot == std::string::npos ? "" : node.name.substr(0, dot));
      if (field.json().contains("default")) defaults_.emplace_back(&added, field["default"]);
    }
    return &node;
  }

  const Node* parse_enum(const Config& schema, const std::string& space) {
    Node& node = add_named(Kind::enumeration, schema, space);
    node.symbols = schema["symbols"].texts();
    if (std::set(node.symbols.begin(), node.symbols.end()).size() != node.symbols.size())
      schema["symbols"].refuse("repeats a symbol");
    if (const Config fallback = schema["default"]) {
      node.default_symbol = std::ranges::find(node.symbols, fallback.text()) - node.symbols.begin();
      if (node.default_symbol == node.symbols.size()) fallback.refuse("is none of the symbols");
    }
    return &node;
  }

  const Node* parse_union(const Config& schema, const std::string& space) {
    Node& node = add(Kind::choice, "union", schema);
    std::set<std::string> names;
    for (const Config& item : schema.items()) {
      const Node* branch = node.branches.emplace_back(parse(item, space));
      if (branch->kind == Kind::choice) item.refuse("is a union directly in a union");
      if (!names.insert(branch->name).second)
        item.refuse(fmt::format("is a second {} in a union", branch->name));
    }
    return &node;
  }

  std::deque<Node>& nodes_;
  std::map<std::string, const Node*> named_;
  std::vector<std::pair<Field*, Config>> defaults_;
};

}  // namespace

const Node& without_null(const Node& type) {
  const auto is_value = [](const Node* branch) { return branch->kind != Kind::null; };
  return std::ranges::count_if(type.branches, is_value) == 1 ? **std::ranges::find_if(type.branches, is_value)
                                                             : type;
}

std::string short_name(const Node& type) { return type.name.substr(type.name.rfind('.') + 1); }

Schema::Schema(std::string json, const std::string& file) {
  const auto parts = std::make_shared<Parts>(std::move(json));
  root_ = Parser(parts->nodes).parse_all(Config(file, parts->text));
  parts_ = parts;
}

Schema read_schema(const std::filesystem::path& file) {
  const std::string text = read_small_file(file.lexically_normal(), "give an Avro schema, as JSON");
  return {text.substr(text.starts_with("\uFEFF") ? 3 : 0), file.lexically_normal()};
}

}  // namespace edgemill::avro
