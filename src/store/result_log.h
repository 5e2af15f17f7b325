// A standing traversal's answer is a log: parts of rows sorted by key, in which a later row replaces or
// retracts an earlier one. The part that a version adds is also that version's list of changes.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "store/row_segment.h"
#include "store/stage.h"

namespace edgemill::store {

using ResultKey = std::array<std::uint64_t, 2>;

enum class RowChange : std::uint8_t { added, changed, retracted };

struct LogRow {
  ResultKey key{};
  RowChange change = RowChange::added;
  std::string_view gone;  // where the row's vertex was deleted with it: its label, a NUL, and its id's key
  std::shared_ptr<const arrow::ArrayVector> payload;
  std::int64_t index = 0;  // in the payload's arrays
};

bool is_log_schema(const arrow::Schema& schema);

// The latest row for each key, retractions included, in the order of the keys. The parts must outlive the
// rows.
class LogReader {
 public:
  // Oldest first.
  explicit LogReader(const std::vector<const Part*>& parts);

  // It needs at least one part.
  arrow::FieldVector payload_fields() const;
  // Moves on to the first key that is not below this one.
  void seek(const ResultKey& key);
  // Nothing at the end, or if the next key is above `last`.
  std::optional<LogRow> next(const ResultKey& last = {UINT64_MAX, UINT64_MAX});

 private:
  struct Cursor {
    const RowSegment* rows;
    std::int64_t at = 0;
    // The batch that `at` is in.
    std::int64_t first = 0;
    std::int64_t end = 0;
    arrow::ArrayVector own;
    std::shared_ptr<const arrow::ArrayVector> payload;
    std::array<const std::uint64_t*, 2> keys{};

    std::optional<ResultKey> key();
  };

  std::vector<Cursor> cursors_;
};

// Copies rows' payloads into new arrays, a run at a time.
class PayloadBuilder {
 public:
  explicit PayloadBuilder(const arrow::FieldVector& fields);

  void add(const LogRow& row);
  // Also makes it ready for the next batch.
  arrow::ArrayVector finish();

 private:
  void end_run();

  std::vector<std::shared_ptr<arrow::ArrayBuilder>> builders_;
  std::shared_ptr<const arrow::ArrayVector> run_;
  std::int64_t run_start_ = 0;
  std::int64_t run_end_ = 0;
};

class LogWriter {
 public:
  LogWriter(Stage& stage, std::string traversal, const arrow::FieldVector& payload);
  ~LogWriter();

  std::uint64_t rows() const { return rows_; }
  // In the order of the keys.
  void add(const LogRow& row);
  // A results part, which may have no rows.
  PartInfo finish();

 private:
  struct OwnColumns;
  void flush();

  std::string traversal_;
  RowSegmentWriter segment_;
  std::unique_ptr<OwnColumns> own_;
  PayloadBuilder payload_;
  std::uint64_t rows_ = 0;
};

}  // namespace edgemill::store
