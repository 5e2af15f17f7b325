#include "connectors/files/file_source.h"

#include <algorithm>
#include <functional>

#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include "connectors/files/listing.h"
#include "connectors/files/unpacker.h"
#include "core/arrow_status.h"
#include "core/convert.h"
#include "formats/columnar.h"
#include "formats/csv.h"
#include "formats/json.h"

namespace edgemill {
namespace {

// How the files of one source are read.
struct Options {
  SourceSpec spec;
  std::optional<FileFormat> format;
  Converter converter;
};

std::optional<ColumnarFormat> as_columnar(FileFormat format) {
  switch (format) {
    case FileFormat::parquet: return ColumnarFormat::parquet;
    case FileFormat::orc: return ColumnarFormat::orc;
    case FileFormat::arrow: return ColumnarFormat::arrow;
    default: return std::nullopt;
  }
}

bool is_json(FileFormat format) { return format == FileFormat::json || format == FileFormat::jsonl; }

SourceSpec delimited_spec(SourceSpec spec, FileFormat format) {
  spec.format = format == FileFormat::tsv ? "tsv" : "csv";
  return spec;
}

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

class FileReader final : public SplitReader {
 public:
  FileReader(const ListedFile& file, std::shared_ptr<const Options> options, ReadRequest request)
      : options_(std::move(options)),
        request_(std::move(request)),
        listed_bytes_(file.bytes),
        unpacker_(file, options_->format) {}

  std::unique_ptr<Block> next() override {
    while (true) {
      if (reader_) {
        if (auto block = reader_->next()) {
          unpacker_.catch_up();
          return block;
        }
        append(notes_, std::exchange(reader_, nullptr)->notes());
      }
      const auto data = unpacker_.next();
      if (!data) break;
      reader_ = open_reader(*data);
    }
    unpacker_.stored().catch_up(1);
    return nullptr;
  }

  std::int64_t bytes_read() const override { return std::min(unpacker_.stored().offset(), listed_bytes_); }
  Position position() override { return unpacker_.stored().end_position(); }

  std::vector<std::string> notes() const override {
    std::vector<std::string> all = unpacker_.notes();
    append(all, notes_);
    if (reader_) append(all, reader_->notes());
    return all;
  }

 private:
  std::unique_ptr<BlockReader> open_reader(const DataFile& data) {
    if (const auto format = as_columnar(data.format)) {
      const auto progress = [this, is_stored = data.stored != nullptr](double share) {
        if (is_stored) unpacker_.stored().catch_up(share);
      };
      return read_columnar({*format, data.seekable(), data.bytes->name()}, options_->converter, request_,
                           progress);
    }
    auto text = decode_text(data.bytes, options_->spec.encoding);
    if (is_json(data.format)) {
      return read_json(std::move(text), options_->spec.header, options_->converter, request_);
    }
    return read_csv(std::move(text), delimited_spec(options_->spec, data.format), request_);
  }

  std::shared_ptr<const Options> options_;
  ReadRequest request_;
  std::int64_t listed_bytes_;
  Unpacker unpacker_;
  std::unique_ptr<BlockReader> reader_;
  std::vector<std::string> notes_;
};

class FileSplit final : public Split {
 public:
  FileSplit(ListedFile file, std::shared_ptr<const Options> options)
      : file_(std::move(file)), options_(std::move(options)) {}

  const std::string& name() const override { return file_.name; }
  std::int64_t bytes() const override { return file_.bytes; }
  Position end_position() const override {
    return HashingInput(open_file(file_), file_.shown).end_position();
  }

  std::unique_ptr<SplitReader> open(const ReadRequest& request) const override {
    return std::make_unique<FileReader>(file_, options_, request);
  }

 private:
  ListedFile file_;
  std::shared_ptr<const Options> options_;
};

class FileSource final : public Source {
 public:
  FileSource(Listing listing, Options options)
      : listing_(std::move(listing)), options_(std::make_shared<Options>(std::move(options))) {
    for (ListedFile& file : listing_.files) {
      if (file.is_pipe) file.bytes = require(open_file(file)->GetSize(), file.shown);
    }
  }

  // The first file that has columns speaks for all, but JSON is sampled across files: each may be one row.
  SourceDescription describe(const std::vector<std::string>& expected) override {
    const SourceSpec& spec = options_->spec;
    JsonSample json(spec.header, expected);
    std::vector<std::string> notes = listing_.notes;
    SourceDescription result;
    bool is_settled = false;
    for (auto file = listing_.files.begin(); file != listing_.files.end() && !is_settled; ++file) {
      Unpacker unpacker(*file, options_->format);
      while (const auto data = is_settled ? std::nullopt : unpacker.next()) {
        if (is_json(data->format)) {
          json.add(decode_text(data->bytes, spec.encoding));
          result.open_ended = true;
          is_settled = json.is_full();
        } else if (json.has_rows()) {
          is_settled = true;
        } else {
          result = describe_table(*data, expected);
          is_settled = !result.columns.empty();
        }
      }
      append(notes, unpacker.notes());
    }
    if (result.open_ended) result = json.describe(options_->converter);
    result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
    return result;
  }

  std::vector<std::shared_ptr<Split>> splits() override {
    std::vector<std::shared_ptr<Split>> result;
    result.reserve(listing_.files.size());
    for (const ListedFile& file : listing_.files)
      result.push_back(std::make_shared<FileSplit>(file, options_));
    return result;
  }

 private:
  SourceDescription describe_table(const DataFile& data, const std::vector<std::string>& expected) const {
    if (const auto format = as_columnar(data.format)) {
      return describe_columnar({*format, data.seekable(), data.bytes->name()});
    }
    return describe_csv(*decode_text(data.bytes, options_->spec.encoding),
                        delimited_spec(options_->spec, data.format), expected);
  }

  Listing listing_;
  std::shared_ptr<const Options> options_;
};

// Options that none of the files would heed.
std::vector<Problem> find_idle_options(const SourceSpec& spec, std::optional<FileFormat> declared,
                                       const std::vector<ListedFile>& files) {
  bool has_text = files.empty();
  bool has_delimited_text = files.empty();
  for (const ListedFile& file : files) {
    const FileFormat format = declared.value_or(format_by_name(file.name).value_or(FileFormat::csv));
    has_text = has_text || !as_columnar(format);
    has_delimited_text = has_delimited_text || (!as_columnar(format) && !is_json(format));
  }
  std::vector<Problem> problems;
  const auto refuse_if = [&](bool is_idle, std::string_view option, std::string_view formats) {
    if (!is_idle) return;
    problems.push_back(
        {.what = fmt::format("{} applies only to {}, and this source has none", option, formats),
         .fix = fmt::format("remove {}, or declare the files' format", option)});
  };
  refuse_if(!has_delimited_text && !spec.delimiter.empty(), "delimiter", "delimited text");
  refuse_if(!has_delimited_text && spec.quote, "quote", "delimited text");
  refuse_if(!has_delimited_text && !spec.comment.empty(), "comment", "delimited text");
  refuse_if(!has_delimited_text && spec.skip_lines, "skip_lines", "delimited text");
  refuse_if(!has_text && !spec.header.empty(), "header", "text files");
  refuse_if(!has_text && !spec.encoding.empty(), "encoding", "text files");
  return problems;
}

}  // namespace

std::unique_ptr<Source> open_file_source(const SourceSpec& spec, const std::filesystem::path& folder) {
  Listing listing = list_files(spec, folder);
  std::vector<Problem> problems = listing.problems;
  const auto collect = [&](const std::function<void()>& check) {
    try {
      check();
    } catch (const UsageError& error) {
      append(problems, error.problems());
    }
  };
  std::optional<FileFormat> format;
  if (!spec.format.empty()) collect([&] { format = parse_format(spec.format); });
  collect([&] { check_encoding(spec.encoding); });
  append(problems, find_idle_options(spec, format, listing.files));
  append(problems, check_csv_options(spec));
  append(problems, check_spelling(spec.spelling));
  if (!problems.empty()) throw UsageError(std::move(problems));
  return std::make_unique<FileSource>(std::move(listing), Options{spec, format, Converter(spec.spelling)});
}

}  // namespace edgemill
