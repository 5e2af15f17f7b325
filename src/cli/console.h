// Writing for people.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace edgemill::cli {

// Data, on standard output. Both end the last line. A failed print() throws IoError.
// Control characters other than line breaks are escaped: by print() for a terminal, and by tell() always.
void print(std::string_view text);
// A message, on standard error.
void tell(std::string_view text);

// Of what -o names.
bool is_standard_output(const std::filesystem::path& file);
void print_or_write(const std::string& text, const std::filesystem::path& file);

// Users' text, on one line.
std::string shown(std::string_view text);
// The path as one argument of a suggested command.
std::string shell_word(std::string_view path);

std::string grouped(std::int64_t number);                        // 1,234,567
std::string counted(std::int64_t count, std::string_view noun);  // 1 row, 2 rows
std::string byte_size(double bytes);                             // 12.3 MB
std::string duration(double seconds);                            // 0.25 s, 3 min 20 s

}  // namespace edgemill::cli
