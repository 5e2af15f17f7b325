// The shapes that several routes answer with. Every cell is text, as `export` spells it, so that none passes
// through a float.
#pragma once

#include <arrow/type_fwd.h>

#include "server/request.h"

namespace edgemill::server {

// A long value is cut short, and ends in an ellipsis.
Json cell_json(const std::optional<std::string>& text);
std::string cell_text(const arrow::Array& column, std::int64_t row);

// With no rows yet.
Json table_json(const arrow::Schema& schema);
void add_row(Json& table, const arrow::RecordBatch& batch, std::int64_t row);
Json table_json(const Table& table, std::int64_t most_rows);
Json table_json(const std::shared_ptr<arrow::RecordBatch>& batch);

Json problems_json(const Workspace& workspace, const std::vector<Problem>& problems);
Json notes_json(const Workspace& workspace, const std::vector<std::string>& notes);

}  // namespace edgemill::server
