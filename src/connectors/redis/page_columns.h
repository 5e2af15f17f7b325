#pragma once

#include <arrow/type_fwd.h>

#include "connectors/redis/description.h"
#include "connectors/redis/page.h"
#include "core/source.h"

namespace edgemill::redis {

// Those fields of a page, in their own types; a string may be invalid UTF-8. A cell that cannot be read is
// null, and adds a fault whose `request` is its place among the fields.
arrow::ArrayVector decode_page(Page& page, const Table& table, const std::vector<int>& fields,
                               std::vector<RowFault>& faults);

// Names a row in a message.
std::string place_of(const Table& table, std::string_view key);

}  // namespace edgemill::redis
