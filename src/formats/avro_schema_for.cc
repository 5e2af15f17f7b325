// The schema that is written where the user gives none.
#include <cctype>

#include <arrow/type.h>
#include <fmt/format.h>

#include "core/cast.h"
#include "formats/avro_encoder.h"
#include "formats/json_config.h"

namespace edgemill::avro {
namespace {

Json nullable(const arrow::DataType& type, int& records);

Json record_of(const arrow::FieldVector& columns, int& records) {
  Json record = {{"type", "record"},
                 {"name", records++ == 0 ? "Row" : fmt::format("Record{}", records - 1)},
                 {"fields", Json::array()}};
  for (const auto& column : columns)
    record["fields"].push_back({{"name", avro_name(column->name())},
                                {"type", nullable(*column->type(), records)},
                                {"default", nullptr}});
  return record;
}

Json type_of(const arrow::DataType& type, int& records) {
  const auto logical = [](const char* base, const char* name) {
    return Json{{"type", base}, {"logicalType", name}};
  };
  if (type.id() == arrow::Type::FIXED_SIZE_BINARY) return logical("string", "uuid");
  switch (nearest_type(type)->id()) {
    case arrow::Type::BOOL: return "boolean";
    case arrow::Type::INT32: return "int";
    case arrow::Type::INT64: return "long";
    case arrow::Type::FLOAT: return "float";
    case arrow::Type::DOUBLE: return "double";
    case arrow::Type::BINARY: return "bytes";
    case arrow::Type::DATE32: return logical("int", "date");
    case arrow::Type::TIMESTAMP: return logical("long", "timestamp-micros");
    case arrow::Type::DECIMAL128: {
      Json decimal = logical("bytes", "decimal");
      decimal["precision"] = static_cast<const arrow::DecimalType&>(type).precision();
      decimal["scale"] = static_cast<const arrow::DecimalType&>(type).scale();
      return decimal;
    }
    case arrow::Type::LIST: return {{"type", "array"}, {"items", nullable(*type.field(0)->type(), records)}};
    case arrow::Type::MAP:
      return {{"type", "map"},
              {"values", nullable(*static_cast<const arrow::MapType&>(type).item_type(), records)}};
    case arrow::Type::STRUCT: return record_of(type.fields(), records);
    default: return "string";
  }
}

Json nullable(const arrow::DataType& type, int& records) {
  if (type.id() != arrow::Type::DENSE_UNION) return Json::array({"null", type_of(type, records)});
  Json branches = Json::array({"null"});
  for (const auto& member : type.fields()) {
    const Json branch = type_of(*member->type(), records);
    if (std::find(branches.begin(), branches.end(), branch) == branches.end()) branches.push_back(branch);
  }
  return branches;
}

}  // namespace

Schema schema_for(const arrow::FieldVector& columns) {
  int records = 0;
  return {record_of(columns, records).dump(), "the columns"};
}

std::string avro_name(std::string_view name) {
  std::string allowed = name.empty() || (name[0] >= '0' && name[0] <= '9') ? "_" : "";
  for (const unsigned char c : name)
    allowed += c == '_' || (c < 0x80 && std::isalnum(c) != 0) ? std::string(1, static_cast<char>(c))
                                                              : fmt::format("_x{:02X}", c);
  return allowed;
}

}  // namespace edgemill::avro
