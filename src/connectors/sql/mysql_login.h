#pragma once

#include <memory>

#include <mariadb/mysql.h>

#include "connectors/sql/connection.h"

namespace edgemill::sql {

using MysqlHandle = std::unique_ptr<MYSQL, decltype(&mysql_close)>;

// Throws UsageError for a wrong setting, and otherwise Failure.
MysqlHandle log_in_to_mysql(const Address& address);

Failure mysql_failure(const Address& address, unsigned number, std::string_view state, const char* message);

}  // namespace edgemill::sql
