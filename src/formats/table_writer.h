// A table as bytes. Each function reads the table to its end and returns the number of rows.
#pragma once

#include <cstdint>
#include <memory>

#include <arrow/type_fwd.h>

#include "formats/file_writer.h"

namespace edgemill {

// For people. The first rows set the widths; a later, wider cell pushes the rest of its row along.
std::int64_t write_aligned(arrow::RecordBatchReader& table, FileWriter& file);

// RFC 4180 with a header and \n line ends. Null is an empty cell and the empty string is "".
std::int64_t write_csv(arrow::RecordBatchReader& table, FileWriter& file, bool guard_formulas);

std::int64_t write_jsonl(arrow::RecordBatchReader& table, FileWriter& file);

// Parquet has no unions, so a union column is written as text.
std::int64_t write_parquet(arrow::RecordBatchReader& table, const std::shared_ptr<FileWriter>& file);

}  // namespace edgemill
