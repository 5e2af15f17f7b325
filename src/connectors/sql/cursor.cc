#include "connectors/sql/cursor.h"

#include <arrow/api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/sql/cells.h"
#include "core/json_text.h"
#include "core/names.h"
#include "core/span_of_time.h"

namespace edgemill::sql {
namespace {

constexpr std::int64_t second = 1'000'000;
constexpr std::int64_t start_of_year_1000 = -30'610'224'000 * second;

}  // namespace

std::vector<std::int64_t> integers_of(const Column& column, const RawRows& rows, int index) {
  static const CellDecoder decoder({});
  Cells cells(rows.count());
  for (std::int64_t row = 0; row < rows.count(); ++row) cells[row] = rows.cell(row, index);
  std::vector<RowFault> ignored;
  const auto array = decoder.decode(
      column, cells, arrow::is_temporal(column.type->id()) ? timestamp_type() : arrow::int64(), 0, ignored);
  std::vector<std::int64_t> values(rows.count());
  for (std::int64_t row = 0; row < rows.count(); ++row)
    values[row] = array->IsNull(row) ? no_cursor_value : array->data()->GetValues<std::int64_t>(1)[row];
  return values;
}

std::int64_t find_extreme(Session& session, const Relation& relation, const Selected& column,
                          const std::string& function) {
  RawRows rows;
  session.use([&](Connection& connection) {
    rows = {};
    connection.stream(relation.select({{column.column, fmt::format("{}({})", function, column.sql)}}), rows,
                      [] {});
  });
  return integers_of(column.column, rows, 0).at(0);
}

Cursor::Cursor(const SourceSpec& spec, const Relation& relation, Session& session)
    : dialect_(session.dialect()), column_(relation.column(spec.cursor, "the cursor")) {
  Type& type = column_.column.type;
  // SQLite keeps its times as text.
  if (dialect_.as_time != "{}" && (type->id() == arrow::Type::STRING || arrow::is_temporal(type->id()))) {
    const std::string first =
        relation.select({{{}, fill(dialect_.as_time, column_.sql)}}, {column_.sql + " <> ''"}) + " LIMIT 1";
    session.use([&](Connection& connection) {
      if (look_up(connection, first) != Lines{{""}}) type = timestamp_type();
    });
  }
  const bool is_time = arrow::is_temporal(type->id());
  const bool is_whole =
      arrow::is_integer(type->id()) ||
      (type->id() == arrow::Type::DECIMAL128 && static_cast<const arrow::DecimalType&>(*type).scale() == 0);
  if (!is_time && !is_whole) {
    throw UsageError(
        Problem{.what = fmt::format("the cursor {} is a {}", quote(spec.cursor), type_name(*type)),
                .fix = "choose a column of integers, dates or timestamps, or cast it in a query"});
  }
  if (is_time) column_.sql = fill(dialect_.as_time, column_.sql);
  if (!spec.lookback.empty()) lookback_ = parse_span(spec.lookback, is_time ? second : 1);
}

std::string Cursor::literal(std::int64_t value) const {
  if (!arrow::is_temporal(column_.column.type->id())) return std::to_string(value);
  value = std::max(value, start_of_year_1000);
  const std::int64_t fraction = (value % second + second) % second;
  std::string text;
  append_date_and_time(text, (value - fraction) / second);
  if (column_.column.type->id() == arrow::Type::DATE32)
    return fill(dialect_.date_literal, text.substr(0, text.find('T')));
  std::ranges::replace(text, 'T', ' ');
  if (fraction != 0) text += fmt::format(".{:06}", fraction);
  return fill(dialect_.as_time, fill(dialect_.timestamp_literal, text));
}

std::vector<std::string> Cursor::conditions(std::int64_t last, std::int64_t highest) const {
  std::vector<std::string> bounds;
  if (std::int64_t lowest = 0; last != no_cursor_value && !__builtin_sub_overflow(last, lookback_, &lowest))
    bounds.push_back(fmt::format("{} >= {}", column_.sql, literal(lowest)));
  if (highest != no_cursor_value) bounds.push_back(fmt::format("{} <= {}", column_.sql, literal(highest)));
  if (bounds.empty()) return {};
  return {fmt::format("{} OR {} IS NULL", fmt::join(bounds, " AND "), column_.sql)};
}

}  // namespace edgemill::sql
