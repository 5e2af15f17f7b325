#include "formats/avro_container.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include <arrow/util/compression.h>
#include <arrow/util/crc32.h>
#include <arrow/util/endian.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lzma.h>

#include "core/arrow_status.h"
#include "core/names.h"

namespace edgemill::avro {
namespace {

const std::uint8_t* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

[[noreturn]] void damaged(const std::string& codec) {
  throw DataError(Problem{.what = fmt::format("its {} data is damaged", codec)});
}

void check_size(std::size_t bytes) {
  if (bytes > most_block_bytes)
    throw DataError(Problem{.what = fmt::format("it unpacks to more than {} MiB", most_block_bytes >> 20),
                            .fix = "write the file with smaller blocks"});
}

std::unique_ptr<arrow::util::Codec> open_codec(const std::string& codec) {
  using arrow::Compression;
  if (codec == "deflate") {
    arrow::util::GZipCodecOptions raw;
    raw.compression_level = 3;
    raw.gzip_format = arrow::util::GZipFormat::DEFLATE;
    return require(arrow::util::Codec::Create(Compression::GZIP, raw));
  }
  return require(arrow::util::Codec::Create(codec == "snappy"  ? Compression::SNAPPY
                                            : codec == "bzip2" ? Compression::BZ2
                                                               : Compression::ZSTD));
}

// `step` fills some of the room, says how much, and returns whether there is more.
std::string unpack_in_steps(const std::function<bool(std::uint8_t* room, std::size_t& size)>& step) {
  std::string out;
  for (bool has_more = true; has_more; check_size(out.size())) {
    const std::size_t start = out.size();
    std::size_t size = std::clamp<std::size_t>(start, 4 << 10, 1 << 20);
    out.resize(start + size);
    has_more = step(reinterpret_cast<std::uint8_t*>(out.data()) + start, size);
    out.resize(start + size);
  }
  return out;
}

std::string unpack_xz(std::string_view stored) {
  lzma_stream stream = LZMA_STREAM_INIT;
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> closer(&stream, lzma_end);
  if (lzma_stream_decoder(&stream, most_block_bytes, 0) != LZMA_OK) throw std::bad_alloc();
  stream.next_in = unsigned_bytes(stored);
  stream.avail_in = stored.size();
  return unpack_in_steps([&](std::uint8_t* room, std::size_t& size) {
    stream.next_out = room;
    stream.avail_out = size;
    const lzma_ret result = lzma_code(&stream, LZMA_FINISH);
    if (result != LZMA_OK && result != LZMA_STREAM_END) damaged("xz");
    size -= stream.avail_out;
    return result == LZMA_OK;
  });
}

// Snappy starts with its unpacked size, and Avro adds a CRC-32 of those bytes.
std::string unpack_snappy(std::string_view stored) {
  constexpr std::size_t best_ratio = 22;
  std::uint32_t checksum = 0;
  if (stored.size() <= sizeof checksum) damaged("snappy");
  std::memcpy(&checksum, stored.end() - sizeof checksum, sizeof checksum);
  stored.remove_suffix(sizeof checksum);
  std::size_t size = 0;
  for (int shift = 0; const char byte : stored.substr(0, 5)) {
    size |= static_cast<std::size_t>(byte & 0x7F) << std::exchange(shift, shift + 7);
    if ((byte & 0x80) == 0) break;
  }
  if (size > best_ratio * stored.size()) damaged("snappy");
  check_size(size);
  std::string out(size, '\0');
  const auto result =
      open_codec("snappy")->Decompress(std::ssize(stored), unsigned_bytes(stored), std::ssize(out),
                                       reinterpret_cast<std::uint8_t*>(out.data()));
  if (!result.ok() || arrow::internal::crc32(0, out.data(), size) != arrow::bit_util::FromBigEndian(checksum))
    damaged("snappy");
  return out;
}

}  // namespace

const std::vector<std::string>& codecs() {
  static const std::vector<std::string> names = {"null", "deflate", "snappy", "bzip2", "xz", "zstandard"};
  return names;
}

Header read_header(Input& input) {
  if (input.take(container_magic.size()) != container_magic)
    input.fail("this does not start as an Avro file does");
  Header header;
  input.items([&] {
    const std::string_view key = input.bytes();
    const std::string_view value = input.bytes();
    if (key == "avro.schema") header.schema = value;
    if (key == "avro.codec") header.codec = value;
  });
  if (header.schema.empty()) input.fail("the header has no schema");
  if (std::ranges::count(codecs(), header.codec) == 0)
    input.fail(fmt::format("the codec {} is none of {}", quote(header.codec), fmt::join(codecs(), ", ")));
  header.sync = input.take(sync_bytes);
  return header;
}

std::pair<std::int64_t, std::size_t> read_block_head(Input& input) {
  const std::int64_t records = input.int64();
  const std::int64_t size = input.int64();
  if (records < 0 || records > INT32_MAX || size < 0) input.fail("a block has an impossible count");
  if (std::cmp_greater(size, most_block_bytes))
    input.fail(fmt::format("a block claims {} bytes, and may have {} MiB", size, most_block_bytes >> 20));
  return {records, size};
}

StoredBlock read_block(Input& input, const Header& header) {
  const auto [records, size] = read_block_head(input);
  const StoredBlock block{records, input.take(size)};
  if (input.take(sync_bytes) != header.sync) input.fail("a block does not end with the file's marker");
  return block;
}

std::string unpack_block(const std::string& codec, std::string_view stored) {
  if (codec == "null") return std::string(stored);
  if (codec == "xz") return unpack_xz(stored);
  if (codec == "snappy") return unpack_snappy(stored);
  const auto unpacker = require(open_codec(codec)->MakeDecompressor());
  return unpack_in_steps([&](std::uint8_t* room, std::size_t& size) {
    const auto done = unpacker->Decompress(std::ssize(stored), unsigned_bytes(stored),
                                           static_cast<std::int64_t>(size), room);
    if (!done.ok() || (done->bytes_read == 0 && done->bytes_written == 0 && !unpacker->IsFinished()))
      damaged(codec);
    stored.remove_prefix(done->bytes_read);
    size = done->bytes_written;
    return !unpacker->IsFinished();
  });
}

std::string pack_block(const std::string& codec, std::string_view bytes) {
  if (codec == "null") return std::string(bytes);
  std::string out(bytes.size() + bytes.size() / 5 + 1024, '\0');
  auto* room = reinterpret_cast<std::uint8_t*>(out.data());
  std::size_t size = 0;
  if (codec == "xz") {
    if (lzma_easy_buffer_encode(1, LZMA_CHECK_CRC32, nullptr, unsigned_bytes(bytes), bytes.size(), room,
                                &size, out.size()) != LZMA_OK)
      throw std::bad_alloc();
  } else if (codec == "bzip2") {
    // Arrow offers this one only as a stream.
    const auto packer = require(open_codec(codec)->MakeCompressor());
    for (auto rest = bytes; !rest.empty();) {
      const auto done = require(
          packer->Compress(std::ssize(rest), unsigned_bytes(rest), std::ssize(out) - size, room + size));
      rest.remove_prefix(done.bytes_read);
      size += done.bytes_written;
    }
    size += require(packer->End(std::ssize(out) - size, room + size)).bytes_written;
  } else {
    size =
        require(open_codec(codec)->Compress(std::ssize(bytes), unsigned_bytes(bytes), std::ssize(out), room));
  }
  out.resize(size);
  if (codec == "snappy")
    put_real(out, arrow::bit_util::ToBigEndian(arrow::internal::crc32(0, bytes.data(), bytes.size())));
  return out;
}

}  // namespace edgemill::avro
