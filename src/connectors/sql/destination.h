// The table that a mapping writes, and the statements that write it.
#pragma once

#include "connectors/sql/connection.h"
#include "core/target.h"

namespace edgemill::sql {

struct Destination {
  // Throws UsageError if the mapping does not fit the table.
  Destination(Connection& connection, Brand of_brand, const MappingShape& mapping);
  Destination(Brand of_brand, TableName existing, Key by)
      : brand(of_brand), table(std::move(existing)), exists(true), key(std::move(by)) {}

  std::string create_statement(Connection& connection, const MappingShape& mapping) const;
  std::string insert_statement(const Dialect& dialect, std::size_t rows) const;

  Brand brand;
  TableName table;
  bool exists = false;
  std::vector<Column> columns;  // one for each of the mapping's
  Key key;
  Conflict conflict = Conflict::reject;
  bool keeps_existing = false;  // an update changes nothing
};

std::optional<TableName> find_table(Connection& connection, Brand brand, const std::string& name);

// Throws UsageError for the name of a table or a column that the database would silently shorten.
void check_new_name(Brand brand, const std::string& name);

}  // namespace edgemill::sql
