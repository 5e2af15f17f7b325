// Keeping some of a result's rows.
#pragma once

#include "edgemill/graph.h"

namespace edgemill::traversal {

// It reads no further than it must.
Table first_rows(const Table& table, std::int64_t count);

// The rows with the highest `value`, highest first and otherwise in their order. Null and NaN are left out.
// Throws UsageError unless that column holds numbers.
Table top_rows(const Table& table, std::int64_t count);

}  // namespace edgemill::traversal
