// The table that a mapping writes, and the statements that write it.
#pragma once

#include "connectors/sql/connection.h"
#include "core/target.h"

namespace edgemill::sql {

struct Destination {
  // Throws UsageError if the mapping does not fit the table.
  Destination(Connection& connection, Brand of_brand, const MappingShape& mapping);

  std::string create_statement(Connection& connection, const MappingShape& mapping) const;
  std::string insert_statement(const Dialect& dialect, std::size_t rows) const;

  Brand brand;
  TableName table;
  bool exists = false;
  std::vector<Column> columns;  // one for each of the mapping's
  Key key;
  Conflict conflict = Conflict::reject;
};

}  // namespace edgemill::sql
