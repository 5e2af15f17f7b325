#include "connectors/files/unpacker.h"

#include <algorithm>

#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include "connectors/files/block_codecs.h"
#include "core/arrow_status.h"
#include "core/names.h"

namespace edgemill {
namespace {

using namespace std::string_view_literals;

// An archive can be made to contain itself.
constexpr int max_layers = 6;

bool holds_at(std::string_view head, std::size_t offset, std::string_view bytes) {
  return head.size() >= offset && head.substr(offset).starts_with(bytes);
}

std::optional<arrow::Compression::type> find_codec(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) return arrow::Compression::GZIP;
  // Parallel zstd starts with a skippable frame.
  if (head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("P*M\x18")) return arrow::Compression::ZSTD;
  if (head.starts_with("\x04\x22\x4D\x18")) return arrow::Compression::LZ4_FRAME;
  if (head.starts_with("BZh") && (holds_at(head, 4, "1AY&SY") || holds_at(head, 4, "\x17rE8P\x90"))) {
    return arrow::Compression::BZ2;
  }
  return std::nullopt;
}

bool is_xz(std::string_view head) { return head.starts_with("\xFD\x37zXZ\0"sv); }
bool is_zip(std::string_view head) { return head.starts_with("PK\3\4") || head.starts_with("PK\5\6"); }
bool is_tar(std::string_view head) {
  return holds_at(head, 257, "ustar\0"sv) || holds_at(head, 257, "ustar  \0"sv);
}

// A format that would make no sense as delimited text.
std::string_view evident_format(std::string_view head) {
  if (head.starts_with("PAR1\x15")) return "parquet";
  if (head.starts_with("ARROW1\0"sv) || head.starts_with("\xFF\xFF\xFF\xFF")) return "arrow";
  if (head.starts_with("Obj\x01")) return "avro";
  if (head.starts_with("ORC") && head.find('\0') != std::string_view::npos) return "orc";
  std::string marks;
  std::ranges::copy_if(head, std::back_inserter(marks), [](char c) { return c > ' '; });
  return marks.starts_with("{\"") || marks.starts_with("[{\"") ? "json" : "";
}

[[noreturn]] void refuse_spreadsheet(const std::string& name) {
  throw DataError(Problem{.file = name,
                          .what = "this is a spreadsheet or another office document, which cannot be read",
                          .fix = "save each sheet as CSV (in Excel: File, Save As, CSV UTF-8)"});
}

// Those that a file's first bytes do not tell.
const auto& unmarked_codecs() {
  static const std::map<std::string, std::function<ByteStream(ByteStream)>> codecs = {
      {"deflate", [](ByteStream input) { return decompress(std::move(input), arrow::Compression::GZIP); }},
      {"lzma", Archive::filtered},
      {"hadoop-snappy", unpack_hadoop_snappy},
      {"lz4-block", unpack_lz4_block}};
  return codecs;
}

}  // namespace

void check_compression(const std::string& name) {
  if (name.empty() || unmarked_codecs().contains(name)) return;
  throw UsageError(Problem{
      .what = "compression cannot be " + quote(name),
      .fix = "use deflate, lzma, hadoop-snappy or lz4-block, or leave it out: the others are recognised"});
}

Unpacker::Unpacker(const ListedFile& file, std::optional<FileFormat> declared_format, std::string compression,
                   bool as_listed)
    : declared_format_(declared_format), compression_(std::move(compression)) {
  const SeekableFile opened = open_file(file);
  const std::int64_t size = require(opened->GetSize(), file.shown);
  stored_ = std::make_shared<HashingInput>(opened, file.shown, as_listed ? std::min(size, file.bytes) : size);
}

std::optional<DataFile> Unpacker::next() {
  std::optional<DataFile> data;
  if (!std::exchange(started_, true))
    data = compression_.empty() || stored_->size() == 0
               ? unwrap(stored_, 0)
               : unwrap(unmarked_codecs().at(compression_)(stored_), 1, true);
  while (!data && !archives_.empty()) {
    const auto [archive, layers] = archives_.back();
    if (const auto path = archive->next_member(); !path) {
      archives_.pop_back();
    } else if (wants_member(*archive, *path)) {
      data = unwrap(archive, layers);
    }
  }
  found_data_ = found_data_ || data;
  if (!found_data_) {
    throw DataError(Problem{.file = stored_->name(),
                            .what = "this archive holds no data file",
                            .fix = notes_.empty() ? "" : notes_.front()});
  }
  return data;
}

void Unpacker::catch_up() const {
  if (!archives_.empty() && archives_.front().layers == 1) {
    stored_->catch_up(archives_.front().archive->share_read());
  }
}

// Gives nothing for an archive, which it opens instead.
std::optional<DataFile> Unpacker::unwrap(ByteStream bytes, int layers, bool is_unpacked) {
  const std::string name = bytes->name();
  for (const int outer_layers = layers; layers <= max_layers; ++layers) {
    const auto input = std::make_shared<PeekedInput>(std::move(bytes));
    const std::string_view head = input->head();
    if (head.starts_with("\xD0\xCF\x11\xE0\xA1\xB1")) refuse_spreadsheet(name);
    if (head.starts_with("SQLite format 3\0"sv)) {
      throw DataError(
          Problem{.file = name,
                  .what = "this is a SQLite database",
                  .fix = "give it as the URL sqlite:PATH; in a job, that is url: with a table: or a query:"});
    }
    if (const auto codec = find_codec(head)) {
      bytes = decompress(input, *codec);
    } else if (is_xz(head) || head.starts_with("\x1F\x9D")) {
      bytes = Archive::filtered(input);
    } else if (head.starts_with(framed_snappy_mark)) {
      bytes = unpack_framed_snappy(input);
    } else if (is_zip(head)) {
      if (is_spreadsheet_name(name)) refuse_spreadsheet(name);
      archives_.push_back(
          {Archive::zip(layers == 0 ? stored_->file() : spool(*input, stored_->size()), name), layers + 1});
      return std::nullopt;
    } else if (is_tar(head)) {
      archives_.push_back({Archive::tar(input), layers + 1});
      return std::nullopt;
    } else if (layers == outer_layers && !is_unpacked && is_packed_name(name)) {
      throw DataError(Problem{.file = name,
                              .what = "the file is not compressed or packed in the way that its name says",
                              .fix = "if it was already unpacked, rename it; otherwise copy it again"});
    } else {
      return DataFile{choose_format(*input), input, layers == 0 ? stored_->file() : nullptr, stored_->size()};
    }
  }
  throw DataError(Problem{.file = name,
                          .what = fmt::format("it is packed more than {} layers deep", max_layers),
                          .fix = "unpack it, and name the files in path"});
}

FileFormat Unpacker::choose_format(const PeekedInput& input) const {
  if (declared_format_) return *declared_format_;
  const FileFormat format = format_by_name(input.name()).value_or(FileFormat::csv);
  const bool is_delimited = format == FileFormat::csv || format == FileFormat::tsv;
  if (const auto evident = evident_format(input.head()); is_delimited && !evident.empty()) {
    throw DataError(Problem{.file = input.name(),
                            .what = fmt::format("this looks like {}, but its name does not say so", evident),
                            .fix = fmt::format("add format: {} to the source", evident)});
  }
  return format;
}

bool Unpacker::wants_member(const Archive& archive, const std::string& path) {
  if (path == "[Content_Types].xml" || path.starts_with("xl/work") || path == "mimetype") {
    refuse_spreadsheet(archive.archive_name());
  }
  const std::filesystem::path parts(path);
  Verdict verdict = judge_file(parts.filename().string(), declared_format_.has_value());
  if (verdict == Verdict::read && archive.member_is_special()) verdict = Verdict::ignore_with_note;
  for (const auto& folder : parts.parent_path()) {
    const Verdict of_folder = folder == ".." ? Verdict::read : judge_folder(folder.string());
    if (verdict != Verdict::ignore && of_folder != Verdict::read) verdict = of_folder;
  }
  if (verdict == Verdict::ignore_with_note) notes_.push_back(passed_over_note(archive.name()));
  return verdict == Verdict::read;
}

}  // namespace edgemill
