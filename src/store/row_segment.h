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

// The batches point into the mapped segment and keep it alive. Thread-safe.
class RowSegment {
 public:
  explicit RowSegment(std::shared_ptr<const Segment> segment);

  const Segment& segment() const { return *segment_; }
  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  std::size_t batches() const { return batches_.size(); }
  // Also defined for one past the last batch.
  std::int64_t first_row(std::size_t batch) const { return first_rows_[batch]; }
  std::size_t batch_of(std::int64_t row) const;
  // Checksummed on first use.
  const std::shared_ptr<arrow::ArrayData>& column(std::size_t batch, int column) const;
  arrow::ArrayVector columns(std::size_t batch) const;

 private:
  void check(const arrow::ArrayData& data) const;

  std::shared_ptr<const Segment> segment_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<arrow::ArrayDataVector> batches_;
  std::vector<std::int64_t> first_rows_ = {0};
  mutable std::vector<std::atomic<bool>> checked_;
};

}  // namespace edgemill::store
