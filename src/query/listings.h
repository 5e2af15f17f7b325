#pragma once

#include "query/tables.h"

namespace edgemill::query {

// The answer to SHOW TABLES, SHOW SCHEMAS, SHOW COLUMNS or DESCRIBE. Null for any other statement.
Table answer_listing(const std::vector<std::string_view>& tokens, Tables& tables,
                     const std::stop_token& stop);

}  // namespace edgemill::query
