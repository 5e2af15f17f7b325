#include "formats/columnar_file.h"

#include <algorithm>
#include <map>
#include <mutex>

#include <arrow/array/data.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include "core/arrow_status.h"
#include "edgemill/error.h"

namespace edgemill {
namespace {

thread_local std::optional<std::int64_t> bytes_of_step;

class UnpackingPool final : public arrow::ProxyMemoryPool {
 public:
  UnpackingPool() : ProxyMemoryPool(arrow::default_memory_pool()) {}

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    return admit(0, size) ? ProxyMemoryPool::Allocate(size, alignment, out)
                          : arrow::Status::Invalid(unpacking_refusal);
  }

  arrow::Status Reallocate(std::int64_t old_size, std::int64_t size, std::int64_t alignment,
                           std::uint8_t** bytes) override {
    return admit(old_size, size) ? ProxyMemoryPool::Reallocate(old_size, size, alignment, bytes)
                                 : arrow::Status::Invalid(unpacking_refusal);
  }

  void Free(std::uint8_t* bytes, std::int64_t size, std::int64_t alignment) override {
    if (bytes_of_step) *bytes_of_step -= size;
    ProxyMemoryPool::Free(bytes, size, alignment);
  }

 private:
  static bool admit(std::int64_t old_size, std::int64_t size) {
    if (size > max_unpacked_bytes || bytes_of_step.value_or(0) + size - old_size > max_unpacked_bytes)
      return false;
    if (bytes_of_step) *bytes_of_step += size - old_size;
    return true;
  }
};

double encoded_value_bytes(const arrow::ArrayData& data) {
  const auto& values = data.type->id() == arrow::Type::RUN_END_ENCODED ? data.child_data[1] : data.dictionary;
  if (values)
    return static_cast<double>(arrow::util::TotalBufferSize(*values)) /
           std::max(static_cast<double>(values->length), 1.0);
  double bytes = 0;
  for (const auto& child : data.child_data) bytes += encoded_value_bytes(*child);
  return bytes;
}

}  // namespace

double encoded_row_bytes(const arrow::RecordBatch& batch) {
  double bytes = 0;
  for (const auto& column : batch.column_data()) bytes += encoded_value_bytes(*column);
  return bytes;
}

arrow::MemoryPool* unpacking_pool() {
  static auto* const pool = new UnpackingPool;  // Arrays may outlive static objects.
  return pool;
}

UnpackingStep::UnpackingStep() { bytes_of_step = 0; }

UnpackingStep::~UnpackingStep() { bytes_of_step.reset(); }

std::int64_t rows_per_block(std::int64_t block_bytes, double row_bytes, std::size_t columns) {
  // Dictionaries and run lengths can make the stored size far smaller than the decoded one.
  const double decoded_bytes = std::max(8.0 * static_cast<double>(columns), row_bytes);
  return static_cast<std::int64_t>(
      std::clamp(static_cast<double>(block_bytes) / decoded_bytes, 1.0, 65536.0));
}

// Lets any thread take the nth batch of a reader that only goes forward. The batches that it has to pass wait
// for their own callers, who are never far behind.
class GroupedFile::SharedColumn {
 public:
  explicit SharedColumn(OpenColumn open) : open_(std::move(open)) {}

  std::shared_ptr<arrow::Array> take(std::int64_t index, std::int64_t rows) {
    const std::scoped_lock lock(mutex_);
    try {
      if (!reader_ && !failure_) reader_ = open_();
      for (; next_index_ <= index && !failure_; ++next_index_) {
        const UnpackingStep step;
        waiting_[next_index_] = require(reader_->Next());
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
    const auto batch = waiting_.extract(index);
    if (batch.empty()) std::rethrow_exception(failure_);
    if (!batch.mapped() || batch.mapped()->num_rows() != rows || batch.mapped()->num_columns() != 1) {
      throw DataError(Problem{.what = "a column does not have the number of rows that the file declares"});
    }
    return batch.mapped()->column(0);
  }

 private:
  std::mutex mutex_;
  OpenColumn open_;
  std::shared_ptr<arrow::RecordBatchReader> reader_;
  std::int64_t next_index_ = 0;
  std::map<std::int64_t, std::shared_ptr<arrow::RecordBatch>> waiting_;
  std::exception_ptr failure_;
};

std::optional<ColumnarSlice> GroupedFile::next() {
  while (rows_left_in_group_ <= 0) {
    auto group = next_group();
    if (!group) return std::nullopt;
    rows_left_in_group_ = group->rows;
    next_block_ = 0;
    columns_.clear();
    for (OpenColumn& open : group->columns)
      columns_.push_back(std::make_shared<SharedColumn>(std::move(open)));
  }
  const std::int64_t rows = std::min(block_rows, rows_left_in_group_);
  rows_left_in_group_ -= rows;
  rows_read_ += rows;
  const auto decode = [columns = columns_, index = next_block_++, rows] {
    arrow::ArrayVector arrays;
    for (const auto& column : columns) arrays.push_back(column->take(index, rows));
    return arrays;
  };
  return ColumnarSlice{rows, static_cast<double>(rows_read_) / total_rows, decode};
}

}  // namespace edgemill
