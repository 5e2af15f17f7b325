#include "formats/sampled_types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "core/graph_server.h"

namespace edgemill {
namespace {

std::string type_of_value(const GraphValue& value) {
  if (value.is_binary()) return std::array{"blob", "date", "timestamp"}.at(value.get_binary().subtype() - 1);
  if (value.is_number()) return value.is_number_float() ? "float64" : "int64";
  return value.is_object() ? "record" : value.is_array() ? "list" : value.is_boolean() ? "bool" : "string";
}

void spell(GraphValue& value) {
  if (value.is_binary()) {
    value = std::string(value.get_binary().begin(), value.get_binary().end());
  } else if (value.is_number_float() && !std::isfinite(value.get<double>())) {
    value = fmt::to_string(value.get<double>());
  } else if (value.is_structured()) {
    std::ranges::for_each(value, spell);
  }
}

}  // namespace

void SampledTypes::add(const GraphValue& value) {
  if (value.is_null()) return;
  const std::string kind = type_of_value(value);
  has_long_integer_ = has_long_integer_ || (kind == "int64" && std::abs(value.get<double>()) >= 0x1p53);
  const bool is_number = (kind == "int64" || kind == "float64") && (kind_ == "int64" || kind_ == "float64");
  kind_ = kind_.empty() || kind_ == kind ? kind : is_number ? "float64" : "string";
  if (kind_ != "list" && kind_ != "record") return;
  for (const auto& [key, item] : value.items()) {
    const std::string name = value.is_array() ? "" : key;
    const std::size_t place = std::ranges::find(names_, name) - names_.begin();
    if (place == names_.size()) {
      names_.push_back(name);
      parts_.emplace_back();
    }
    parts_[place].add(item);
  }
}

std::string SampledTypes::type() const {
  if (kind_ == "list") return fmt::format("list<{}>", parts_.empty() ? "string" : parts_[0].type());
  if (kind_ != "record") return kind_.empty() || (kind_ == "float64" && has_long_integer_) ? "string" : kind_;
  std::vector<std::string> fields;
  for (const auto& [name, of_field] : columns()) {
    if (!RE2::FullMatch(name, R"(\w+)")) return "map<string>";
    fields.push_back(fmt::format("{}: {}", name, of_field));
  }
  return fields.empty() ? "map<string>" : fmt::format("record<{}>", fmt::join(fields, ", "));
}

std::vector<PropertyInfo> SampledTypes::columns() const {
  std::vector<PropertyInfo> all(names_.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = {names_[i], parts_[i].type()};
  return all;
}

std::string json_of(GraphValue row) {
  spell(row);
  return row.dump(-1, ' ', false, GraphValue::error_handler_t::replace);
}

GraphValue flatten(GraphValue row) {
  return row.size() == 1 && row.front().is_object() ? std::move(row.front()) : std::move(row);
}

void add_id(GraphValue& row, const std::string& name, const GraphValue& id, std::size_t parts) {
  const GraphValue list =
      parts > 1 && id.is_string() ? GraphValue::parse(id.get<std::string>(), nullptr, false) : id;
  for (std::size_t part = 0; const std::string& column : id_columns(name, parts))
    row[column] = parts == 1 ? id : list.is_array() && list.size() == parts ? list[part++] : GraphValue();
}

}  // namespace edgemill
