#include "connectors/files/block_codecs.h"

#include <array>
#include <functional>
#include <utility>

#include <arrow/util/compression.h>
#include <fmt/format.h>

#include "core/arrow_status.h"

namespace edgemill {
namespace {

constexpr std::size_t largest_block = std::size_t{256} << 20;

class BlockStream final : public TextInput {
 public:
  // `next` gives nothing at the end.
  BlockStream(ByteStream input, std::function<std::optional<std::string>(TextInput&)> next)
      : input_(std::move(input)), next_(std::move(next)) {}

  const std::string& name() const override { return input_->name(); }

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size() && block_) {
      const std::size_t count = block_->copy(&buffer[filled], buffer.size() - filled, used_);
      filled += count;
      used_ = count == 0 ? 0 : used_ + count;
      if (count == 0) block_ = next_(*input_);
    }
    return filled;
  }

 private:
  ByteStream input_;
  std::function<std::optional<std::string>(TextInput&)> next_;
  std::optional<std::string> block_ = "";
  std::size_t used_ = 0;
};

void require_size(const TextInput& input, std::size_t bytes) {
  if (bytes <= largest_block) return;
  throw DataError(Problem{
      .file = input.name(),
      .what = fmt::format("it is damaged, or a compressed block has over {} MiB", largest_block >> 20),
      .fix = "check its compression, or unpack it first"});
}

std::string take(TextInput& input, std::size_t count, bool may_end = false) {
  require_size(input, count);
  std::string bytes(count, '\0');
  bytes.resize(input.read(bytes));
  if (bytes.size() != count && !(may_end && bytes.empty()))
    throw damaged_file(input.name(), "the compressed data ends too early");
  return bytes;
}

std::uint32_t number_of(std::string_view bytes, std::endian order) {
  std::uint32_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    number =
        number << 8 | static_cast<unsigned char>(bytes[order == std::endian::big ? i : bytes.size() - 1 - i]);
  return number;
}

std::optional<std::string> expand(arrow::Compression::type codec, std::string_view packed, std::size_t room) {
  std::string bytes(room, '\0');
  const auto size = require(arrow::util::Codec::Create(codec))
                        ->Decompress(std::ssize(packed), reinterpret_cast<const std::uint8_t*>(packed.data()),
                                     std::ssize(bytes), reinterpret_cast<std::uint8_t*>(bytes.data()));
  if (!size.ok()) return std::nullopt;
  bytes.resize(*size);
  return bytes;
}

std::string expand_snappy(const TextInput& input, std::string_view packed, std::size_t room) {
  require_size(input, room);
  if (auto bytes = expand(arrow::Compression::SNAPPY, packed, room)) return std::move(*bytes);
  throw damaged_file(input.name(), "a block is not Snappy");
}

// CRC-32C, masked as Snappy's frames have it.
std::uint32_t checksum_of(std::string_view bytes) {
  static const auto table = [] {
    std::array<std::uint32_t, 256> entries{};
    for (std::uint32_t byte = 0; std::uint32_t& entry : entries) {
      entry = byte++;
      for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1) * 0x82F63B78;
    }
    return entries;
  }();
  std::uint32_t sum = UINT32_MAX;
  for (const char byte : bytes) sum = sum >> 8 ^ table[(sum ^ static_cast<unsigned char>(byte)) & 0xFF];
  return std::rotr(~sum, 15) + 0xA282EAD8;
}

}  // namespace

ByteStream unpack_framed_snappy(ByteStream input) {
  return std::make_shared<BlockStream>(std::move(input), [](TextInput& packed) -> std::optional<std::string> {
    const std::string header = take(packed, 4, true);
    if (header.empty()) return std::nullopt;
    const std::string chunk = take(packed, number_of(header.substr(1), std::endian::little));
    const auto kind = static_cast<unsigned char>(header[0]);
    if (kind >= 0x80) return "";
    if (kind > 1 || chunk.size() < 4) throw damaged_file(packed.name(), "a block is not Snappy");
    std::string bytes =
        kind == 1 ? chunk.substr(4) : expand_snappy(packed, std::string_view(chunk).substr(4), 64 << 10);
    if (checksum_of(bytes) != number_of(chunk.substr(0, 4), std::endian::little))
      throw damaged_file(packed.name(), "a block fails its checksum");
    return bytes;
  });
}

ByteStream unpack_hadoop_snappy(ByteStream input) {
  return std::make_shared<BlockStream>(std::move(input), [](TextInput& packed) -> std::optional<std::string> {
    const std::string header = take(packed, 4, true);
    if (header.empty()) return std::nullopt;
    std::string bytes;
    for (const std::size_t size = number_of(header, std::endian::big); bytes.size() < size;)
      bytes += expand_snappy(packed, take(packed, number_of(take(packed, 4), std::endian::big)),
                             size - bytes.size());
    return bytes;
  });
}

ByteStream unpack_lz4_block(ByteStream input) {
  return std::make_shared<BlockStream>(std::move(input), [](TextInput& packed) -> std::optional<std::string> {
    constexpr std::size_t best_ratio = 256;
    std::string whole;
    std::string piece(64 << 10, '\0');
    do {
      piece.resize(packed.read(piece));
      require_size(packed, whole.append(piece).size());
    } while (!piece.empty());
    if (whole.empty()) return std::nullopt;
    // The block does not tell its size.
    for (std::size_t ratio = 4; ratio <= best_ratio; ratio *= 4) {
      if (auto bytes = expand(arrow::Compression::LZ4, whole, std::min(ratio * whole.size(), largest_block)))
        return bytes;
      require_size(packed, ratio * whole.size());
    }
    throw damaged_file(packed.name(), "it is no LZ4 block");
  });
}

}  // namespace edgemill
