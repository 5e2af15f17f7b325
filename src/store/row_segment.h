// Rows in a segment, as an Arrow IPC stream.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include <arrow/ipc/type_fwd.h>
#include <arrow/type_fwd.h>

#include "store/segment_writer.h"

namespace edgemill::store {

class RowSegmentWriter {
 public:
  RowSegmentWriter(StagedFiles& files, std::shared_ptr<arrow::Schema> schema);
  ~RowSegmentWriter();

  void append(const arrow::ArrayVector& columns);
  SegmentRef finish();

 private:
  void flush();

  SegmentWriter segment_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> stream_;
  // Small batches wait here to be joined, since every stored batch costs time on opening.
  arrow::RecordBatchVector waiting_;
  std::int64_t waiting_bytes_ = 0;
};

// Rows that several tasks wrote are a segment for each.
inline std::string rows_role(std::size_t index) {
  return index == 0 ? "rows" : "rows." + std::to_string(index);
}

// The rows of some segments, one after another. The batches point into the mapped segments and keep them
// alive. Thread-safe.
class RowSegment {
 public:
  explicit RowSegment(std::vector<std::shared_ptr<const Segment>> segments);

  const Segment& segment_of(std::size_t batch) const { return *segment_of_[batch]; }
  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  std::size_t batches() const { return batches_.size(); }
  // Also defined for one past the last batch.
  std::int64_t first_row(std::size_t batch) const { return first_rows_[batch]; }
  std::size_t batch_of(std::int64_t row) const;
  // Checksummed on first use.
  const std::shared_ptr<arrow::ArrayData>& column(std::size_t batch, int column) const;
  arrow::ArrayVector columns(std::size_t batch) const;

 private:
  void add_batches(const std::shared_ptr<const Segment>& segment);

  std::vector<std::shared_ptr<const Segment>> segments_;
  std::vector<const Segment*> segment_of_;  // by batch
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<arrow::ArrayDataVector> batches_;
  std::vector<std::int64_t> first_rows_ = {0};
  mutable std::vector<std::atomic<bool>> checked_;
};

}  // namespace edgemill::store
