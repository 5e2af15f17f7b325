#include "core/json_text.h"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <stdexcept>

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/util/base64.h>
#include <arrow/util/decimal.h>
#include <fmt/format.h>

namespace edgemill {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

template <class ArrayType>
const ArrayType& as(const arrow::Array& array) {
  return static_cast<const ArrayType&>(array);
}

template <class Number>
void append_number(std::string& out, Number value) {
  std::array<char, 32> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
}

template <class Float>
void append_float(std::string& out, Float value, bool is_json) {
  if (std::isfinite(value)) {
    std::array<char, 32> digits;
    // The shortest form of 100000 is 1e+05, which people and integer columns read badly.
    const bool is_ordinary = std::abs(value) >= Float(1e-5) && std::abs(value) < Float(1e16);
    const auto result = is_ordinary
                            ? std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed)
                            : std::to_chars(digits.begin(), digits.end(), value);
    out.append(digits.data(), result.ptr - digits.data());
    return;
  }
  const std::string_view word = std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
  if (is_json) return append_json_string(out, word);
  out += word;
}

void put_digits(char* start, int count, std::uint64_t value) {
  for (int i = count - 1; i >= 0; --i, value /= 10) start[i] = static_cast<char>('0' + value % 10);
}

void append_date(std::string& out, std::int64_t days) {
  // The calendar repeats every 400 years, which keeps any day within std::chrono's range of years.
  constexpr std::int64_t days_per_cycle = 146097;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % days_per_cycle))};
  const std::int64_t year = static_cast<int>(date.year()) + days / days_per_cycle * 400;
  char text[] = "0000-00-00";
  put_digits(text + 5, 2, static_cast<unsigned>(date.month()));
  put_digits(text + 8, 2, static_cast<unsigned>(date.day()));
  if (year < 0 || year > 9999) {
    out += fmt::format("{:+05}{}", year, text + 4);
    return;
  }
  put_digits(text, 4, year);
  out.append(text, 10);
}

void append_timestamp(std::string& out, std::int64_t microseconds) {
  const std::int64_t remainder = microseconds % 1'000'000;
  append_date_and_time(out, microseconds / 1'000'000 - (remainder < 0 ? 1 : 0));
  if (remainder != 0) {
    char text[] = ".000000";
    put_digits(text + 1, 6, remainder < 0 ? remainder + 1'000'000 : remainder);
    out.append(text, 7);
  }
  out += 'Z';
}

void append_decimal(std::string& out, const arrow::Array& array, std::int64_t row) {
  const auto scale = static_cast<std::size_t>(static_cast<const arrow::DecimalType&>(*array.type()).scale());
  const arrow::Decimal128 value(as<arrow::Decimal128Array>(array).GetValue(row));
  // Arrow's own ToString would write small values with an exponent.
  const auto small = static_cast<std::int64_t>(value.low_bits());
  const std::size_t start = out.size();
  if (value == arrow::Decimal128(small)) {
    append_number(out, small);
  } else {
    out += value.ToIntegerString();
  }
  place_decimal_point(out, start, scale);
}

void append_uuid(std::string& out, std::string_view bytes) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) out += '-';
    out += hex_digits[static_cast<unsigned char>(bytes[i]) >> 4];
    out += hex_digits[bytes[i] & 15];
  }
}

// The types that JSON puts in quotes, and whose text needs no escapes.
void append_word(std::string& out, const arrow::Array& array, std::int64_t row) {
  switch (array.type_id()) {
    case arrow::Type::DATE32: return append_date(out, as<arrow::Date32Array>(array).Value(row));
    case arrow::Type::TIMESTAMP: return append_timestamp(out, as<arrow::TimestampArray>(array).Value(row));
    case arrow::Type::DECIMAL128: return append_decimal(out, array, row);
    case arrow::Type::FIXED_SIZE_BINARY:
      return append_uuid(out, as<arrow::FixedSizeBinaryArray>(array).GetView(row));
    case arrow::Type::BINARY:
      out += arrow::util::base64_encode(as<arrow::BinaryArray>(array).GetView(row));
      return;
    default: throw std::logic_error("there is no text form for " + array.type()->ToString());
  }
}

void append_list(std::string& out, const arrow::ListArray& list, std::int64_t row) {
  out += '[';
  for (std::int64_t i = list.value_offset(row); i < list.value_offset(row + 1); ++i) {
    if (i > list.value_offset(row)) out += ',';
    append_json(out, *list.values(), i);
  }
  out += ']';
}

void append_map(std::string& out, const arrow::MapArray& map, std::int64_t row) {
  std::string key;
  out += '{';
  for (std::int64_t i = map.value_offset(row); i < map.value_offset(row + 1); ++i) {
    if (i > map.value_offset(row)) out += ',';
    key.clear();
    append_text(key, *map.keys(), i);
    append_json_string(out, key);
    out += ':';
    append_json(out, *map.items(), i);
  }
  out += '}';
}

void append_record(std::string& out, const arrow::StructArray& record, std::int64_t row) {
  out += '{';
  for (int i = 0; i < record.num_fields(); ++i) {
    if (i > 0) out += ',';
    append_json_string(out, record.type()->field(i)->name());
    out += ':';
    append_json(out, *record.field(i), row);
  }
  out += '}';
}

void append_value(std::string& out, const arrow::Array& array, std::int64_t row, bool is_json) {
  const arrow::Type::type id = array.type_id();
  if (id == arrow::Type::DENSE_UNION) {
    const auto& choice = as<arrow::DenseUnionArray>(array);
    return append_value(out, *choice.field(choice.child_id(row)), choice.value_offset(row), is_json);
  }
  if (array.IsNull(row)) {
    if (is_json) out += "null";
    return;
  }
  const auto append_string = [&](std::string_view text) {
    if (is_json) return append_json_string(out, text);
    out += text;
  };
  switch (id) {
    case arrow::Type::STRING: return append_string(as<arrow::StringArray>(array).GetView(row));
    case arrow::Type::LARGE_STRING: return append_string(as<arrow::LargeStringArray>(array).GetView(row));
    case arrow::Type::BOOL: out += as<arrow::BooleanArray>(array).Value(row) ? "true" : "false"; return;
    case arrow::Type::INT32: return append_number(out, as<arrow::Int32Array>(array).Value(row));
    case arrow::Type::INT64: return append_number(out, as<arrow::Int64Array>(array).Value(row));
    case arrow::Type::UINT32: return append_number(out, as<arrow::UInt32Array>(array).Value(row));
    case arrow::Type::UINT64: return append_number(out, as<arrow::UInt64Array>(array).Value(row));
    case arrow::Type::FLOAT: return append_float(out, as<arrow::FloatArray>(array).Value(row), is_json);
    case arrow::Type::DOUBLE: return append_float(out, as<arrow::DoubleArray>(array).Value(row), is_json);
    case arrow::Type::LIST: return append_list(out, as<arrow::ListArray>(array), row);
    case arrow::Type::MAP: return append_map(out, as<arrow::MapArray>(array), row);
    case arrow::Type::STRUCT: return append_record(out, as<arrow::StructArray>(array), row);
    case arrow::Type::EXTENSION: {
      const auto& extension = as<arrow::ExtensionArray>(array);
      const bool is_raw = extension.extension_type()->extension_name() == "arrow.json";
      return append_value(out, *extension.storage(), row, is_json && !is_raw);
    }
    default:
      if (is_json) out += '"';
      append_word(out, array, row);
      if (is_json) out += '"';
  }
}

}  // namespace

void append_json(std::string& out, const arrow::Array& array, std::int64_t row) {
  append_value(out, array, row, true);
}

void append_text(std::string& out, const arrow::Array& array, std::int64_t row) {
  append_value(out, array, row, false);
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  std::size_t written = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (c >= ' ' && c != '"' && c != '\\') continue;
    out.append(text, written, i - written);
    written = i + 1;
    switch (c) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      case '\t': out += "\\t"; break;
      default: out.append("\\u00").append({hex_digits[c >> 4], hex_digits[c & 15]});
    }
  }
  out.append(text, written);
  out += '"';
}

void append_date_and_time(std::string& out, std::int64_t seconds) {
  constexpr std::int64_t per_day = 86'400;
  const std::int64_t remainder = seconds % per_day;
  append_date(out, seconds / per_day - (remainder < 0 ? 1 : 0));
  const std::uint64_t of_day = remainder < 0 ? remainder + per_day : remainder;
  char text[] = "T00:00:00";
  put_digits(text + 1, 2, of_day / 3600);
  put_digits(text + 4, 2, of_day / 60 % 60);
  put_digits(text + 7, 2, of_day % 60);
  out.append(text, 9);
}

void place_decimal_point(std::string& out, std::size_t start, std::size_t scale) {
  if (scale == 0) return;
  if (out[start] == '-') ++start;
  if (const std::size_t digits = out.size() - start; digits <= scale)
    out.insert(start, scale + 1 - digits, '0');
  out.insert(out.size() - scale, 1, '.');
}

}  // namespace edgemill
