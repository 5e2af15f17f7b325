// Compressed files that are a series of blocks. Damage throws DataError.
#pragma once

#include "connectors/files/byte_streams.h"

namespace edgemill {

inline constexpr std::string_view framed_snappy_mark{"\xFF\x06\0\0sNaPpY", 10};

ByteStream unpack_framed_snappy(ByteStream input);
ByteStream unpack_hadoop_snappy(ByteStream input);
// The file is one block, so it is unpacked in memory.
ByteStream unpack_lz4_block(ByteStream input);

}  // namespace edgemill
