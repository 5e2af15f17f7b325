// Where rows come from. A source is cut into splits, a split is read as blocks by one thread, and any
// thread decodes a block into rows.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "edgemill/error.h"

namespace edgemill {

struct SourceColumn {
  std::string name;
  std::shared_ptr<arrow::DataType> type;  // one of core/types.h
  bool inferred = false;                  // from a sample of text, not declared by the format
  // Set where the sample could be read in two ways (01/02/2024, 1,234): a message that ends with the
  // option to declare. The type is then string.
  std::string ambiguity;
};

struct SourceDescription {
  std::vector<SourceColumn> columns;
  // True where a later row may have a column that the sample lacks, as in JSON.
  bool open_ended = false;
  std::vector<std::string> notes;  // what was decided for the user, each naming its file
};

// A column to decode, and the type to convert it to. One column may be requested several times.
// A record type takes the fields that it lists and ignores the others. The null type, inside a list, map or
// record, means that the value is not wanted. A map's key type is string or any other scalar.
struct ColumnRequest {
  std::string name;
  std::shared_ptr<arrow::DataType> type;
};

struct ReadRequest {
  std::vector<ColumnRequest> columns;
  std::int64_t block_bytes = 1 << 20;  // a hint, which never changes the rows
};

// Why a row cannot be loaded.
struct RowFault {
  std::int64_t row = 0;
  int request = -1;  // the index of the requested column at fault; -1: the row as a whole
  std::string what;  // such as: cannot read "n/a" as float64
  std::string fix;
};

// A decoded block. Use it from one thread at a time.
class Rows {
 public:
  virtual ~Rows() = default;

  std::int64_t count = 0;
  // One array per request, with a slot for every row. A faulty row's slots are valid but meaningless.
  arrow::ArrayVector columns;
  std::vector<RowFault> faults;  // by row, and at most one for each

  // The file, line and original text of any row, and the column of `request` unless that is -1.
  // The text is whole, has no line ending, and may be invalid UTF-8. Calls for every row take linear time.
  virtual Problem locate(std::int64_t row, int request) = 0;
};

// Whole records, not yet decoded. It may outlive its reader.
class Block {
 public:
  virtual ~Block() = default;
  // Call once, from any thread.
  virtual std::unique_ptr<Rows> decode() = 0;
};

// How much of a split has been read, in stored (still compressed) bytes, and their hash.
struct Position {
  std::int64_t bytes = 0;
  std::string hash;

  bool operator==(const Position&) const = default;
};

// One pass over a split. Use it from one thread at a time, and only destroy it after a throw.
class SplitReader {
 public:
  virtual ~SplitReader() = default;
  // Null at the end. Throws DataError where no later row can be trusted, as after an unclosed quote.
  virtual std::unique_ptr<Block> next() = 0;
  // For progress: between 0 and the split's size.
  virtual std::int64_t bytes_read() const = 0;
  // Valid once next() has returned null.
  virtual Position position() = 0;
  // Like SourceDescription::notes, for what has been read so far.
  virtual std::vector<std::string> notes() const { return {}; }
};

class Split {
 public:
  virtual ~Split() = default;
  // Names the split in messages and in stored positions. It does not depend on the working directory.
  virtual const std::string& name() const = 0;
  virtual std::int64_t bytes() const = 0;
  // The position that reading all of it would give.
  virtual Position end_position() const = 0;
  // May be called any number of times.
  virtual std::unique_ptr<SplitReader> open(const ReadRequest& request) const = 0;
};

// Making a source finds its input, and throws UsageError for a wrong option or a missing file.
class Source {
 public:
  virtual ~Source() = default;
  // Samples the start of the input. `expected` names columns that the job uses, which helps to tell the
  // header from a title and to choose the delimiter.
  virtual SourceDescription describe(const std::vector<std::string>& expected) = 0;
  // In the order in which their rows count.
  virtual std::vector<std::shared_ptr<Split>> splits() = 0;
};

}  // namespace edgemill
