#include "query/value.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/extension/json.h>
#include <arrow/scalar.h>
#include <arrow/util/decimal.h>
#include <fmt/format.h>
#include <simdjson.h>
#include <xxhash.h>

#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/names.h"
#include "core/parse_number.h"
#include "core/parse_time.h"

namespace edgemill::query {
namespace {

template <class ArrayType>
const ArrayType& as(const arrow::Array& array) {
  return static_cast<const ArrayType&>(array);
}

template <class Number>
std::optional<Number> read_number(std::string_view text) {
  Number value = 0;
  return parse_number(text, value) == Parsed::ok ? std::optional(value) : std::nullopt;
}

// A number wherever that loses nothing.
Value decimal_value(std::string_view text) {
  constexpr int exact_digits = 15;
  const std::string_view trimmed =
      text.find('.') == std::string_view::npos ? text : text.substr(0, text.find_last_not_of('0') + 1);
  if (const auto whole =
          read_number<std::int64_t>(trimmed.substr(0, trimmed.size() - (trimmed.ends_with('.') ? 1 : 0))))
    return {.kind = Value::integer, .whole = *whole};
  const std::string_view significant = trimmed.substr(trimmed.find_first_of("123456789"));
  if (std::ranges::count_if(significant, is_digit) > exact_digits)
    return {.kind = Value::text, .bytes = text};
  return {.kind = Value::real, .number = read_number<double>(text).value()};
}

bool has_offset(std::string_view text) {
  return text.size() > 11 && text.find_first_of("+-", 11) != std::string_view::npos;
}

// In UTC, with no T or Z, and none of the zeros that end it, so that bytes order it.
std::string plain_instant(std::string_view written) {
  constexpr std::size_t date_size = 10;
  std::string text(written.substr(0, written.size() - (written.ends_with('Z') ? 1 : 0)));
  if (text.size() <= date_size) return text;
  static const TimeParser parser({});
  ZonePeriod period;
  if (std::int64_t time = 0; has_offset(text) && parser.timestamp(text, period, time) == Parsed::ok) {
    text.clear();
    append_text(text, *require(arrow::MakeArrayFromScalar(arrow::TimestampScalar(time, timestamp_type()), 1)),
                0);
    text.pop_back();
  }
  if (text[date_size] == 'T') text[date_size] = ' ';
  text.resize(std::max(text.find_last_not_of("0:. ") + 1, date_size));
  return text;
}

std::optional<arrow::Decimal256> read_decimal(std::string_view text) {
  constexpr int most_digits = 38;
  arrow::Decimal256 value;
  std::int32_t precision = 0;
  std::int32_t scale = 0;
  if (!arrow::Decimal256::FromString(text, &value, &precision, &scale).ok() || scale > most_digits ||
      precision - scale > most_digits)
    return std::nullopt;
  return value.IncreaseScaleBy(most_digits - scale);
}

// As a column of numeric affinity takes it.
Value as_number(const Value& value) {
  std::string_view text = value.bytes;
  if (value.kind != Value::text || text.empty() || text[0] > '9') return value;
  constexpr std::string_view blanks = " \t\n\v\f\r";
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  if (const auto whole = read_number<std::int64_t>(text)) return {.kind = Value::integer, .whole = *whole};
  const auto number = read_number<double>(text);
  return number ? Value{.kind = Value::real, .number = *number} : value;
}

}  // namespace

Value value_at(const arrow::Array& array, std::int64_t row, std::string& scratch) {
  const arrow::Type::type id = array.type_id();
  if (id == arrow::Type::DENSE_UNION) {
    const auto& choice = as<arrow::DenseUnionArray>(array);
    return value_at(*choice.field(choice.child_id(row)), choice.value_offset(row), scratch);
  }
  if (array.IsNull(row)) return {};
  switch (id) {
    case arrow::Type::BOOL:
      return {.kind = Value::integer, .whole = as<arrow::BooleanArray>(array).Value(row) ? 1 : 0};
    case arrow::Type::INT32:
      return {.kind = Value::integer, .whole = as<arrow::Int32Array>(array).Value(row)};
    case arrow::Type::INT64:
      return {.kind = Value::integer, .whole = as<arrow::Int64Array>(array).Value(row)};
    case arrow::Type::DOUBLE:
      return {.kind = Value::real, .number = as<arrow::DoubleArray>(array).Value(row)};
    case arrow::Type::BINARY:
      return {.kind = Value::blob, .bytes = as<arrow::BinaryArray>(array).GetView(row)};
    case arrow::Type::STRING: {
      const std::string_view bytes = as<arrow::StringArray>(array).GetView(row);
      return {.kind = simdjson::validate_utf8(bytes) ? Value::text : Value::blob, .bytes = bytes};
    }
    default: break;
  }
  scratch.clear();
  append_text(scratch, array, row);
  // Through its spelling, a float32 of 0.1 equals the 0.1 of a query.
  if (id == arrow::Type::FLOAT) return {.kind = Value::real, .number = read_number<double>(scratch).value()};
  if (id == arrow::Type::DECIMAL128) return decimal_value(scratch);
  if (id == arrow::Type::TIMESTAMP) {
    scratch[scratch.find('T')] = ' ';
    scratch.pop_back();
  }
  return {.kind = Value::text, .bytes = scratch};
}

std::string text_of(const Value& value) {
  if (value.kind == Value::integer) return std::to_string(value.whole);
  return value.kind == Value::real ? fmt::to_string(value.number) : std::string(value.bytes);
}

// SQLite takes a column's affinity from words within its type's name.
std::string declaration(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::BOOL: return "BOOLEAN";
    case arrow::Type::INT32:
    case arrow::Type::INT64: return "INTEGER";
    case arrow::Type::FLOAT:
    case arrow::Type::DOUBLE: return "REAL";
    case arrow::Type::BINARY:
    case arrow::Type::DENSE_UNION: return "BLOB";
    case arrow::Type::STRING:
    case arrow::Type::FIXED_SIZE_BINARY: return "TEXT";
    case arrow::Type::DATE32:
    case arrow::Type::TIMESTAMP: return fmt::format("TEXT_{} COLLATE {}", type_name(type), instant_collation);
    case arrow::Type::DECIMAL128: return fmt::format("{} COLLATE {}", type_name(type), decimal_collation);
    default: return "TEXT_json";
  }
}

Type declared_type(std::string_view declared) {
  if (declared == "BOOLEAN") return arrow::boolean();
  if (declared == "TEXT_json") return arrow::extension::json();
  try {
    return take(declared, "TEXT_") || declared.starts_with("decimal(") ? parse_type(declared) : nullptr;
  } catch (const std::runtime_error&) {
    return nullptr;  // A table of the user's own may declare anything.
  }
}

std::optional<Collation> find_collation(std::string_view name) {
  const auto found = find_name({"binary", "nocase", instant_collation, decimal_collation}, name);
  return found ? std::optional(static_cast<Collation>(*found)) : std::nullopt;
}

int compare_instants(std::string_view left, std::string_view right) {
  if (left.size() == right.size() && left.size() <= 10) return left.compare(right);
  return plain_instant(left).compare(plain_instant(right));
}

// Text that is no number comes last.
int compare_decimals(std::string_view left, std::string_view right) {
  const auto first = read_decimal(left);
  const auto second = read_decimal(right);
  if (first && second) return *first < *second ? -1 : *first > *second ? 1 : 0;
  return first ? -1 : second ? 1 : left.compare(right);
}

std::optional<std::int64_t> integer_of(const Value& value) {
  const Value number = as_number(value);
  if (number.kind == Value::integer) return number.whole;
  const bool is_whole = number.kind == Value::real && number.number >= -0x1p63 && number.number < 0x1p63 &&
                        number.number == std::trunc(number.number);
  return is_whole ? std::optional(static_cast<std::int64_t>(number.number)) : std::nullopt;
}

std::uint64_t hash_value(const Value& value, Collation collation) {
  if (value.kind == Value::text && collation != Collation::binary) {
    const std::string plain =
        collation == Collation::instant ? plain_instant(value.bytes) : fold_name(value.bytes);
    return hash_value({.kind = Value::text, .bytes = plain}, Collation::binary);
  }
  const Value number = as_number(value);
  if (number.kind != Value::integer && number.kind != Value::real)
    return XXH3_64bits(value.bytes.data(), value.bytes.size());
  const std::int64_t bits = integer_of(number).value_or(std::bit_cast<std::int64_t>(number.number));
  return XXH3_64bits(&bits, sizeof bits);
}

}  // namespace edgemill::query
