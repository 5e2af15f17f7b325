// The labels of a graph, as every target sees them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/types.h"

namespace edgemill {

enum class IdPartType { string, int64 };
using IdType = std::vector<IdPartType>;

inline const char* id_part_name(IdPartType type) { return type == IdPartType::int64 ? "int64" : "string"; }

struct Property {
  std::string name;
  Type type;
};

struct VertexLabel {
  std::string name;
  IdType id_type;
  std::vector<Property> properties;
  bool made_by_edges = false;  // so an edge creates its missing ends by default
};

struct EdgeLabel {
  std::string name;
  std::vector<std::pair<std::string, std::string>> ends;
  std::vector<Property> properties;
  std::optional<std::vector<Property>> key;  // unset: every row is an edge
};

struct Schema {
  std::vector<VertexLabel> vertices;
  std::vector<EdgeLabel> edges;
};

// The store keeps columns of its own under these names.
inline bool is_reserved_property(std::string_view name) {
  return name == "_id" || name == "_from" || name == "_to" || name == "_key" || name.starts_with("_mirror:");
}

// The item of that name, or null.
template <class Items>
auto* find_named(Items& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](const auto& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace edgemill
