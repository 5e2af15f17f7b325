#include "connectors/files/file_source.h"

#include <algorithm>
#include <functional>

#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include "connectors/files/file_reader.h"
#include "connectors/files/growing_text.h"
#include "connectors/files/pipe.h"
#include "connectors/files/remote_files.h"
#include "connectors/files/resume.h"
#include "core/arrow_status.h"
#include "core/convert.h"
#include "core/stopwatch.h"
#include "formats/columnar.h"
#include "formats/csv.h"
#include "formats/json.h"
#include "formats/lines.h"

namespace edgemill {
namespace {

class FileSource final : public Source {
 public:
  FileSource(Listing listing, FileOptions options, std::filesystem::path folder, bool follows)
      : listing_(std::move(listing)),
        options_(std::make_shared<FileOptions>(std::move(options))),
        folder_(std::move(folder)),
        follows_(follows) {
    // What is there at the start is taken to be whole, unless it can be read as it grows.
    for (ListedFile& file : listing_.files)
      file.is_settled = file.is_settled || !FileSplit(file, options_).can_grow();
    read_pipes();
  }

  // The first file that has columns speaks for all, but JSON is sampled across files: each may be one row.
  SourceDescription describe(const std::vector<std::string>& expected) override {
    const SourceSpec& spec = options_->spec;
    JsonSample json(spec.header, expected);
    std::vector<std::string> notes = listing_.notes;
    SourceDescription result;
    bool is_settled = false;
    for (auto file = listing_.files.begin(); file != listing_.files.end() && !is_settled; ++file) {
      const bool grows = follows_ && !file->has_ended && FileSplit(*file, options_).can_grow();
      if (follows_ && !grows && !file->is_settled) continue;
      Unpacker unpacker(*file, options_->format, spec.compression, grows);
      while (const auto data = is_settled ? std::nullopt : unpacker.next()) {
        if (is_json(data->format)) {
          json.add(blank_lines(text_of(*data, grows), spec.skip_pattern));
          result.open_ended = true;
          is_settled = json.is_full();
        } else if (json.has_rows()) {
          is_settled = true;
        } else {
          result = describe_table(*data, grows, expected);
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

  std::vector<Unread> find_unread(const std::vector<std::shared_ptr<Split>>& wanted,
                                  const Positions& known) override {
    std::vector<const ListedFile*> files;
    files.reserve(wanted.size());
    for (const auto& split : wanted) files.push_back(&static_cast<const FileSplit&>(*split).file());
    std::vector<Unread> found = options_->spec.holds_frame ? match_frame(files, known)
                                                           : match_positions(files, listing_.files, known);
    for (std::size_t i = 0; i < found.size(); ++i) found[i].split = wanted[i];
    return found;
  }

  // A path that has gone missing may come back.
  void refresh() override {
    // Listing a server is slow, and may be paid for.
    if (std::ranges::any_of(options_->spec.paths, is_remote_path) && seconds_since(listed_at_) < 5) return;
    listed_at_ = Clock::now();
    listing_ = list_files(options_->spec, folder_, true);
    read_pipes();
  }

  std::optional<bool> has_ended() const override {
    std::optional<bool> all_ended;
    for (const ListedFile& file : listing_.files) {
      if (file.is_pipe) all_ended = all_ended.value_or(true) && file.has_ended;
    }
    return all_ended;
  }

 private:
  void read_pipes() {
    for (ListedFile& file : listing_.files) {
      if (file.is_pipe) Pipe::of(file).update(file, !follows_);
    }
  }

  std::unique_ptr<TextInput> text_of(const DataFile& data, bool grows) const {
    auto text = decode_text(data.bytes, options_->spec.encoding);
    return grows ? std::make_unique<GrowingText>(std::move(text)) : std::move(text);
  }

  SourceDescription describe_table(const DataFile& data, bool grows,
                                   const std::vector<std::string>& expected) const {
    if (const auto format = as_columnar(data.format)) {
      return describe_columnar({*format, data.seekable(), data.bytes->name(), options_->avro_schema});
    }
    if (data.format == FileFormat::lines) return describe_lines(text_of(data, grows), options_->spec);
    return describe_csv(*text_of(data, grows), delimited_spec(options_->spec, data.format), expected);
  }

  Listing listing_;
  std::shared_ptr<const FileOptions> options_;
  std::filesystem::path folder_;
  bool follows_;
  Clock::time_point listed_at_ = Clock::now();
};

// Options that none of the files would heed.
std::vector<Problem> find_idle_options(const SourceSpec& spec, std::optional<FileFormat> declared,
                                       const std::vector<ListedFile>& files) {
  bool has_text = files.empty();
  bool has_delimited_text = files.empty();
  bool has_avro = files.empty();
  for (const ListedFile& file : files) {
    const FileFormat format = declared.value_or(format_by_name(file.name).value_or(FileFormat::csv));
    has_avro = has_avro ||
               declared.value_or(format_by_name(file.name).value_or(FileFormat::avro)) == FileFormat::avro;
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
  refuse_if(declared != FileFormat::lines && declared != FileFormat::jsonl && !spec.skip_pattern.empty(),
            "skip_pattern", "files of the declared format lines or jsonl");
  refuse_if(declared == FileFormat::lines && (!spec.comment.empty() || spec.skip_lines || !spec.has_header),
            "comment, skip_lines or header: false", "csv and tsv");
  refuse_if(!has_avro && !spec.avro_schema.empty(), "avro_schema", "Avro files");
  refuse_if(!has_text && !spec.header.empty(), "header", "text files");
  refuse_if(!has_text && !spec.encoding.empty(), "encoding", "text files");
  return problems;
}

}  // namespace

std::unique_ptr<Source> open_file_source(const SourceSpec& spec, const std::filesystem::path& folder,
                                         const SourceOptions& options) {
  Listing listing = list_files(spec, folder, options.may_be_empty);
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
  std::optional<avro::Schema> avro_schema;
  if (!spec.avro_schema.empty()) collect([&] { avro_schema = avro::read_schema(folder / spec.avro_schema); });
  append(problems, find_idle_options(spec, format, listing.files));
  append(problems, check_csv_options(spec));
  append(problems, check_skip_pattern(spec));
  collect([&] { check_compression(spec.compression); });
  append(problems, check_spelling(spec.spelling));
  if (!problems.empty()) throw UsageError(std::move(problems));
  return std::make_unique<FileSource>(std::move(listing),
                                      FileOptions{spec, format, Converter(spec.spelling), avro_schema},
                                      folder, options.follows);
}

}  // namespace edgemill
