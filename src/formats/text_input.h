// What a text format (delimited, JSON) reads from and gives back.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/source.h"

namespace edgemill {

// The longest record that a text format accepts.
inline constexpr std::int64_t max_record_bytes = std::int64_t{64} << 20;
// The widest file of any format.
inline constexpr std::size_t max_columns = 100'000;

// The bytes of one file: decompressed, recoded to UTF-8, and with no byte order mark. Bytes that are
// invalid in the declared encoding arrive as invalid UTF-8, so they cost only their row.
class TextInput {
 public:
  virtual ~TextInput() = default;
  // For messages, such as "data.zip/people.csv".
  virtual const std::string& name() const = 0;
  // Fills the buffer, or less of it once the input ends.
  virtual std::size_t read(std::span<char> buffer) = 0;
  // Whether more may come after a short read. It then gives only whole lines.
  virtual bool is_growing() const { return false; }
};

// Cuts one file into blocks.
class BlockReader {
 public:
  virtual ~BlockReader() = default;
  // As SplitReader::next and SplitReader::notes.
  virtual std::unique_ptr<Block> next() = 0;
  // After next() gave null on a growing input: whether the start of a record is left.
  virtual bool holds_text() const { return false; }
  virtual std::vector<std::string> notes() const { return {}; }
};

}  // namespace edgemill
