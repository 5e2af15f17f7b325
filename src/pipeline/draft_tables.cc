#include "pipeline/draft_tables.h"

#include <fnmatch.h>

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"
#include "core/schema.h"
#include "pipeline/draft_names.h"

namespace edgemill::draft {
namespace {

using sql::Key;
using sql::TableName;

std::vector<TableName> choose_tables(sql::Session& session, const std::vector<std::string>& patterns) {
  std::vector<TableName> chosen;
  const auto choose = [&](const TableName& table) {
    if (std::ranges::count(chosen, table.text(), &TableName::text) == 0) chosen.push_back(table);
  };
  for (const std::string& pattern : patterns.empty() ? Key{"*"} : patterns) {
    bool has_matched = false;
    for (const TableName& table : session.tables()) {
      const bool is_wildcard = pattern.find_first_of("*?") != std::string::npos;
      const std::string name = pattern.find('.') == std::string::npos ? table.name : table.text();
      if (!is_wildcard || table.is_view || fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) != 0)
        continue;
      choose(table);
      has_matched = true;
    }
    if (!has_matched && !patterns.empty()) choose(session.find_table(pattern));
  }
  if (chosen.empty()) {
    throw UsageError(Problem{.file = session.address().shown,
                             .what = "the database has no table that this user can see",
                             .fix = "check the database's name in the URL; name a view with --tables"});
  }
  return chosen;
}

DatabaseTable read_table(sql::Connection& connection, const TableName& name) {
  const sql::Dialect& dialect = connection.dialect();
  DatabaseTable table{
      .name = name, .cells = connection.all_columns(name), .has_heirs = connection.has_heirs(name)};
  table.relation = table.own_rows = (table.has_heirs ? "ONLY " : "") + dialect.quote(name);
  table.columns = connection.describe(fmt::format("SELECT {} FROM {} t", table.cells, table.own_rows));
  const std::vector<Key> keys = name.is_view ? std::vector<Key>() : connection.unique_keys(name);
  table.has_key = !keys.empty();
  if (table.has_key) {
    table.id = keys[0];
    return table;
  }
  std::vector<std::string> taken;
  taken.reserve(table.columns.size() + 1);
  for (const sql::Column& column : table.columns) taken.push_back(fold_name(column.name));
  table.id = {claim_name("row_id", taken)};
  table.relation =
      fmt::format("SELECT {}, {} AS {} FROM {} t", table.cells, connection.row_identity(name, table.columns),
                  dialect.quote(table.id[0]), table.relation);
  return table;
}

// SQLite keeps names as they were typed, and checks none of them.
bool respell(Key& names, const DatabaseTable& table) {
  return std::ranges::all_of(names, [&](std::string& name) {
    const auto found = find_name(names_of(table.columns), name);
    if (found) name = table.columns[*found].name;
    return found.has_value();
  });
}

bool is_spelt_alike(const sql::Column& own, const sql::Column& other, const sql::Dialect& dialect) {
  if (arrow::is_integer(own.type->id()) && arrow::is_integer(other.type->id())) return true;
  const bool is_loose_text =
      own.type->id() == arrow::Type::STRING &&
      (dialect.compares_loosely || !own.conversion.empty() || !other.conversion.empty());
  return own.type->Equals(other.type) && !is_loose_text;
}

std::optional<TableReference> resolve(sql::ForeignKey key, const DatabaseTable& child,
                                      const DatabaseTable& parent, const sql::Dialect& dialect) {
  if (key.parent_columns.empty()) key.parent_columns = parent.id;
  if (key.columns.size() != key.parent_columns.size() || !respell(key.columns, child) ||
      !respell(key.parent_columns, parent))
    return std::nullopt;
  TableReference reference{key.columns, &parent, key.parent_columns,
                           std::ranges::is_permutation(key.parent_columns, parent.id)};
  if (!reference.spells_id) return reference;
  reference.parent_columns = parent.id;
  for (std::size_t i = 0; i < parent.id.size(); ++i) {
    reference.columns[i] =
        key.columns[std::ranges::find(key.parent_columns, parent.id[i]) - key.parent_columns.begin()];
    reference.spells_id = reference.spells_id && is_spelt_alike(child.column(reference.columns[i]),
                                                                parent.column(parent.id[i]), dialect);
  }
  return reference;
}

bool covers(const Key& whole, const Key& part) {
  return std::ranges::all_of(part,
                             [&](const std::string& name) { return std::ranges::count(whole, name) > 0; });
}

bool has_null_end(sql::Connection& connection, const DatabaseTable& table) {
  const sql::Dialect& dialect = connection.dialect();
  std::vector<std::string> tests;
  for (const TableReference& reference : table.references) {
    for (const std::string& column : reference.columns) tests.push_back(dialect.quote(column) + " IS NULL");
  }
  const std::string count = sql::fill(dialect.as_text, "COUNT(*)");
  return look_up(connection,
                 fmt::format("SELECT {} FROM {} WHERE {}", count, table.own_rows, fmt::join(tests, " OR ")))
             .at(0)
             .at(0) != "0";
}

bool is_link(sql::Connection& connection, const DatabaseTable& table,
             const std::vector<DatabaseTable>& tables) {
  const bool is_referred_to = std::ranges::any_of(tables, [&](const DatabaseTable& other) {
    return std::ranges::count(other.references, &table, &TableReference::parent) > 0;
  });
  if (table.references.size() != 2 || is_referred_to) return false;
  if (!table.has_key) return !has_null_end(connection, table);
  return std::ranges::all_of(table.references, [&](const TableReference& end) {
    return covers(table.id, end.columns) && !covers(end.columns, table.id);
  });
}

// Returns whether every foreign key became a reference.
bool add_references(sql::Connection& connection, DatabaseTable& table,
                    const std::vector<DatabaseTable>& tables, const std::vector<TableName>& names,
                    std::vector<std::string>& notes) {
  bool has_all = true;
  for (const sql::ForeignKey& key :
       table.name.is_view ? std::vector<sql::ForeignKey>() : connection.foreign_keys(table.name)) {
    std::vector<std::string> texts(names.size());
    std::ranges::transform(names, texts.begin(), &TableName::text);
    const auto parent = find_name(texts, key.parent);
    const auto reference = parent ? resolve(key, table, tables[*parent], connection.dialect()) : std::nullopt;
    if (!reference) {
      has_all = false;
      notes.push_back(fmt::format("{} ({}) gives no edges, as {} {}", table.name.text(),
                                  fmt::join(key.columns, ", "), key.parent,
                                  parent ? "has no such key" : "is not among the tables"));
    } else if (std::ranges::none_of(table.references, [&](const TableReference& other) {
                 return other.columns == reference->columns && other.parent == reference->parent;
               })) {
      table.references.push_back(*reference);
    }
  }
  std::ranges::stable_sort(table.references, {}, [&](const TableReference& reference) {
    return &table.column(reference.columns.back());
  });
  return has_all;
}

}  // namespace

const sql::Column& DatabaseTable::column(const std::string& named) const {
  return *find_named(columns, named);
}

std::vector<DatabaseTable> read_tables(sql::Session& session, const std::vector<std::string>& patterns,
                                       std::vector<std::string>& notes) {
  std::vector<DatabaseTable> tables;
  std::vector<TableName> names;
  for (const TableName& name : choose_tables(session, patterns)) {
    try {
      session.use([&](sql::Connection& connection) { tables.push_back(read_table(connection, name)); });
      names.push_back(name);
    } catch (const sql::Failure& failure) {
      if (failure.cause != sql::Failure::statement || !patterns.empty()) throw;
      notes.push_back(fmt::format("{} is left out: {}", name.text(), failure.problems()[0].what));
    }
  }
  if (tables.empty())
    throw UsageError(Problem{.file = session.address().shown,
                             .what = notes.back(),
                             .fix = "log in as a user who may read the tables"});
  const bool is_one_schema =
      std::ranges::count(names, names[0].schema, &TableName::schema) == std::ssize(names);
  for (DatabaseTable& table : tables) table.label = is_one_schema ? table.name.name : table.name.text();
  session.use([&](sql::Connection& connection) {
    for (DatabaseTable& table : tables)
      table.is_link = add_references(connection, table, tables, names, notes);
    for (DatabaseTable& table : tables) table.is_link = table.is_link && is_link(connection, table, tables);
  });
  return tables;
}

}  // namespace edgemill::draft
