#pragma once

#include "connectors/sql/cells.h"
#include "connectors/sql/cursor.h"

namespace edgemill::sql {

// What all blocks of one read share.
struct Decoding {
  std::string name;
  CellDecoder decoder;
  std::vector<Selected> columns;  // as they are fetched
  std::vector<int> sources;       // the column of each request
  std::vector<Type> types;
  // With a cursor, the position after a row is the greater of `position` and its cell in that column.
  std::optional<std::int64_t> position;
  std::optional<int> position_column;
};

std::unique_ptr<Block> make_block(std::shared_ptr<const Decoding> decoding, RawRows rows,
                                  std::int64_t first_row);

}  // namespace edgemill::sql
