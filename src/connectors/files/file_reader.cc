#include "connectors/files/file_reader.h"

#include <utility>

#include <fmt/format.h>

#include "connectors/files/growing_text.h"
#include "connectors/files/resume.h"
#include "formats/csv.h"
#include "formats/json.h"
#include "formats/lines.h"

namespace edgemill {
namespace {

class FileReader final : public SplitReader {
 public:
  FileReader(const FileSplit& split, std::shared_ptr<const FileOptions> options, ReadRequest request)
      : options_(std::move(options)),
        request_(std::move(request)),
        file_(split.file()),
        may_grow_(request_.follows && split.can_grow()),
        unpacker_(file_, options_->format, options_->spec.compression, may_grow_) {}

  std::unique_ptr<Block> next() override {
    while (true) {
      if (reader_) {
        if (auto block = reader_->next()) {
          unpacker_.catch_up();
          has_blocks_ = true;
          return block;
        }
        if (growing_ != nullptr) break;
        append(notes_, std::exchange(reader_, nullptr)->notes());
      }
      const auto data = unpacker_.next();
      if (!data) break;
      reader_ = open_reader(*data);
    }
    unpacker_.stored().catch_up(1);
    is_at_end_ = true;
    return nullptr;
  }

  std::int64_t bytes_read() const override { return std::min(unpacker_.stored().offset(), file_.bytes); }

  Position position() override {
    Position position = stored_position();
    if (file_.is_pipe) position.head = read_head(file_, position.bytes);
    return position;
  }

  Position stored_position() {
    if (!is_at_end_ && !is_plain_text_) {
      // The rows so far may depend on any part of it.
      if (!whole_file_) {
        HashingInput input(unpacker_.stored().file(), file_.shown, unpacker_.stored().size());
        input.catch_up(1);
        whole_file_ = input.position();
      }
      return *whole_file_;
    }
    Position position = unpacker_.stored().position();
    position.is_whole =
        is_at_end_ && (growing_ == nullptr || (!growing_->holds_text() && !reader_->holds_text()));
    return position;
  }

  // A reader that has seen no row may not know the file's layout, and a recoder does not go on after its end.
  bool extend(const Split& now) override {
    const ListedFile& file = static_cast<const FileSplit&>(now).file();
    if (growing_ == nullptr || !has_blocks_ || !is_utf8(options_->spec.encoding) ||
        file.identity != file_.identity || (file.bytes == file_.bytes && !file.is_pipe) ||
        !unpacker_.stored().extend(file.bytes)) {
      return false;
    }
    file_ = file;
    if (file.has_ended) growing_->finish();
    is_at_end_ = false;
    return true;
  }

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
      return read_columnar({*format, data.seekable(), data.bytes->name(), options_->avro_schema},
                           options_->converter, request_, progress);
    }
    is_plain_text_ = data.stored != nullptr;
    auto text = decode_text(data.bytes, options_->spec.encoding);
    if (may_grow_ && is_plain_text_ && !file_.has_ended) {
      auto growing = std::make_unique<GrowingText>(std::move(text));
      growing_ = growing.get();
      text = std::move(growing);
    }
    if (data.format == FileFormat::lines) return read_lines(std::move(text), options_->spec, request_);
    if (is_json(data.format))
      return read_json(blank_lines(std::move(text), options_->spec.skip_pattern), options_->spec.header,
                       options_->converter, request_);
    return read_csv(std::move(text), delimited_spec(options_->spec, data.format), request_);
  }

  std::shared_ptr<const FileOptions> options_;
  ReadRequest request_;
  ListedFile file_;
  bool may_grow_;
  Unpacker unpacker_;
  std::unique_ptr<BlockReader> reader_;
  GrowingText* growing_ = nullptr;  // the reader's input, if it grows
  std::optional<Position> whole_file_;
  std::vector<std::string> notes_;
  bool is_plain_text_ = false;
  bool has_blocks_ = false;
  bool is_at_end_ = false;
};

}  // namespace

std::optional<ColumnarFormat> as_columnar(FileFormat format) {
  switch (format) {
    case FileFormat::parquet: return ColumnarFormat::parquet;
    case FileFormat::orc: return ColumnarFormat::orc;
    case FileFormat::arrow: return ColumnarFormat::arrow;
    case FileFormat::avro: return ColumnarFormat::avro;
    default: return std::nullopt;
  }
}

bool is_json(FileFormat format) { return format == FileFormat::json || format == FileFormat::jsonl; }

SourceSpec delimited_spec(SourceSpec spec, FileFormat format) {
  spec.format = format == FileFormat::tsv ? "tsv" : "csv";
  return spec;
}

std::unique_ptr<SplitReader> FileSplit::open(const ReadRequest& request) const {
  return std::make_unique<FileReader>(*this, options_, request);
}

std::string FileSplit::stamp() const {
  if (file_.is_pipe) return fmt::format("{} {}", file_.bytes, file_.has_ended);
  return fmt::format("{} {} {}", file_.identity.second, file_.bytes, file_.modified);
}

bool FileSplit::is_present() const {
  std::error_code ignored;
  return file_.is_pipe || file_.open_remote || std::filesystem::exists(file_.path, ignored);
}

bool FileSplit::can_grow() const {
  const FileFormat format = options_->format.value_or(format_by_name(file_.name).value_or(FileFormat::csv));
  const bool is_plain = !is_packed_name(file_.name) && options_->spec.compression.empty() &&
                        options_->spec.skip_pattern.empty() && !file_.open_remote;
  return is_plain && !as_columnar(format) && format != FileFormat::json && format != FileFormat::lines;
}

}  // namespace edgemill
