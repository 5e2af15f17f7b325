// Columns and their types, from the values of a graph that declares none.
#pragma once

#include <nlohmann/json.hpp>

#include "edgemill/graph.h"

namespace edgemill {

// A binary value holds the text of a blob, a date or a timestamp, and has 1, 2 or 3 as its subtype.
using GraphValue = nlohmann::ordered_json;

class SampledTypes {
 public:
  void add(const GraphValue& value);
  // Of the objects that were added. A column of several types is string.
  std::vector<PropertyInfo> columns() const;

 private:
  std::string type() const;

  std::string kind_;
  bool has_long_integer_ = false;
  std::vector<std::string> names_;
  std::vector<SampledTypes> parts_;  // one for each name, or one for a list's items
};

// As a source's row.
std::string json_of(GraphValue row);

// A query's row. Where that is one node or map, its members are the columns.
GraphValue flatten(GraphValue row);

// Adds the columns that id_columns() names, for a composite id from the items of a list.
void add_id(GraphValue& row, const std::string& name, const GraphValue& id, std::size_t parts);

}  // namespace edgemill
