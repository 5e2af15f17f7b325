#include "connectors/records/cells.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <arrow/type.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/sql/cells.h"
#include "core/names.h"
#include "formats/avro_columns.h"

namespace edgemill::records {
namespace {

using avro::Kind;
using avro::Node;
using sql::Parameter;

bool is_scalar(const Node& type) {
  return type.kind != Kind::record && type.kind != Kind::choice && type.items == nullptr;
}

std::optional<std::int64_t> branch_of(const Node& type, bool is_null) {
  const auto found = std::ranges::find_if(
      type.branches, [&](const Node* branch) { return (branch->kind == Kind::null) == is_null; });
  return found != type.branches.end() ? std::optional(found - type.branches.begin()) : std::nullopt;
}

template <class Number>
Number number_in(const std::string& text, const Node& type) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *end != '\0')
    throw DataError(Problem{.what = fmt::format("cannot read {} as {}", quote(text), type.name)});
  return value;
}

// As Gora has them.
bool put_initial(const avro::Field& field, std::string& out) {
  const Node& type = *field.type;
  if (const auto null = branch_of(type, true)) {
    avro::put_long(out, *null);
  } else if (field.default_bytes) {
    out += *field.default_bytes;
  } else if (type.kind == Kind::float32 || type.kind == Kind::float64) {
    out.append(type.kind == Kind::float32 ? sizeof(float) : sizeof(double), '\0');
  } else if (type.items != nullptr || type.kind == Kind::boolean ||
             (type.logical.empty() && (type.kind == Kind::int32 || type.kind == Kind::int64))) {
    out += '\0';
  } else {
    return false;
  }
  return true;
}

void put_scalar(const Node& type, const std::string& text, std::string& out) {
  const auto refuse = [&] {
    throw DataError(Problem{.what = fmt::format("cannot read {} as {}", quote(text), type.name)});
  };
  switch (type.kind) {
    case Kind::null: return;
    case Kind::boolean:
      return out.push_back(
          static_cast<char>(text == "true" || (text != "false" && number_in<int>(text, type) != 0)));
    case Kind::int32: return avro::put_long(out, number_in<std::int32_t>(text, type));
    case Kind::int64: return avro::put_long(out, number_in<std::int64_t>(text, type));
    case Kind::float32: return avro::put_real(out, number_in<float>(text, type));
    case Kind::float64: return avro::put_real(out, number_in<double>(text, type));
    case Kind::enumeration: {
      const auto found = std::ranges::find(type.symbols, text);
      return found == type.symbols.end() ? refuse() : avro::put_long(out, found - type.symbols.begin());
    }
    case Kind::fixed: return text.size() != type.size ? refuse() : static_cast<void>(out += text);
    default: return avro::put_bytes(out, text);
  }
}

// The types that MySQL has and PostgreSQL lacks.
std::string for_postgresql(const std::string& written) {
  const std::string name = fold_name(written);
  if (RE2::PartialMatch(name, "blob|binary")) return "BYTEA";
  if (RE2::PartialMatch(name, "text|clob|longvarchar")) return "TEXT";
  return name == "double"    ? "DOUBLE PRECISION"
         : name == "bit"     ? "BOOLEAN"
         : name == "tinyint" ? "SMALLINT"
                             : "";
}

}  // namespace

Parameter to_cell(const Node& declared, std::string_view encoded) {
  avro::Input input(encoded);
  const Node& type = avro::without_null(declared);
  if (declared.kind == Kind::choice && declared.branches[input.branch(declared)]->kind == Kind::null)
    return {};
  switch (type.kind) {
    case Kind::null: return {};
    case Kind::boolean: return {Parameter::integer, input.boolean() ? "1" : "0"};
    case Kind::int32:
    case Kind::int64: return {Parameter::integer, std::to_string(input.int64())};
    case Kind::float32: return {Parameter::real, fmt::to_string(input.real<float>())};
    case Kind::float64: return {Parameter::real, fmt::to_string(input.real<double>())};
    case Kind::string: return {Parameter::text, std::string(input.bytes())};
    case Kind::enumeration: return {Parameter::text, type.symbols[input.symbol(type)]};
    case Kind::bytes: return {Parameter::blob, std::string(input.bytes())};
    default:
      return {Parameter::blob, std::string(encoded.substr(type.kind == Kind::choice ? 0 : input.used()))};
  }
}

bool from_cell(const avro::Field& field, const sql::Column& column, std::string_view cell, std::string& out) {
  if (cell.data() == nullptr) return put_initial(field, out);
  const Node& type = avro::without_null(*field.type);
  if (&type != field.type) avro::put_long(out, branch_of(*field.type, false).value());
  if (is_scalar(type)) {
    put_scalar(type, sql::spell_cell(column, cell), out);
    return true;
  }
  avro::Input input(cell);
  input.skip(type);
  if (!input.is_at_end()) input.fail("more follows the value");
  out += cell;
  return true;
}

std::shared_ptr<arrow::Array> decode_cells(const avro::Field& field, const sql::Column& column,
                                           std::span<const std::string_view> cells, int request,
                                           std::vector<RowFault>& faults) {
  avro::ColumnBuilder builder(*field.type);
  std::string encoded;
  for (std::int64_t row = 0; row < std::ssize(cells); ++row) {
    bool has_value = false;
    encoded.clear();
    try {
      has_value = from_cell(field, column, cells[row], encoded);
    } catch (const DataError& error) {
      faults.push_back({row, request,
                        fmt::format("the field {} is damaged: {}", field.name, error.problems()[0].what),
                        "write it again; a column that was too small may have cut it short"});
    }
    avro::Input input(encoded);
    has_value ? builder.append(input) : builder.append_null();
  }
  return builder.finish();
}

std::string column_type(const Mapping& mapping, const MappedColumn& column, sql::Brand brand,
                        sql::Connection& connection) {
  // InnoDB indexes 3,072 bytes, and a row has 65,535.
  constexpr int longest_mysql_key = 768;
  constexpr int longest_mysql_varchar = 2048;
  const bool is_key = column.field == nullptr;
  const Kind kind = !is_key                   ? avro::without_null(*column.field->type).kind
                    : mapping.has_integer_key ? Kind::int64
                                              : Kind::string;
  const bool is_mysql = brand == sql::Brand::mysql;
  if (!column.sql_type.empty() && fold_name(column.sql_type) != "varchar") {
    const std::string own = brand == sql::Brand::postgresql ? for_postgresql(column.sql_type) : "";
    return !own.empty()        ? own
           : column.length > 0 ? fmt::format("{}({})", column.sql_type, column.length)
                               : column.sql_type;
  }
  if (kind != Kind::string && kind != Kind::enumeration) {
    const Type type = kind == Kind::boolean   ? arrow::boolean()
                      : kind == Kind::int32   ? arrow::int32()
                      : kind == Kind::int64   ? arrow::int64()
                      : kind == Kind::float32 ? arrow::float32()
                      : kind == Kind::float64 ? arrow::float64()
                                              : arrow::binary();
    return kind == Kind::int64 ? "BIGINT" : connection.column_type(*type, is_key);
  }
  if (is_key && is_mysql) {
    const std::string usual = connection.column_type(*arrow::utf8(), true);
    return fmt::format("VARCHAR({}){}",
                       column.length > 0 ? std::min(column.length, longest_mysql_key) : longest_mysql_key,
                       usual.substr(usual.find(')') + 1));
  }
  const bool is_bounded = column.length > 0 && (!is_mysql || column.length <= longest_mysql_varchar);
  const std::string type =
      !is_bounded ? connection.column_type(*arrow::utf8(), false)
                  : fmt::format("VARCHAR({}){}", column.length, is_mysql ? " CHARACTER SET utf8mb4" : "");
  // So that keys sort by their bytes everywhere.
  return is_key && brand == sql::Brand::postgresql ? type + " COLLATE \"C\"" : type;
}

}  // namespace edgemill::records
