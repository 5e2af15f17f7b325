#include "connectors/files/file_output.h"

#include <arrow/api.h>
#include <arrow/compute/api_vector.h>
#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/files/byte_streams.h"
#include "connectors/files/encoder.h"
#include "core/arrow_status.h"
#include "core/names.h"
#include "formats/avro_writer.h"
#include "formats/table_writer.h"

namespace edgemill {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> written_formats = {"csv", "tsv", "jsonl", "parquet", "avro"};
const std::map<std::string, arrow::Compression::type> codecs = {{".gz", arrow::Compression::GZIP},
                                                                {".bz2", arrow::Compression::BZ2},
                                                                {".zst", arrow::Compression::ZSTD},
                                                                {".lz4", arrow::Compression::LZ4_FRAME}};

std::string output_extension(const fs::path& path) { return fold_name(path.extension().string()); }

std::string format_of(const TableMapping& spec) {
  if (!spec.format.empty()) return fold_name(spec.format);
  const fs::path path = spec.into;
  const std::string extension =
      output_extension(codecs.contains(output_extension(path)) ? path.stem() : path);
  if (extension == ".json" || extension == ".ndjson") return "jsonl";
  return extension.empty() || extension == ".txt" ? "csv" : extension.substr(1);
}

avro::ContainerWriter avro_writer(const MappingShape& mapping, const fs::path& folder) {
  const TableMapping& spec = *mapping.table;
  arrow::FieldVector fields;
  for (const auto& [name, type] : mapping.properties) fields.push_back(arrow::field(name, type));
  return {
      fields,
      spec.avro_schema.empty() ? std::nullopt : std::optional(avro::read_schema(folder / spec.avro_schema)),
      spec.compression};
}

// Each text is converted alone, so a byte order mark must not be part of it.
class Output final : public FileOutput {
 public:
  Output(const MappingShape& mapping, const fs::path& folder, std::int64_t version, bool starts_afresh,
         const std::stop_token& stop)
      : spec_(*mapping.table),
        path_(spec_.into == "-" ? "-" : folder / spec_.into),
        is_part_(spec_.into.ends_with('/')) {
    const std::string format = format_of(spec_);
    std::error_code error;
    if (path_.has_parent_path()) fs::create_directories(path_.parent_path(), error);
    if (is_part_) name_part(format, version, starts_afresh);
    stream_ = file_ = std::make_shared<FileWriter>(path_, stop);
    if ((format == "parquet" || format == "avro") && file_->is_terminal())
      throw UsageError(Problem{.what = quote(format) + " cannot be shown on a terminal",
                               .fix = "name a file in `into`, or redirect the output"});
    if (codecs.contains(output_extension(path_))) {
      codec_ = require(arrow::util::Codec::Create(codecs.at(output_extension(path_))));
      stream_ = require(arrow::io::CompressedOutputStream::Make(codec_.get(), file_));
    }
    arrow::FieldVector fields;
    for (const auto& [name, type] : mapping.properties) fields.push_back(arrow::field(name, type));
    if (format == "parquet") {
      parquet_.emplace(fields, file_);
    } else if (format == "avro") {
      require(stream_->Write(avro_.emplace(avro_writer(mapping, folder)).header()), file_->name());
    } else if (format == "jsonl") {
      format_ = json_format(names_of(mapping.properties));
    } else {
      start_delimited(format, names_of(mapping.properties));
    }
  }

  std::unique_ptr<MappingWriter> writer() override { return std::make_unique<Writer>(*this); }

  void commit() override {
    if (parquet_) parquet_->finish();
    require(stream_->Close(), file_->name());
    if (!is_part_ || rows_ > 0) file_->commit();
    for (const fs::path& part : stale_parts_) fs::remove(part);
  }

 private:
  class Writer final : public MappingWriter {
   public:
    explicit Writer(Output& output) : output_(output) {}
    std::unique_ptr<PreparedWrite> prepare(Elements& elements) override {
      if (output_.avro_) return defer(output_.prepare_blocks(elements));
      return defer(output_.parquet_ ? output_.prepare_columns(elements) : output_.prepare_lines(elements));
    }
    ElementCounts finish() override { return {.created = output_.rows_}; }

   private:
    Output& output_;
  };

  // A load that was cut short may have left this version's file, which is then replaced.
  void name_part(const std::string& format, std::int64_t version, bool starts_afresh) {
    static const RE2 part_name(R"(part-(\d{8})\.\w+)");
    const fs::path folder = path_;
    path_ /= fmt::format("part-{:08}.{}", version, format);
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      std::int64_t number = 0;
      if (!RE2::FullMatch(entry.path().filename().string(), part_name, &number) || entry.path() == path_)
        continue;
      if (starts_afresh) {
        stale_parts_.push_back(entry.path());
      } else if (number > version) {
        throw UsageError(
            Problem{.file = entry.path(),
                    .what = "this is from a load that the job's state does not know of",
                    .fix = "load with --reload to replace the folder's parts, or choose another folder"});
      }
    }
  }

  void start_delimited(const std::string& format, const std::vector<std::string>& names) {
    const CsvStyle style{!spec_.delimiter.empty() ? spec_.delimiter
                         : format == "tsv"        ? "\t"
                                                  : ",",
                         spec_.quote.value_or("\""), spec_.null_value, spec_.guard_formulas};
    format_ = csv_format(style);
    std::string start = fold_name(spec_.encoding) == "utf-16" ? "\uFEFF" : "";
    if (spec_.has_header) end_line(start += csv_header(names, style), 0, file_->is_terminal());
    if (!is_utf8(spec_.encoding) && !Encoder(spec_.encoding).convert(start, 0))
      throw UsageError(Problem{.file = file_->name(),
                               .what = "a column's name cannot be written in " + spec_.encoding,
                               .fix = "rename it"});
    require(stream_->Write(start), file_->name());
  }

  std::function<void()> prepare_lines(Elements& elements) {
    const auto encoder = is_utf8(spec_.encoding) ? nullptr : std::make_unique<Encoder>(spec_.encoding);
    const bool is_terminal = file_->is_terminal();
    std::string text;
    std::int64_t rows = 0;
    for (std::int64_t row = 0; row < elements.count; ++row) {
      if (elements.live[row] == 0) continue;
      const std::size_t start = text.size();
      format_(text, elements.properties, row);
      end_line(text, start, is_terminal);
      if (!encoder || encoder->convert(text, start)) {
        ++rows;
      } else {
        elements.reject(row, 0, fmt::format("the row has a character that {} lacks", spec_.encoding),
                        "write UTF-8, or replace the character by a rule");
      }
    }
    return writing(std::move(text), rows);
  }

  std::function<void()> prepare_blocks(Elements& elements) {
    std::string bytes = avro_->blocks(
        elements.properties, [&](std::int64_t row) { return elements.live[row] != 0; },
        [&](std::int64_t row, const avro::Misfit& misfit) {
          const Problem& problem = misfit.problems()[0];
          elements.reject(row, 0, to_string({.column_name = problem.column_name, .what = problem.what}),
                          problem.fix);
        });
    return writing(std::move(bytes), elements.count - std::ranges::count(elements.live, 0));
  }

  std::function<void()> writing(std::string text, std::int64_t rows) {
    return [this, rows, text = std::move(text)] {
      require(stream_->Write(text), file_->name());
      rows_ += rows;
    };
  }

  std::function<void()> prepare_columns(const Elements& elements) {
    arrow::BooleanBuilder builder;
    require(builder.AppendValues(elements.live.data(), elements.count));
    const auto live = require(builder.Finish());
    arrow::ArrayVector columns;
    for (const auto& column : elements.properties)
      columns.push_back(require(arrow::compute::Filter(column, live)).make_array());
    return [this, columns] {
      parquet_.value().add(columns);
      rows_ += columns[0]->length();
    };
  }

  const TableMapping& spec_;
  fs::path path_;
  bool is_part_;
  std::vector<fs::path> stale_parts_;
  std::shared_ptr<FileWriter> file_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::optional<ParquetWriter> parquet_;
  std::optional<avro::ContainerWriter> avro_;
  RowFormat format_;
  std::int64_t rows_ = 0;
};

}  // namespace

std::vector<Problem> check_file_output(const MappingShape& mapping, const fs::path& folder, bool is_planned) {
  const TableMapping& spec = *mapping.table;
  std::vector<Problem> problems;
  const auto refuse_if = [&](bool is_wrong, std::string what, std::string fix) {
    if (is_wrong) problems.push_back({.what = std::move(what), .fix = std::move(fix)});
  };
  const std::string format = format_of(spec);
  const bool is_delimited = format != "jsonl" && format != "parquet" && format != "avro";
  refuse_if(std::ranges::count(written_formats, format) == 0,
            quote(format) + " is not a format that can be written",
            "give format: csv, tsv, jsonl, parquet or avro");
  refuse_if(format != "avro" && (!spec.avro_schema.empty() || !spec.compression.empty()),
            "avro_schema and compression apply only to Avro",
            "remove them; a name that ends in .gz is compressed");
  refuse_if(format == "parquet" && codecs.contains(output_extension(spec.into)),
            "Parquet is compressed already", "end the name in .parquet");
  refuse_if(!is_delimited && (!spec.encoding.empty() || !spec.delimiter.empty() || spec.quote ||
                              !spec.null_value.empty() || !spec.has_header || spec.guard_formulas),
            "encoding, delimiter, quote, null_value, header and guard_formulas apply only to csv and tsv",
            "remove them");
  refuse_if(spec.quote && spec.quote->size() > 1, "quote must be one character", "give one, or none");
  refuse_if(
      spec.guard_formulas && spec.quote.value_or("\"") != "\"",
      "guard_formulas needs double quotes, or a delimiter in a value would start a cell that has no guard",
      "remove quote");
  refuse_if(!spec.table.empty() || !spec.key.empty() || spec.on_conflict || !spec.before.empty() ||
                !spec.after.empty() || !spec.client.empty() || !spec.gora_mapping.empty(),
            "table, key, on_conflict, before, after, client and gora_mapping apply only to a database",
            "remove them, or make `into` a database's URL");
  refuse_if(spec.into.ends_with('/') && spec.mode == Mode::mirror,
            "a folder gains a file with each version, so it is no mirror",
            "name one file, or use mode: append");
  refuse_if(!spec.into.ends_with('/') && spec.into != "-" && spec.mode == Mode::append,
            "a file is written whole, so rows cannot be appended to it",
            "use mode: mirror, or end `into` with a slash to get a file for each version");
  try {
    check_encoding(spec.encoding);
    if (format == "avro" && is_planned) avro_writer(mapping, folder);
  } catch (const UsageError& error) {
    problems.push_back(error.problems()[0]);
  }
  return problems;
}

std::unique_ptr<FileOutput> open_file_output(const MappingShape& mapping, const fs::path& folder,
                                             std::int64_t version, bool starts_afresh,
                                             const std::stop_token& stop) {
  return std::make_unique<Output>(mapping, folder, version, starts_afresh, stop);
}

}  // namespace edgemill
