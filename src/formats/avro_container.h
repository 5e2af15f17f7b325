// The framing of Avro's container files. Reading throws as avro::Input does.
#pragma once

#include "formats/avro_binary.h"

namespace edgemill::avro {

inline constexpr std::string_view container_magic{"Obj\1", 4};
inline constexpr std::size_t sync_bytes = 16;
inline constexpr std::size_t most_block_bytes = 256 << 20;

struct Header {
  std::string schema;
  std::string codec = "null";
  std::string sync;
};

struct StoredBlock {
  std::int64_t records = 0;
  std::string_view bytes;
};

const std::vector<std::string>& codecs();

Header read_header(Input& input);
// Its records and its bytes.
std::pair<std::int64_t, std::size_t> read_block_head(Input& input);
StoredBlock read_block(Input& input, const Header& header);

// Throws DataError, with no position, if it is damaged or has over most_block_bytes.
std::string unpack_block(const std::string& codec, std::string_view stored);
std::string pack_block(const std::string& codec, std::string_view bytes);

}  // namespace edgemill::avro
