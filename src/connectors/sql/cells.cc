#include "connectors/sql/cells.h"

#include <deque>
#include <ranges>

#include <arrow/api.h>
#include <arrow/util/base64.h>
#include <arrow/util/string.h>

#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/names.h"
#include "formats/json_values.h"

namespace edgemill::sql {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;

// PostgreSQL counts from 2000.
constexpr std::int64_t days_to_2000 = 10'957;
constexpr std::int64_t day = 86'400'000'000;
constexpr std::int64_t first_day = -719'162 - days_to_2000;  // of the year 1
constexpr std::int64_t end_day = 2'932'897 - days_to_2000;   // of the year 10000

bool is_binary(const Column& column) {
  return column.wire == Wire::binary || column.wire == Wire::utc_binary;
}

std::int64_t integer_in(std::string_view cell) {
  if (cell.size() == 8) return read_big_endian<std::int64_t>(cell.data());
  return cell.size() == 4 ? read_big_endian<std::int32_t>(cell.data())
                          : read_big_endian<std::int16_t>(cell.data());
}

bool is_odd_time(const Column& column, std::string_view cell) {
  if (cell.data() == nullptr || !arrow::is_temporal(column.type->id())) return false;
  const std::int64_t unit = cell.size() == 8 ? day : 1;
  return integer_in(cell) < first_day * unit || integer_in(cell) >= end_day * unit;
}

template <class Builder, class Read>
ArrayPointer build(const Type& type, TextCells cells, Read read) {
  Builder builder(type, arrow::default_memory_pool());
  require(builder.Reserve(std::ssize(cells)));
  for (const std::string_view cell : cells)
    cell.data() == nullptr ? builder.UnsafeAppendNull() : builder.UnsafeAppend(read(cell));
  return require(builder.Finish());
}

ArrayPointer read_binary(const Column& column, TextCells cells, bool is_utc) {
  using Cell = std::string_view;
  const Type& type = column.type;
  switch (type->id()) {
    case arrow::Type::BOOL:
      return build<arrow::BooleanBuilder>(type, cells, [](Cell cell) { return cell[0] != 0; });
    case arrow::Type::INT32: return build<arrow::Int32Builder>(type, cells, integer_in);
    case arrow::Type::INT64: return build<arrow::Int64Builder>(type, cells, integer_in);
    case arrow::Type::FLOAT:
      return build<arrow::FloatBuilder>(type, cells,
                                        [](Cell cell) { return read_big_endian<float>(cell.data()); });
    case arrow::Type::DOUBLE:
      return build<arrow::DoubleBuilder>(type, cells,
                                         [](Cell cell) { return read_big_endian<double>(cell.data()); });
    case arrow::Type::DATE32:
      return build<arrow::Date32Builder>(type, cells,
                                         [](Cell cell) { return integer_in(cell) + days_to_2000; });
    case arrow::Type::TIMESTAMP:
      return build<arrow::TimestampBuilder>(is_utc ? type : arrow::timestamp(arrow::TimeUnit::MICRO), cells,
                                            [](Cell cell) { return integer_in(cell) + days_to_2000 * day; });
    default: return build<arrow::FixedSizeBinaryBuilder>(type, cells, [](Cell cell) { return cell; });
  }
}

std::string spell_odd_time(std::string_view cell) {
  const std::int64_t time = integer_in(cell);
  if (time == (cell.size() == 8 ? INT64_MAX : INT32_MAX)) return "infinity";
  if (time == (cell.size() == 8 ? INT64_MIN : INT32_MIN)) return "-infinity";
  return time < 0 ? "before the year 1" : "after the year 9999";
}

std::string comma_list_as_json(std::string_view cell) {
  std::string json;
  for (const auto member : std::views::split(cell, ',')) {
    json += json.empty() ? "" : ",";
    append_json_string(json, {member.begin(), member.end()});
  }
  return '[' + json + ']';
}

// Cells that are spelt anew.
struct Respelt {
  template <class Spell>
  Respelt(TextCells given, Spell spell) {
    for (const std::string_view cell : given)
      cells.push_back(cell.data() == nullptr ? cell : std::string_view(texts.emplace_back(spell(cell))));
  }

  std::deque<std::string> texts;
  Cells cells;
};

}  // namespace

std::vector<Cells> split_cells(const RawRows& rows) {
  std::vector<Cells> columns(rows.width());
  for (Cells& cells : columns) cells.reserve(rows.count());
  for (std::int64_t row = 0; row < rows.count(); ++row) {
    const char* at = rows.row(row).data();
    for (Cells& cells : columns) cells.push_back(take_cell(at));
  }
  return columns;
}

std::string spell_cell(const Column& column, std::string_view cell) {
  if (column.wire == Wire::comma_list) return comma_list_as_json(cell);
  if (!is_binary(column)) return std::string(cell);
  if (is_odd_time(column, cell)) return spell_odd_time(cell);
  std::string text;
  append_text(text, *read_binary(column, {&cell, 1}, true), 0);
  if (column.wire == Wire::binary && text.ends_with('Z')) text.pop_back();
  return text;
}

CellDecoder::CellDecoder(const Spelling& spelling)
    : source_(spelling),
      local_({.null_values = spelling.null_values, .time_zone = spelling.time_zone}),
      utc_({.null_values = spelling.null_values}),
      caster_(source_, convert_json) {}

ArrayPointer CellDecoder::decode(const Column& column, TextCells cells, const Type& type, int request,
                                 std::vector<RowFault>& faults) const {
  if (column.decode)
    return caster_.cast(column.decode(column, cells, request, faults), type, request, faults);
  const arrow::Type::type stored = column.type->id();
  const bool wants_text = type->id() == arrow::Type::STRING;
  const std::string& blob_format = source_.spelling().blob_format;
  if (stored == arrow::Type::BINARY && wants_text && !blob_format.empty()) {
    const Respelt spelt(cells, [&](std::string_view cell) {
      return blob_format == "hex" ? fold_name(arrow::HexEncode(cell)) : arrow::util::base64_encode(cell);
    });
    return utc_.convert(spelt.cells, type, request, faults);
  }
  const bool goes_by_text =
      column.wire == Wire::comma_list
          ? !wants_text
          : is_binary(column) && ((stored == arrow::Type::FIXED_SIZE_BINARY && wants_text) ||
                                  std::ranges::any_of(cells, [&](std::string_view cell) {
                                    return is_odd_time(column, cell);
                                  }));
  if (goes_by_text)
    return decode_text(column,
                       Respelt(cells, [&](std::string_view cell) { return spell_cell(column, cell); }).cells,
                       type, request, faults);
  if (!is_binary(column)) return decode_text(column, cells, type, request, faults);
  const bool is_utc =
      column.wire == Wire::utc_binary || (source_.spelling().time_zone.empty() && !wants_text);
  return caster_.cast(read_binary(column, cells, is_utc), type, request, faults);
}

ArrayPointer CellDecoder::decode_text(const Column& column, TextCells cells, const Type& type, int request,
                                      std::vector<RowFault>& faults) const {
  const arrow::Type::type stored = column.type->id();
  const arrow::Type::type wanted = type->id();
  if (stored == arrow::Type::BINARY && wanted == stored) return utc_.convert(cells, type, request, faults);
  if (arrow::is_binary_like(stored) || wanted == arrow::Type::STRING)
    return caster_.cast(utc_.convert(cells, arrow::utf8(), request, faults), type, request, faults);
  const Converter& converter = column.wire == Wire::utc_text                             ? utc_
                               : arrow::is_integer(stored) && arrow::is_temporal(wanted) ? source_
                                                                                         : local_;
  if (type->num_fields() > 0) return convert_json(cells, type, converter, request, faults);
  if (stored == arrow::Type::DECIMAL128 && wanted != stored)
    return caster_.cast(converter.convert(cells, column.type, request, faults), type, request, faults);
  constexpr std::string_view zero_date = "0000-00-00";
  if (!arrow::is_temporal(stored) || !converter.is_null_marker(zero_date))
    return converter.convert(cells, type, request, faults);
  Cells dates(cells.begin(), cells.end());
  std::ranges::replace_if(
      dates, [&](std::string_view cell) { return cell.starts_with(zero_date); }, std::string_view());
  return converter.convert(dates, type, request, faults);
}

}  // namespace edgemill::sql
