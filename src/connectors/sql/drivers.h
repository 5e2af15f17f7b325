// The drivers, and what they share.
#pragma once

#include "connectors/sql/connection.h"

namespace edgemill::sql {

std::unique_ptr<Connection> connect_postgresql(const Address& address);
std::unique_ptr<Connection> connect_mysql(const Address& address);
std::unique_ptr<Connection> connect_sqlite(const Address& address, Access access);
std::unique_ptr<Connection> connect_odbc(const Address& address);

Lines lines_of(const RawRows& rows);
// From lines of a key's name and a column, in order.
std::vector<Key> group_keys(const Lines& lines);
// From lines of a key's name, a column, the parent and its column, in order.
std::vector<ForeignKey> group_foreign_keys(const Lines& lines);

// A decimal where one holds every such value, and otherwise text with a doubt.
void set_decimal_type(Column& column, int precision, int scale);

// The type's name in standard SQL, but for those in `own`, which are by the first word of type_name().
std::string standard_type(const arrow::DataType& type, const Settings& own);

}  // namespace edgemill::sql
