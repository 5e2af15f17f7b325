// Record batches that are already in memory, handed out in slices.
#include <algorithm>
#include <utility>

#include <arrow/api.h>
#include <arrow/util/byte_size.h>

#include "core/arrow_status.h"
#include "formats/columnar_file.h"

namespace edgemill {
namespace {

class BatchStream final : public ColumnarFile {
 public:
  explicit BatchStream(std::shared_ptr<arrow::RecordBatchReader> batches) : batches_(std::move(batches)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }

  void select(const std::vector<int>& columns, std::int64_t block_bytes) override {
    columns_ = columns;
    block_bytes_ = block_bytes;
  }

  std::optional<ColumnarSlice> next() override {
    while (!batch_ || next_row_ == batch_->num_rows()) {
      if (batch_ = require(batches_->Next()); !batch_) return std::nullopt;
      batch_ = require(batch_->SelectColumns(columns_));
      next_row_ = 0;
      // Only the used part of a buffer counts, but not every type can tell it.
      const std::int64_t bytes = arrow::util::ReferencedBufferSize(*batch_).ValueOr(0);
      block_rows_ =
          rows_per_block(block_bytes_,
                         static_cast<double>(bytes) / std::max(static_cast<double>(batch_->num_rows()), 1.0) +
                             encoded_row_bytes(*batch_),
                         columns_.size());
    }
    const auto slice = batch_->Slice(next_row_, block_rows_);
    next_row_ += slice->num_rows();
    return ColumnarSlice{slice->num_rows(), 0, [slice] { return slice->columns(); }};
  }

 private:
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::vector<int> columns_;
  std::int64_t block_bytes_ = 0;
  std::int64_t block_rows_ = 1;
  std::shared_ptr<arrow::RecordBatch> batch_;
  std::int64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<ColumnarFile> open_stream(std::shared_ptr<arrow::RecordBatchReader> batches) {
  return std::make_unique<BatchStream>(std::move(batches));
}

}  // namespace edgemill
