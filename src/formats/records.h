// Decoding records that come one by one: kept rejects, and messages.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill {

// The values of Rows::layout.
std::string delimited_layout(const std::string& delimiter, const std::vector<std::string>& names);
inline constexpr const char* json_layout = "json";
inline constexpr const char* columnar_layout = "columnar";  // JSON, with blobs in base64

// Exactly one row for each record, which is located by the record's own file, line and text. A text that is
// not one whole row, or that lacks a requested column, is a faulty row.
std::unique_ptr<Rows> decode_records(std::vector<Problem> records, const std::string& layout,
                                     const SourceSpec& spec, const ReadRequest& request);

}  // namespace edgemill
