#include "connectors/sql/destination.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/sql/session.h"
#include "core/names.h"

namespace edgemill::sql {
namespace {

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw UsageError(Problem{.what = std::move(what), .fix = std::move(fix)});
}

const Column& find_column(const std::vector<Column>& columns, const std::string& name,
                          const std::string& owner) {
  if (const auto found = find_name(names_of(columns), name)) return columns[*found];
  refuse(fmt::format("{} has no column {}", owner, quote(name)), suggest(name, names_of(columns), "columns"));
}

std::string list(const Dialect& dialect, std::vector<std::string> names) {
  for (std::string& name : names) name = dialect.quote(name);
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

std::optional<TableName> find_table(Connection& connection, const Brand brand, const std::string& name) {
  if (auto table = match_table(connection.tables(), name)) return table;
  // The list leaves out a schema that goes without saying, and MySQL's other databases.
  const TableName table = split_table_name(name);
  if (table.schema.empty() || brand == Brand::odbc) return std::nullopt;
  const std::string listed = brand == Brand::sqlite
                                 ? "pragma_table_list WHERE schema = {} AND name = {}"
                                 : "information_schema.tables WHERE table_schema = {} AND table_name = {}";
  const std::string select =
      "SELECT '' FROM " +
      fmt::format(fmt::runtime(listed), connection.literal(table.schema), connection.literal(table.name));
  return look_up(connection, select).empty() ? std::nullopt : std::optional(table);
}

void check_new_name(Brand brand, const std::string& name) {
  constexpr std::size_t longest_in_postgresql = 63;
  if (brand == Brand::postgresql && name.size() > longest_in_postgresql)
    refuse("PostgreSQL would cut the name " + quote(name), "use at most 63 bytes");
}

Destination::Destination(Connection& connection, Brand of_brand, const MappingShape& mapping)
    : brand(of_brand) {
  const TableMapping& spec = *mapping.table;
  const auto found = find_table(connection, brand, spec.table);
  exists = found.has_value();
  table = found.value_or(split_table_name(spec.table));
  const std::string owner = "table " + quote(table.text());
  const std::vector<Column> present =
      exists ? connection.describe("SELECT * FROM " + connection.dialect().quote(table))
             : std::vector<Column>();
  if (spec.names == Key{"*"}) {
    columns = present;
    if (present.size() != mapping.properties.size()) {
      refuse(exists ? fmt::format("{} has {} columns, and the rows have {}", owner, present.size(),
                                  mapping.properties.size())
                    : "there is no " + owner,
             "list the columns' names");
    }
  } else {
    for (const auto& [name, type] : mapping.properties)
      columns.push_back(exists ? find_column(present, name, owner) : Column{name, type});
  }
  if (!exists) {
    check_new_name(brand, table.name);
    for (const Column& column : columns) check_new_name(brand, column.name);
  }
  for (const std::string& name : spec.key) key.push_back(find_column(columns, name, "the mapping").name);
  conflict =
      spec.on_conflict.value_or(key.empty() || brand == Brand::odbc ? Conflict::reject : Conflict::update);
  if (conflict != Conflict::reject && brand == Brand::odbc)
    refuse("ODBC has no way to update the row of a key", "use mode: mirror, or remove on_conflict");
  const std::vector<Key> unique = exists ? connection.unique_keys(table) : std::vector<Key>();
  if (exists && !key.empty() &&
      std::ranges::none_of(unique, [&](const Key& other) { return std::ranges::is_permutation(other, key); }))
    refuse(fmt::format("{} does not keep ({}) unique and not null", owner, fmt::join(key, ", ")),
           "give its primary key as `key`, or add that constraint to it");
  if (key.empty() && !unique.empty()) key = unique[0];
  if (key.empty() && conflict != Conflict::reject && brand == Brand::postgresql)
    refuse(owner + " has no key to update by", "add `key`, or remove on_conflict");
}

std::string Destination::create_statement(Connection& connection, const MappingShape& mapping) const {
  const Dialect& dialect = connection.dialect();
  std::vector<std::string> parts;
  for (const auto& [name, type] : mapping.properties) {
    const bool is_key = std::ranges::count(key, name) > 0;
    parts.push_back(fmt::format("{} {}{}", dialect.quote(name), connection.column_type(*type, is_key),
                                is_key ? " NOT NULL" : ""));
  }
  if (!key.empty()) parts.push_back(fmt::format("PRIMARY KEY ({})", list(dialect, key)));
  // SQLite would otherwise make up a number for a null key.
  return fmt::format("CREATE TABLE {} ({}){}", dialect.quote(table), fmt::join(parts, ", "),
                     brand == Brand::sqlite && !key.empty() ? " WITHOUT ROWID" : "");
}

std::string Destination::insert_statement(const Dialect& dialect, std::size_t rows) const {
  const bool replaces = conflict == Conflict::replace && brand != Brand::postgresql;
  std::string sql = fmt::format("{} INTO {} ({}) VALUES ", replaces ? "REPLACE" : "INSERT",
                                dialect.quote(table), list(dialect, names_of(columns)));
  for (std::size_t cell = 0; cell < rows * columns.size(); ++cell) {
    sql += cell == 0 ? "(" : cell % columns.size() == 0 ? "),(" : ",";
    sql += dialect.numbers_parameters ? fmt::format("${}", cell + 1) : "?";
  }
  sql += ')';
  if (conflict == Conflict::reject || replaces) return sql;
  if (keeps_existing)
    return sql +
           fill(brand == Brand::mysql ? " ON DUPLICATE KEY UPDATE {} = {}" : " ON CONFLICT ({}) DO NOTHING",
                dialect.quote(key.at(0)));
  std::vector<std::string> updates;
  updates.reserve(columns.size());
  for (const Column& column : columns)
    updates.push_back(
        fill(brand == Brand::mysql ? "{} = VALUES({})" : "{} = excluded.{}", dialect.quote(column.name)));
  if (brand == Brand::mysql)
    return fmt::format("{} ON DUPLICATE KEY UPDATE {}", sql, fmt::join(updates, ", "));
  return fmt::format("{} ON CONFLICT {} DO UPDATE SET {}", sql,
                     key.empty() ? "" : '(' + list(dialect, key) + ')', fmt::join(updates, ", "));
}

}  // namespace edgemill::sql
