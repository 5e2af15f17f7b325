// What a database's catalog says of its tables, and which of them are links between two others.
#pragma once

#include "connectors/sql/session.h"

namespace edgemill::draft {

struct DatabaseTable;

struct TableReference {
  sql::Key columns;
  const DatabaseTable* parent = nullptr;
  sql::Key parent_columns;
  // False where only the database can tell the parent's id: the columns are another of its keys, or they may
  // match it without being spelt the same.
  bool spells_id = false;
};

struct DatabaseTable {
  sql::TableName name;
  std::string label;  // has the schema only if the tables are in several
  std::vector<sql::Column> columns;
  sql::Key id;
  std::string cells;  // as Connection::all_columns
  bool has_heirs = false;
  std::string own_rows;  // its quoted name, with ONLY if it has heirs
  // `own_rows` or, if it has no key, a query that adds the column `id` to them.
  std::string relation;
  bool has_key = true;
  bool is_link = false;
  std::vector<TableReference> references;  // in the order of their columns

  const sql::Column& column(const std::string& named) const;
};

// Those that match any of the patterns, or all. Their references point into the result.
std::vector<DatabaseTable> read_tables(sql::Session& session, const std::vector<std::string>& patterns,
                                       std::vector<std::string>& notes);

}  // namespace edgemill::draft
