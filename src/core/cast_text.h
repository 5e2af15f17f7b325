// Any scalar Arrow value as text that loses nothing. Casts between unlike types go through it, so that they
// accept and refuse exactly what a CSV file's cells would.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

namespace edgemill {

// A large_utf8 array, unless the values are text or bytes already. Times are ISO 8601, with a Z if they have
// a zone, and decimals have no exponent.
std::shared_ptr<arrow::Array> spell_values(const std::shared_ptr<arrow::Array>& values);

// The bytes of each value of a text or binary array, as TextCells.
std::vector<std::string_view> view_cells(const arrow::Array& values);

bool is_text_or_bytes(const arrow::DataType& type);
std::int64_t ticks_per_second(const arrow::TimestampType& type);

// The strings of pandas and Polars as utf8, with no look at their bytes. Anything else stays as it is.
std::shared_ptr<arrow::Array> as_plain_strings(const std::shared_ptr<arrow::Array>& values);

}  // namespace edgemill
