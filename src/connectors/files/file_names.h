// What a file's name says about its content.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace edgemill {

enum class FileFormat { csv, tsv, lines, jsonl, json, parquet, orc, arrow, avro };

// The value of a source's `format`. Throws UsageError.
FileFormat parse_format(std::string_view name);

// Looks through compression suffixes. Unset for a name that says nothing.
std::optional<FileFormat> format_by_name(std::string_view path);

// Whether the name ends as a compressed file's or an archive's does.
bool is_packed_name(std::string_view path);
bool is_spreadsheet_name(std::string_view path);

// What becomes of a file or folder that the user did not name, but that was met in a folder or an archive.
enum class Verdict { read, ignore, ignore_with_note };
Verdict judge_folder(std::string_view name);
Verdict judge_file(std::string_view name, bool format_is_declared);

// The note for Verdict::ignore_with_note.
std::string passed_over_note(std::string_view path);

}  // namespace edgemill
