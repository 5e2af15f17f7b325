#include "edgemill/output.h"

#include <map>
#include <set>

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <tbb/task_arena.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "formats/table_writer.h"

namespace edgemill {
namespace {

// Empty where neither the options nor the file's name say.
std::string declared_format(const OutputOptions& options) {
  static const std::vector<std::string> formats = {"table", "csv", "jsonl", "parquet", "avro"};
  if (!options.format.empty()) {
    if (const auto index = find_name(formats, options.format)) return formats[*index];
    throw UsageError(Problem{.what = quote(options.format) + " is not an output format",
                             .fix = suggest(options.format, formats, "formats")});
  }
  static const std::map<std::string, std::string> extensions = {{".csv", "csv"},         {".jsonl", "jsonl"},
                                                                {".ndjson", "jsonl"},    {".json", "jsonl"},
                                                                {".parquet", "parquet"}, {".avro", "avro"}};
  static const std::set<std::string> misleading = {".tsv", ".gz",  ".zst",   ".bz2",     ".xz",  ".lz4",
                                                   ".zip", ".orc", ".arrow", ".feather", ".xls", ".xlsx"};
  const std::string extension = fold_name(options.file.extension().string());
  if (misleading.contains(extension)) {
    throw UsageError(Problem{.file = options.file.string(),
                             .what = fmt::format("{} is not an output format", extension),
                             .fix = "end the name in .csv, .jsonl, .parquet or .avro, or give --format"});
  }
  const auto found = extensions.find(extension);
  return found == extensions.end() ? "" : found->second;
}

}  // namespace

std::int64_t write_table(const Table& table, const OutputOptions& options) {
  std::string format = declared_format(options);
  const auto file = std::make_shared<FileWriter>(options.file, options.stop);
  if (format.empty()) format = file->is_terminal() ? "table" : "csv";
  if ((format == "parquet" || format == "avro") && file->is_terminal()) {
    throw UsageError(Problem{
        .what = fmt::format("{} cannot be shown on a terminal", format == "avro" ? "Avro" : "Parquet"),
        .fix = "add -o FILE." + format});
  }
  try {
    tbb::task_arena arena(options.threads > 0 ? options.threads : tbb::task_arena::automatic);
    const std::int64_t rows = arena.execute([&] {
      if (format == "table") return write_aligned(*table, *file);
      if (format == "csv") return write_csv(*table, *file, options.guard_formulas);
      if (format == "avro") return write_avro(*table, *file);
      return format == "jsonl" ? write_jsonl(*table, *file) : write_parquet(*table, file);
    });
    file->commit();
    return rows;
  } catch (const Error&) {
    // A stop reaches here as a failed write.
    if (options.stop.stop_requested()) throw Cancelled();
    throw;
  }
}

void write_text(const std::string& text, const std::filesystem::path& file) {
  FileWriter writer(file, {});
  require(writer.Write(text), writer.name());
  writer.commit();
}

}  // namespace edgemill
