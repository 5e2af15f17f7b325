#include "connectors/files/byte_streams.h"

#include <iconv.h>

#include <algorithm>
#include <cstring>

#include <arrow/util/compression.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/names.h"

namespace edgemill {
namespace {

// Bytes read ahead from a stream. It starts small, so that a small file costs little.
class ReadAhead {
 public:
  explicit ReadAhead(ByteStream input) : input_(std::move(input)) {}

  const std::string& name() const { return input_->name(); }
  std::span<char> bytes() { return std::span(buffer_).subspan(start_); }
  void consume(std::size_t count) { start_ += count; }

  // Adds to bytes(); false at the end of the stream.
  bool refill() {
    buffer_.erase(0, std::exchange(start_, 0));
    const std::size_t kept = buffer_.size();
    step_ = std::min<std::size_t>(step_ * 2, 128 << 10);
    buffer_.resize(kept + step_);
    buffer_.resize(kept + input_->read(std::span(buffer_).subspan(kept)));
    return buffer_.size() > kept;
  }

 private:
  ByteStream input_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t step_ = 2 << 10;
};

// Arrow's codecs rather than libarchive's, whose gzip filter does not verify the checksum.
class Decompressed final : public TextInput {
 public:
  Decompressed(ByteStream input, arrow::Compression::type codec)
      : input_(std::move(input)),
        codec_(require(arrow::util::Codec::Create(codec))),
        decompressor_(require(codec_->MakeDecompressor())) {}

  const std::string& name() const override { return input_.name(); }

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size() && (!decompressor_->IsFinished() || start_next_stream())) {
      const std::span<char> bytes = input_.bytes();
      const auto step =
          decompressor_->Decompress(std::ssize(bytes), reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                    static_cast<std::int64_t>(buffer.size() - filled),
                                    reinterpret_cast<std::uint8_t*>(&buffer[filled]));
      if (!step.ok()) throw damaged_file(name(), step.status().message());
      input_.consume(step->bytes_read);
      filled += step->bytes_written;
      const bool is_stalled = step->bytes_read == 0 && step->bytes_written == 0;
      if (is_stalled && !decompressor_->IsFinished() && !input_.refill()) {
        throw damaged_file(name(), "the compressed data ends too early");
      }
    }
    return filled;
  }

 private:
  bool start_next_stream() {
    while (!input_.bytes().empty() || input_.refill()) {
      if (input_.bytes().front() != '\0') {
        require(decompressor_->Reset());
        return true;
      }
      input_.consume(1);  // tar pads its output to whole blocks
    }
    return false;
  }

  ReadAhead input_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
};

// The name in lower case and without punctuation.
std::string plain_name(const std::string& encoding) {
  std::string name = fold_name(encoding);
  std::erase_if(name, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return name;
}

using Iconv = std::shared_ptr<void>;

Iconv open_iconv(const std::string& encoding) {
  std::string hyphenated = encoding;
  std::ranges::replace(hyphenated, '_', '-');
  const std::string plain = plain_name(encoding);
  // Strict Shift-JIS has no backslash and lacks characters that Windows writes under that name.
  const std::string first = plain == "shiftjis" || plain == "sjis" ? "CP932" : encoding;
  // A suffix such as //IGNORE would drop bytes unseen.
  if (encoding.find('/') == std::string::npos) {
    for (const std::string& name : {first, hyphenated, plain}) {
      iconv_t handle = iconv_open("UTF-8", name.c_str());
      if (reinterpret_cast<std::intptr_t>(handle) != -1) return {handle, iconv_close};
    }
  }
  throw UsageError(Problem{.what = fmt::format("{} is not an encoding", quote(encoding)),
                           .fix = suggest(encoding,
                                          {"UTF-8", "UTF-16", "UTF-16LE", "Latin-1", "Windows-1252", "GBK",
                                           "GB18030", "Big5", "Shift-JIS", "EUC-KR"},
                                          "common encodings")});
}

class Recoded final : public TextInput {
 public:
  Recoded(ByteStream input, const std::string& encoding)
      : input_(std::move(input)), iconv_(open_iconv(encoding)) {
    const std::string plain = plain_name(encoding);
    if (plain.starts_with("utf16") || plain.starts_with("ucs2")) unit_bytes_ = 2;
    if (plain.starts_with("utf32") || plain.starts_with("ucs4")) unit_bytes_ = 4;
  }

  const std::string& name() const override { return input_.name(); }

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size() && (served_ < text_.size() || recode_more())) {
      const std::size_t count = text_.copy(&buffer[filled], buffer.size() - filled, served_);
      served_ += count;
      filled += count;
    }
    return filled;
  }

 private:
  bool recode_more() {
    if (ended_) return false;
    ended_ = !input_.refill();
    char* in = input_.bytes().data();
    std::size_t in_left = input_.bytes().size();
    text_.resize(in_left * 12 + 16);  // a byte gives at most four characters of three bytes
    char* out = text_.data();
    std::size_t out_left = text_.size();
    while (in_left > 0 && iconv(iconv_.get(), &in, &in_left, &out, &out_left) == std::size_t(-1)) {
      if (errno == EINVAL && !ended_) break;  // the rest of the character is not read yet
      const std::size_t skipped = std::min(unit_bytes_, in_left);
      in += skipped;
      in_left -= skipped;
      *out++ = '\xFF';
      --out_left;
    }
    if (ended_) iconv(iconv_.get(), nullptr, nullptr, &out, &out_left);
    input_.consume(input_.bytes().size() - in_left);
    text_.resize(text_.size() - out_left);
    served_ = 0;
    return true;
  }

  ReadAhead input_;
  Iconv iconv_;
  std::size_t unit_bytes_ = 1;
  std::string text_;
  std::size_t served_ = 0;
  bool ended_ = false;
};

}  // namespace

PeekedInput::PeekedInput(ByteStream input) : input_(std::move(input)), head_(512, '\0') {
  head_.resize(input_->read(head_));
}

std::size_t PeekedInput::read(std::span<char> buffer) {
  const std::size_t count = head().copy(buffer.data(), buffer.size());
  used_ += count;
  return count == buffer.size() ? count : count + input_->read(buffer.subspan(count));
}

ByteStream decompress(ByteStream input, arrow::Compression::type codec) {
  return std::make_shared<Decompressed>(std::move(input), codec);
}

DataError damaged_file(const std::string& name, std::string_view cause) {
  return DataError(Problem{.file = name,
                           .what = fmt::format("the file is damaged or cut short: {}", cause),
                           .fix = "copy or export it again"});
}

bool is_utf8(const std::string& encoding) {
  const std::string name = plain_name(encoding);
  return name.empty() || name == "utf8" || name == "utf8sig" || name == "utf8bom" || name == "utf8mb4";
}

void check_encoding(const std::string& encoding) {
  if (!is_utf8(encoding)) open_iconv(encoding);
}

std::unique_ptr<TextInput> decode_text(ByteStream input, const std::string& encoding) {
  if (!is_utf8(encoding)) input = std::make_shared<Recoded>(std::move(input), encoding);
  auto text = std::make_unique<PeekedInput>(std::move(input));
  if (is_utf8(encoding) && (text->head().starts_with("\xFF\xFE") || text->head().starts_with("\xFE\xFF"))) {
    throw DataError(Problem{.file = text->name(),
                            .line = 1,
                            .what = "the file is in UTF-16, not UTF-8",
                            .fix = "add encoding: UTF-16 to the source"});
  }
  constexpr std::string_view byte_order_mark = "\uFEFF";
  while (text->head().starts_with(byte_order_mark)) text->skip(byte_order_mark.size());
  return text;
}

}  // namespace edgemill
