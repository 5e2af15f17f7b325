// A file is known by the hash of the bytes that were loaded from it, whatever it is called now.
#pragma once

#include <vector>

#include "connectors/files/listing.h"
#include "core/source.h"

namespace edgemill {

// As Position::head, within that many bytes.
std::string read_head(const ListedFile& file, std::int64_t bytes);

// One for each of the wanted files, with no split set. `all` is the source's whole listing.
std::vector<Unread> match_positions(const std::vector<const ListedFile*>& wanted,
                                    const std::vector<ListedFile>& all, const Positions& known);

// The same for the files of a SourceSpec::holds_frame, which no other frame's can stand for.
std::vector<Unread> match_frame(const std::vector<const ListedFile*>& files, const Positions& known);

}  // namespace edgemill
