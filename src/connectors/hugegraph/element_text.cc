#include "connectors/hugegraph/element_text.h"

#include <arrow/api.h>
#include <fmt/format.h>

#include "connectors/hugegraph/ids.h"
#include "core/cast.h"
#include "core/json_text.h"
#include "core/names.h"
#include "formats/json_values.h"

namespace edgemill::hugegraph {
namespace {

template <class T>
T value_at(const arrow::Array& array, std::int64_t row) {
  return array.data()->GetValues<T>(1)[row];
}

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

// Null if HugeGraph can hold it.
const char* find_flaw(const arrow::Array& array, std::int64_t row, const PropertyKey& key) {
  if (array.IsNull(row)) return nullptr;
  switch (array.type_id()) {
    case arrow::Type::TIMESTAMP:
      return value_at<std::int64_t>(array, row) % 1000 == 0 ? nullptr : "has a part of a millisecond";
    case arrow::Type::FLOAT: return std::isfinite(value_at<float>(array, row)) ? nullptr : "is not finite";
    case arrow::Type::DOUBLE: return std::isfinite(value_at<double>(array, row)) ? nullptr : "is not finite";
    case arrow::Type::INT32:
      return std::in_range<std::int8_t>(value_at<std::int32_t>(array, row)) || key.data_type != "BYTE"
                 ? nullptr
                 : "is more than a byte";
    case arrow::Type::LIST: {
      const auto& lists = static_cast<const arrow::ListArray&>(array);
      for (std::int64_t item = lists.value_offset(row); item < lists.value_offset(row + 1); ++item) {
        if (const char* flaw = lists.values()->IsNull(item) ? "has a null in its list"
                                                            : find_flaw(*lists.values(), item, key))
          return flaw;
      }
      return nullptr;
    }
    default: return nullptr;
  }
}

void append_value(std::string& out, const arrow::Array& array, std::int64_t row) {
  if (array.type_id() == arrow::Type::TIMESTAMP) {
    out += fmt::format_int(value_at<std::int64_t>(array, row) / 1000).c_str();
  } else if (array.type_id() == arrow::Type::BINARY) {
    // In hex, since the server would take base64 that starts with 0x for that.
    out += "\"0x";
    for (const char byte : static_cast<const arrow::BinaryArray&>(array).GetView(row))
      fmt::format_to(std::back_inserter(out), "{:02x}", static_cast<unsigned char>(byte));
    out += '"';
  } else if (array.type_id() == arrow::Type::LIST) {
    const auto& lists = static_cast<const arrow::ListArray&>(array);
    out += '[';
    for (std::int64_t item = lists.value_offset(row); item < lists.value_offset(row + 1); ++item)
      append_value(out += out.ends_with('[') ? "" : ",", *lists.values(), item);
    out += ']';
  } else {
    append_json(out, array, row);
  }
}

void append_member(std::string& out, std::string_view member, const arrow::Array& array, std::int64_t row) {
  if (array.IsNull(row)) return;
  if (!out.ends_with('{')) out += ',';
  append_value(out += member, array, row);
}

void append_key_value(std::string& out, const arrow::Array& array, std::int64_t row,
                      std::string_view escaped) {
  switch (array.type_id()) {
    case arrow::Type::INT32: return append_number(out, value_at<std::int32_t>(array, row));
    case arrow::Type::INT64: return append_number(out, value_at<std::int64_t>(array, row));
    case arrow::Type::TIMESTAMP: return append_number(out, value_at<std::int64_t>(array, row) / 1000);
    case arrow::Type::FLOAT:
      return append_number(out, sortable(std::bit_cast<std::int32_t>(value_at<float>(array, row))));
    case arrow::Type::DOUBLE:
      return append_number(out, sortable(std::bit_cast<std::int64_t>(value_at<double>(array, row))));
    case arrow::Type::STRING:
      return append_escaped(out, static_cast<const arrow::StringArray&>(array).GetView(row), escaped);
    default: return append_text(out, array, row);
  }
}

}  // namespace

ElementText::ElementText(const Catalog& catalog, const ServerMapping& mapping)
    : mapping_(mapping),
      label_(*find_named(mapping.is_edges() ? catalog.edges : catalog.vertices, mapping.label)) {
  for (const EndShape& end : mapping.ends) {
    const Label& label = *find_named(catalog.vertices, end.label);
    ends_.push_back({label, catalog.id_keys(label)});
  }
  for (const Property& part : mapping.key)
    key_.push_back({json_string(part.name) + ':', catalog.keys.at(part.name)});
  for (const Property& property : mapping.mode == Mode::remove ? std::vector<Property>() : mapping.properties)
    properties_.push_back({json_string(property.name) + ':', catalog.keys.at(property.name),
                           std::ranges::count(label_.keys, property.name) == 0});
  if (mapping.is_edges())
    edge_start_ =
        fmt::format(R"({{"label":{},"outVLabel":{},"inVLabel":{},"outV":)", json_string(label_.name),
                    json_string(ends_[0].label.name), json_string(ends_[1].label.name));
}

void ElementText::adapt(Elements& elements) const {
  static const Caster caster(Converter({.blob_format = "base64"}), convert_json);
  const auto convert = [&](std::shared_ptr<arrow::Array>& column, const PropertyKey& key,
                           const std::string& name, std::size_t end) {
    std::vector<RowFault> faults;
    column = caster.cast(column, key.type(), 0, faults);
    for (const RowFault& fault : faults)
      elements.reject(
          fault.row, end, fmt::format("HugeGraph cannot hold {}: {}", name, fault.what),
          fmt::format(
              "the server's type for it is {}; change the value by a rule, or give the property another name",
              key.text()));
    for (std::int64_t row = 0; row < elements.count; ++row) {
      if (const char* flaw = find_flaw(*column, row, key))
        elements.reject(row, end, fmt::format("HugeGraph cannot hold {}, which {}", name, flaw),
                        "change it by a rule, or make it a string");
    }
  };
  for (std::size_t end = 0; end < ends_.size(); ++end) {
    for (std::size_t part = 0; part < ends_[end].keys.size(); ++part)
      convert(elements.ends[end].at(part), ends_[end].keys[part], "the id", end);
  }
  for (std::size_t i = 0; i < key_.size(); ++i)
    convert(elements.key[i], key_[i].key, quote(mapping_.key[i].name), 2);
  for (std::size_t i = 0; i < properties_.size(); ++i)
    convert(elements.properties[i], properties_[i].key, quote(mapping_.properties[i].name), 2);
}

std::string ElementText::plain_id(const Elements& elements, std::size_t end, std::int64_t row) const {
  std::string id;
  if (ends_[end].label.id_strategy != "PRIMARY_KEY") {
    append_text(id, *elements.ends[end][0], row);
    return id;
  }
  id = std::to_string(ends_[end].label.id);
  for (char separator = ':'; const auto& part : elements.ends[end])
    append_key_value(id += std::exchange(separator, '!'), *part, row, ":!");
  return id;
}

std::string ElementText::vertex_id(const Elements& elements, std::size_t end, std::int64_t row) const {
  const bool is_number =
      ends_[end].label.id_strategy != "PRIMARY_KEY" && ends_[end].keys[0].data_type == "LONG";
  return is_number ? plain_id(elements, end, row) : json_string(plain_id(elements, end, row));
}

std::string ElementText::route_id(const Elements& elements, std::size_t end, std::int64_t row) const {
  return (ends_[end].label.id_strategy == "CUSTOMIZE_UUID" ? "U" : "") + vertex_id(elements, end, row);
}

std::string ElementText::edge_id(const Elements& elements, std::int64_t row, bool has_parent_id) const {
  const auto append_end = [&](std::string& out, std::size_t end) {
    const char first = route_id(elements, end, row)[0];
    append_escaped(out += first == '"' ? 'S' : first == 'U' ? 'U' : 'L', plain_id(elements, end, row), ">");
  };
  std::string sort_values;
  for (const std::string& name : label_.keys) {
    if (&name != label_.keys.data()) sort_values += '!';
    append_key_value(sort_values, *elements.key.at(find_named(mapping_.key, name) - mapping_.key.data()), row,
                     "!");
  }
  std::string id;
  append_end(id, 0);
  id += has_parent_id ? fmt::format(">{}>{}>", label_.parent_id, label_.id) : fmt::format(">{}>", label_.id);
  append_escaped(id, sort_values, ">");
  append_end(id += '>', 1);
  return id;
}

void ElementText::open_vertex(std::string& out, const Elements& elements, std::size_t end,
                              std::int64_t row) const {
  const Label& label = ends_[end].label;
  append_json_string(out += R"({"label":)", label.name);
  if (label.id_strategy != "PRIMARY_KEY") out += R"(,"id":)" + vertex_id(elements, end, row);
  out += R"(,"properties":{)";
  for (std::size_t part = 0; part < label.keys.size(); ++part)
    append_member(out, json_string(label.keys[part]) + ':', *elements.ends[end][part], row);
}

void ElementText::append_bare_vertex(std::string& out, const Elements& elements, std::size_t end,
                                     std::int64_t row) const {
  open_vertex(out, elements, end, row);
  out += "}}";
}

void ElementText::append_element(std::string& out, const Elements& elements, std::int64_t row) const {
  if (mapping_.is_edges()) {
    out.append(edge_start_)
        .append(vertex_id(elements, 0, row))
        .append(R"(,"inV":)")
        .append(vertex_id(elements, 1, row))
        .append(R"(,"properties":{)");
    for (std::size_t i = 0; i < key_.size(); ++i) append_member(out, key_[i].member, *elements.key[i], row);
  } else {
    open_vertex(out, elements, 0, row);
  }
  for (std::size_t i = 0; i < properties_.size(); ++i) {
    if (properties_[i].is_written) append_member(out, properties_[i].member, *elements.properties[i], row);
  }
  out += "}}";
}

}  // namespace edgemill::hugegraph
