#include "connectors/hugegraph/catalog.h"

#include <cmath>
#include <ctime>

#include <arrow/type.h>
#include <arrow/type_traits.h>

namespace edgemill::hugegraph {
namespace {

const std::vector<std::pair<std::string, Type>>& scalar_types() {
  static const std::vector<std::pair<std::string, Type>> types = {
      {"TEXT", arrow::utf8()},      {"BOOLEAN", arrow::boolean()}, {"INT", arrow::int32()},
      {"BYTE", arrow::int32()},     {"LONG", arrow::int64()},      {"FLOAT", arrow::float32()},
      {"DOUBLE", arrow::float64()}, {"DATE", timestamp_type()},    {"DATE", arrow::date32()},
      {"UUID", uuid_type()},        {"BLOB", arrow::binary()}};
  return types;
}

template <class T>
T field(const Json& object, const char* name, const T& otherwise = {}) {
  return object.contains(name) && !object[name].is_null() ? object[name].get<T>() : otherwise;
}

// The server stamps a key by its own clock, so with our stamp beside it that shows its zone.
std::optional<int> offset_of(const Json& user_data) {
  constexpr double quarter_hour = 900;
  std::tm shown{};
  if (!user_data.contains(made_at_key) ||
      strptime(field<std::string>(user_data, "~create_time").c_str(), "%Y-%m-%d %H:%M:%S", &shown) == nullptr)
    return std::nullopt;
  return 15 * static_cast<int>(std::round(
                  static_cast<double>(timegm(&shown) - field<std::int64_t>(user_data, made_at_key)) /
                  quarter_hour));
}

Label read_label(const Json& json, const char* keys) {
  Label label{.name = json.at("name"),
              .id = field<std::int64_t>(json, "id"),
              .properties = field<Names>(json, "properties"),
              .nullable = field<Names>(json, "nullable_keys"),
              .keys = field<Names>(json, keys),
              .has_index = field(json, "enable_label_index", true)};
  label.id_strategy =
      field<std::string>(json, "id_strategy", label.keys.empty() ? "AUTOMATIC" : "PRIMARY_KEY");
  for (const auto& link : field<std::vector<std::map<std::string, std::string>>>(json, "links"))
    label.links.insert(label.links.end(), link.begin(), link.end());
  if (label.links.empty() && json.contains("source_label"))
    label.links = {{field<std::string>(json, "source_label"), field<std::string>(json, "target_label")}};
  const Json own = Json::parse(field<std::string>(field(json, "user_data", Json::object()), own_types_key),
                               nullptr, false);
  if (own.is_object()) label.own_types = own;
  return label;
}

}  // namespace

PropertyKey PropertyKey::of(const arrow::DataType& type) {
  const bool is_list = type.id() == arrow::Type::LIST && type.field(0)->type()->num_fields() == 0;
  const auto found = std::ranges::find_if(scalar_types(), [&](const auto& each) {
    return each.second->Equals(is_list ? *type.field(0)->type() : type);
  });
  return {found == scalar_types().end() ? "TEXT" : found->first, !is_list       ? "SINGLE"
                                                                 : is_set(type) ? "SET"
                                                                                : "LIST"};
}

Type PropertyKey::type() const {
  const auto found = std::ranges::find(scalar_types(), data_type, &std::pair<std::string, Type>::first);
  const Type item = found == scalar_types().end() ? arrow::utf8() : found->second;
  return cardinality == "SINGLE" ? item : cardinality == "SET" ? set_type(item) : arrow::list(item);
}

// Values are converted exactly or rejected, so only the shape can never fit.
bool PropertyKey::can_hold(const PropertyKey& other) const {
  const auto is_number = [](const std::string& name) {
    return name == "BYTE" || name == "INT" || name == "LONG" || name == "FLOAT" || name == "DOUBLE";
  };
  const bool is_alike = data_type == other.data_type || other.data_type == "TEXT" ||
                        (is_number(data_type) && is_number(other.data_type));
  return is_alike &&
         (cardinality == other.cardinality || (cardinality == "LIST" && other.cardinality == "SET"));
}

Catalog::Catalog(const Json& schema) {
  for (const Json& key : field(schema, "propertykeys", Json::array())) {
    keys[key.at("name")] = {field<std::string>(key, "data_type", "TEXT"),
                            field<std::string>(key, "cardinality", "SINGLE")};
    clock_offset = offset_of(field(key, "user_data", Json::object())).value_or(clock_offset);
  }
  for (const Json& label : field(schema, "vertexlabels", Json::array()))
    vertices.push_back(read_label(label, "primary_keys"));
  const Json edge_labels = field(schema, "edgelabels", Json::array());
  for (const Json& label : edge_labels) edges.push_back(read_label(label, "sort_keys"));
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const Label* parent = find_named(edges, field<std::string>(edge_labels[i], "parent_label"));
    edges[i].parent_id = parent != nullptr ? parent->id : edges[i].id;
  }
}

std::vector<PropertyKey> Catalog::id_keys(const Label& label) const {
  if (label.id_strategy != "PRIMARY_KEY")
    return {{label.id_strategy == "CUSTOMIZE_STRING" ? "TEXT"
             : label.id_strategy == "CUSTOMIZE_UUID" ? "UUID"
                                                     : "LONG"}};
  std::vector<PropertyKey> parts(label.keys.size());
  std::ranges::transform(label.keys, parts.begin(), [&](const std::string& name) { return keys.at(name); });
  return parts;
}

IdType Catalog::id_type(const Label& label) const {
  IdType type;
  for (const PropertyKey& key : id_keys(label))
    type.push_back(arrow::is_integer(key.type()->id()) ? IdPartType::int64 : IdPartType::string);
  return type;
}

}  // namespace edgemill::hugegraph
