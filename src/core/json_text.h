// Values as text, in the spellings that exports use: dates YYYY-MM-DD, timestamps
// YYYY-MM-DDTHH:MM:SS[.ffffff]Z, the shortest floats that read back exactly, canonical uuids, blobs in
// base64.
//
// Besides the types of core/types.h these take the null type, uint32, uint64, large_utf8, dense unions (the
// member is written) and the extension type arrow.json (written as it is). Others throw std::logic_error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>

namespace edgemill {

// Decimals, NaN and the infinities are JSON strings; maps and records are objects.
void append_json(std::string& out, const arrow::Array& array, std::int64_t row);

// The plain form, for a CSV cell or a terminal: nothing for null, no quotes, and nested values as JSON.
void append_text(std::string& out, const arrow::Array& array, std::int64_t row);

// The text in double quotes, escaped.
void append_json_string(std::string& out, std::string_view text);

// YYYY-MM-DDTHH:MM:SS, from seconds since 1970.
void append_date_and_time(std::string& out, std::int64_t seconds);

// Divides the integer that ends `out`, from `start` on, by ten to the power of `scale`.
void place_decimal_point(std::string& out, std::size_t start, std::size_t scale);

}  // namespace edgemill
