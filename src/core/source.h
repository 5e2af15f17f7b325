// Where rows come from. A source is cut into splits, a split is read as blocks by one thread, and any
// thread decodes a block into rows.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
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
  bool is_hidden = false;  // a mapping takes it only by name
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
  bool follows = false;                // more may come, so a last record with no line break is left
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
  std::vector<RowFault> faults;          // by row, and at most one for each
  std::vector<std::string> unrequested;  // other columns that these rows have; in JSON, the first few

  // The file, line and original text of any row, and the column of `request` unless that is -1.
  // The text is whole, has no line ending, and may be invalid UTF-8. Calls for every row take linear time.
  virtual Problem locate(std::int64_t row, int request) = 0;
  // What decode_records() needs, besides a row's text, to decode it again.
  virtual std::string layout() const = 0;
  // For a split that numbers its own rows: the Position::rows that resumes after this one.
  virtual std::optional<std::int64_t> position_after(std::int64_t /*row*/) const { return std::nullopt; }
};

// Whole records, not yet decoded. It may outlive its reader.
class Block {
 public:
  virtual ~Block() = default;
  // Call once, from any thread.
  virtual std::unique_ptr<Rows> decode() = 0;
};

// How far a split has been loaded: `rows` rows, which lie within its first `bytes` stored (still compressed)
// bytes, which have that hash.
struct Position {
  std::int64_t bytes = 0;
  std::string hash;
  std::int64_t rows = 0;
  bool is_whole = false;        // those bytes hold no other row
  std::uint64_t rows_hash = 0;  // of the rows' values, where a load may stop inside a split
  std::string head;             // a stream's first bytes

  bool operator==(const Position&) const = default;
};

// By the name of the input.
using Positions = std::map<std::string, Position>;

class Split;

// One pass over a split. Use it from one thread at a time, and only destroy it after a throw.
class SplitReader {
 public:
  virtual ~SplitReader() = default;
  // Null at the end. Throws DataError where no later row can be trusted, as after an unclosed quote.
  virtual std::unique_ptr<Block> next() = 0;
  // For progress: between 0 and the split's size.
  virtual std::int64_t bytes_read() const = 0;
  // For what has been read so far, with `rows` left at 0.
  virtual Position position() = 0;
  // After next() gave null: goes on into what the split has gained since. False if it cannot.
  virtual bool extend(const Split& /*now*/) { return false; }
  // Like SourceDescription::notes, for what has been read so far.
  virtual std::vector<std::string> notes() const { return {}; }
};

class Split {
 public:
  virtual ~Split() = default;
  // Names the split in messages and in stored positions. It does not depend on the working directory.
  virtual const std::string& name() const = 0;
  // As Problem::file starts for its rows, which may depend on the working directory.
  virtual const std::string& shown() const { return name(); }
  virtual std::int64_t bytes() const = 0;
  // May be called any number of times. It starts at the first row, unless Source::find_unread made the split.
  virtual std::unique_ptr<SplitReader> open(const ReadRequest& request) const = 0;

  // The rest is for following. The stamp changes whenever the contents may have.
  virtual std::string stamp() const = 0;
  // False while it may be half written.
  virtual bool is_settled() const { return true; }
  virtual bool is_present() const { return true; }
  // Whether its finished records can be read all the same.
  virtual bool can_grow() const { return false; }
};

// A split, and how it stands to what was loaded before.
struct Unread {
  std::shared_ptr<Split> split;
  std::string name;          // under which to keep its position
  Position from;             // what is loaded
  std::int64_t skip = 0;     // how many of the rows that open() gives are loaded
  bool is_done = false;      // it has nothing new
  bool has_changed = false;  // in place, so its rows will be seen again
  bool is_doubtful = false;  // once more of it has arrived, it may turn out to be known
};

struct SourceOptions {
  bool follows = false;
  bool may_be_empty = false;  // a folder or a glob that has no file is no mistake
  std::stop_token stop;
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
  // One for each of these splits, which are some of splits().
  virtual std::vector<Unread> find_unread(const std::vector<std::shared_ptr<Split>>& wanted,
                                          const Positions& known) = 0;

  // Whether each read gives the rows in the same order, so that a load can stop after any of them.
  virtual bool has_fixed_order() const { return true; }

  // For following: looks for input again. Until the next call, all readers see the same rows.
  virtual void refresh() = 0;
  // Unset for a source that has no end; else whether the last refresh() saw it.
  virtual std::optional<bool> has_ended() const { return std::nullopt; }
};

}  // namespace edgemill
