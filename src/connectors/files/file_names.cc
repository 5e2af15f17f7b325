#include "connectors/files/file_names.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <vector>

#include <fmt/format.h>

#include "core/names.h"
#include "edgemill/error.h"

namespace edgemill {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// In lower case and without the dot.
std::string extension_of(std::string_view path) {
  const auto dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] == '/' ? "" : fold_name(path.substr(dot + 1));
}

bool is_compression_suffix(std::string_view extension) {
  return is_one_of(extension, {"gz", "gzip", "zst", "zstd", "bz2", "xz", "lz4"});
}

std::string content_extension(std::string_view path) {
  while (is_compression_suffix(extension_of(path))) path = path.substr(0, path.rfind('.'));
  return extension_of(path);
}

std::optional<FileFormat> find_format(const std::string& word) {
  static const std::map<std::string, FileFormat> formats = {
      {"csv", FileFormat::csv},       {"tsv", FileFormat::tsv},         {"tab", FileFormat::tsv},
      {"jsonl", FileFormat::jsonl},   {"ndjson", FileFormat::jsonl},    {"json", FileFormat::json},
      {"orc", FileFormat::orc},       {"parquet", FileFormat::parquet}, {"parq", FileFormat::parquet},
      {"arrow", FileFormat::arrow},   {"arrows", FileFormat::arrow},    {"ipc", FileFormat::arrow},
      {"feather", FileFormat::arrow}, {"avro", FileFormat::avro},
  };
  const auto found = formats.find(word);
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

bool is_documentation(const std::string& folded_name) {
  const std::string stem = folded_name.substr(0, folded_name.find('.'));
  return is_one_of(stem, {"readme", "license", "licence", "copying", "notice", "changelog", "sha256sums"}) &&
         is_one_of(content_extension(folded_name), {"", "txt", "md", "rst", "html", "pdf"});
}

bool is_other_kind_of_file(std::string_view name) {
  return is_spreadsheet_name(name) || name.ends_with('~') ||
         is_one_of(
             content_extension(name),
             {"md",  "rst", "pdf",  "doc",  "docx", "html",   "htm",  "xml",        "yaml", "yml", "toml",
              "ini", "png", "jpg",  "jpeg", "gif",  "svg",    "py",   "sh",         "sql",  "r",   "ipynb",
              "crc", "md5", "sha1", "bak",  "tmp",  "sha256", "part", "crdownload", "avsc"});
}

}  // namespace

FileFormat parse_format(std::string_view name) {
  if (fold_name(name) == "lines") return FileFormat::lines;
  if (const auto format = find_format(fold_name(name))) return *format;
  throw UsageError(Problem{
      .what = fmt::format("{} is not a file format", quote(name)),
      .fix = suggest(name, {"csv", "tsv", "lines", "jsonl", "json", "parquet", "orc", "arrow", "avro"},
                     "formats")});
}

std::optional<FileFormat> format_by_name(std::string_view path) {
  return find_format(content_extension(path));
}

bool is_packed_name(std::string_view path) {
  const std::string extension = extension_of(path);
  return is_compression_suffix(extension) || is_one_of(extension, {"zip", "tar", "tgz", "tbz2", "txz"});
}

bool is_spreadsheet_name(std::string_view path) {
  return is_one_of(content_extension(path), {"xlsx", "xlsm", "xlsb", "xls", "ods", "numbers"});
}

Verdict judge_folder(std::string_view name) {
  if (name == "__MACOSX" || name == ".git") return Verdict::ignore;
  const bool is_hidden = name.starts_with('.') || name.starts_with('_');
  return is_hidden || name.ends_with(".graph") ? Verdict::ignore_with_note : Verdict::read;
}

Verdict judge_file(std::string_view name, bool format_is_declared) {
  const std::string folded = fold_name(name);
  const bool is_named_as_data = format_by_name(name) || is_packed_name(name) || extension_of(name) == "txt";
  // Resource forks and lock files repeat the name of the file that they accompany.
  if (name.starts_with("._") || name.starts_with("~$")) return Verdict::ignore;
  if (name.starts_with('.')) return is_named_as_data ? Verdict::ignore_with_note : Verdict::ignore;
  if (is_one_of(folded, {"_success", "_metadata", "_common_metadata", "thumbs.db", "desktop.ini"}) ||
      name.starts_with("_committed_") || name.starts_with("_started_")) {
    return Verdict::ignore;
  }
  const bool is_no_data = is_documentation(folded) || (name.starts_with('_') && !is_named_as_data) ||
                          (!format_is_declared && is_other_kind_of_file(name));
  return is_no_data ? Verdict::ignore_with_note : Verdict::read;
}

std::string passed_over_note(std::string_view path) {
  if (is_spreadsheet_name(path)) {
    return fmt::format("{}: not read, since it is a spreadsheet; save it as CSV", printable(path));
  }
  return fmt::format("{}: not read, since its name does not look like data; name it in path to read it",
                     printable(path));
}

}  // namespace edgemill
