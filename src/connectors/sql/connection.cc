#include <arrow/type.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/sql/drivers.h"

namespace edgemill::sql {
namespace {

std::string on_one_line(std::string text) {
  static const RE2 blanks(R"(\s+)");
  RE2::GlobalReplace(&text, blanks, " ");
  return text.erase(text.find_last_not_of(' ') + 1);
}

std::string enclose(std::string_view text, const std::string& mark) {
  std::string out = mark;
  for (const char c : text) out.append(mark.starts_with(c) ? 2 : 1, c);
  return out + mark;
}

}  // namespace

Failure::Failure(Cause why, const Address& address, std::string_view message, std::string fix)
    : IoError(Problem{.file = address.shown,
                      .what = on_one_line(address.scrub(std::string(message))),
                      .fix = std::move(fix)}),
      cause(why) {}

std::string Dialect::quote(std::string_view name) const { return enclose(name, quote_mark); }

std::string Dialect::quote(const TableName& table) const {
  return table.schema.empty() ? quote(table.name) : quote(table.schema) + '.' + quote(table.name);
}

std::unique_ptr<Connection> connect(const Address& address, Access access) {
  switch (address.brand) {
    case Brand::postgresql: return connect_postgresql(address);
    case Brand::mysql: return connect_mysql(address);
    case Brand::sqlite: return connect_sqlite(address, access);
    default: return connect_odbc(address);
  }
}

std::string fill(std::string pattern, std::string_view operand) {
  for (std::size_t at = 0; (at = pattern.find("{}", at)) != std::string::npos; at += operand.size())
    pattern.replace(at, 2, operand);
  return pattern;
}

std::string standard_literal(std::string_view text) { return enclose(text, "'"); }

Lines look_up(Connection& connection, const std::string& select) {
  RawRows rows;
  connection.stream(select, rows, [] {});
  return lines_of(rows);
}

Lines lines_of(const RawRows& rows) {
  Lines lines(rows.count());
  for (std::int64_t row = 0; row < rows.count(); ++row) {
    for (int column = 0; column < rows.width(); ++column) lines[row].emplace_back(rows.cell(row, column));
  }
  return lines;
}

std::vector<Key> group_keys(const Lines& lines) {
  std::vector<Key> keys;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i == 0 || lines[i][0] != lines[i - 1][0]) keys.emplace_back();
    keys.back().push_back(lines[i][1]);
  }
  // A driver leaves out the name of a part that is an expression or may be null.
  std::erase_if(keys, [](const Key& key) { return std::ranges::any_of(key, &std::string::empty); });
  return keys;
}

std::vector<ForeignKey> group_foreign_keys(const Lines& lines) {
  std::vector<ForeignKey> keys;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i == 0 || lines[i][0] != lines[i - 1][0]) keys.push_back({.parent = lines[i][2]});
    keys.back().columns.push_back(lines[i][1]);
    if (!lines[i][3].empty()) keys.back().parent_columns.push_back(lines[i][3]);
  }
  return keys;
}

void set_decimal_type(Column& column, int precision, int scale) {
  const int places = std::max(scale, 0);
  const int digits = std::max(precision - scale, 0) + places;
  const bool fits = precision > 0 && digits <= 38;
  column.type = fits ? arrow::decimal128(digits, places) : arrow::utf8();
  if (!fits) column.doubt = "its numbers may have over 38 digits; declare it as decimal(P,S) or float64";
}

std::string standard_type(const arrow::DataType& type, const Settings& own) {
  static const Settings standard = {{"bool", "BOOLEAN"},
                                    {"int32", "INTEGER"},
                                    {"int64", "BIGINT"},
                                    {"float32", "REAL"},
                                    {"float64", "DOUBLE PRECISION"},
                                    {"date", "DATE"},
                                    {"timestamp", "TIMESTAMP"},
                                    {"blob", "BLOB"},
                                    {"uuid", "CHAR(36)"},
                                    {"string", "TEXT"}};
  const std::string name = type.num_fields() > 0 ? "nested" : type_name(type);
  if (type.id() == arrow::Type::DECIMAL128) return "DECIMAL" + name.substr(name.find('('));
  if (own.contains(name)) return own.at(name);
  return standard.contains(name) ? standard.at(name) : standard_type(*arrow::utf8(), own);
}

}  // namespace edgemill::sql
