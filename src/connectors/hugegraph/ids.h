// How HugeGraph splices key values into ids.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace edgemill::hugegraph {

// In digits that sort as the numbers do. A float goes by its sortable bits, and a date by its milliseconds.
void append_number(std::string& out, std::int64_t number);
std::int64_t read_number(std::string_view digits);

// Each is its own inverse.
inline std::int64_t sortable(std::int64_t bits) { return bits ^ (bits >> 63 & INT64_MAX); }
inline std::int32_t sortable(std::int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); }

// With a backtick before each of the signs.
void append_escaped(std::string& out, std::string_view text, std::string_view signs);

// The key values of a PRIMARY_KEY id, unescaped.
std::vector<std::string> split_id(std::string_view id);

}  // namespace edgemill::hugegraph
