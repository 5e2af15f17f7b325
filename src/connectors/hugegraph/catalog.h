// A HugeGraph's schema.
#pragma once

#include "connectors/hugegraph/rest.h"
#include "core/schema.h"

namespace edgemill::hugegraph {

using Names = std::vector<std::string>;

struct PropertyKey {
  std::string data_type = "TEXT";
  std::string cardinality = "SINGLE";

  // The key for one of our types. What HugeGraph lacks is TEXT.
  static PropertyKey of(const arrow::DataType& type);
  Type type() const;
  bool can_hold(const PropertyKey& other) const;
  std::string text() const { return cardinality == "SINGLE" ? data_type : cardinality + " of " + data_type; }
};

struct Label {
  std::string name;
  std::int64_t id = 0;
  Names properties;
  Names nullable;
  Names keys;               // the primary or the sort keys
  std::string id_strategy;  // of vertices
  std::vector<std::pair<std::string, std::string>> links;
  std::int64_t parent_id = 0;  // of an edge label; its own if it has no parent
  bool has_index = true;
  std::map<std::string, std::string>
      own_types;  // which of our types a property had, where its key cannot tell

  bool has(const std::string& property) const { return std::ranges::count(properties, property) > 0; }
  bool needs(const std::string& property) const {
    return has(property) && std::ranges::count(nullable, property) == 0;
  }
};

// The entry of a label's user_data that has Label::own_types.
inline constexpr const char* own_types_key = "edgemill_types";

// The entry of a property key's user_data that has the seconds since 1970 at which we made it.
inline constexpr const char* made_at_key = "edgemill_made_at";

struct Catalog {
  // From the reply to GET schema.
  explicit Catalog(const Json& schema);

  // Of the parts of a vertex's id.
  std::vector<PropertyKey> id_keys(const Label& label) const;
  IdType id_type(const Label& label) const;

  std::map<std::string, PropertyKey> keys;
  std::vector<Label> vertices;
  std::vector<Label> edges;
  int clock_offset = 0;  // in minutes east of UTC, when we last made a key; else 0
};

}  // namespace edgemill::hugegraph
