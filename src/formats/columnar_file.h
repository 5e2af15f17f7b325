// What Parquet, ORC, Arrow IPC and Avro have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

#include "formats/avro_schema.h"

namespace edgemill {

// Consecutive rows, not yet decoded.
struct ColumnarSlice {
  std::int64_t rows = 0;
  double share_read = 0;  // of the file, with this slice
  // The selected columns, in the file's order. Call once, from any thread; it may outlive the file.
  std::function<arrow::ArrayVector()> decode;
};

// These may throw the libraries' own exceptions.
class ColumnarFile {
 public:
  virtual ~ColumnarFile() = default;
  virtual std::shared_ptr<arrow::Schema> schema() const = 0;
  // Call once, before next(), with at least one column, in ascending order.
  virtual void select(const std::vector<int>& columns, std::int64_t block_bytes) = 0;
  virtual std::optional<ColumnarSlice> next() = 0;
};

std::unique_ptr<ColumnarFile> open_parquet(const std::shared_ptr<arrow::io::RandomAccessFile>& file);
std::unique_ptr<ColumnarFile> open_orc(const std::shared_ptr<arrow::io::RandomAccessFile>& file);
std::unique_ptr<ColumnarFile> open_ipc(const std::shared_ptr<arrow::io::RandomAccessFile>& file);
std::unique_ptr<ColumnarFile> open_stream(std::shared_ptr<arrow::RecordBatchReader> batches);
std::unique_ptr<ColumnarFile> open_avro(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                        const std::optional<avro::Schema>& reader);

// Memory for what the libraries unpack, which they size by the file's word. It refuses a buffer over the
// limit, with an error that holds `unpacking_refusal`.
arrow::MemoryPool* unpacking_pool();
inline constexpr std::int64_t max_unpacked_bytes = std::int64_t{1} << 30;
inline constexpr std::string_view unpacking_refusal = "a batch or page unpacks to more than 1 GiB";

// While it lives, the limit is on all that this thread takes from unpacking_pool() and has not given back.
class UnpackingStep {
 public:
  UnpackingStep();
  UnpackingStep(const UnpackingStep&) = delete;
  UnpackingStep& operator=(const UnpackingStep&) = delete;
  ~UnpackingStep();
};

// What a row grows by when its dictionaries and runs are written out, going by their average values.
double encoded_row_bytes(const arrow::RecordBatch& batch);

// How many rows make a block, given the stored size of a row's selected columns.
std::int64_t rows_per_block(std::int64_t block_bytes, double row_bytes, std::size_t columns);

// A file of row groups or stripes. Each column of each has a reader of its own, so threads that decode
// neighbouring blocks follow each other from column to column, and even one huge group is decoded in
// parallel.
class GroupedFile : public ColumnarFile {
 public:
  std::optional<ColumnarSlice> next() final;

 protected:
  // Gives batches of one column and `block_rows` rows. It is called from any thread, and keeps the file
  // alive.
  using OpenColumn = std::function<std::shared_ptr<arrow::RecordBatchReader>()>;

  struct Group {
    std::int64_t rows = 0;
    std::vector<OpenColumn> columns;
  };

  virtual std::optional<Group> next_group() = 0;

  // Set by select().
  std::int64_t block_rows = 1;
  double total_rows = 1;

 private:
  class SharedColumn;

  std::vector<std::shared_ptr<SharedColumn>> columns_;
  std::int64_t next_block_ = 0;
  std::int64_t rows_left_in_group_ = 0;
  std::int64_t rows_read_ = 0;
};

}  // namespace edgemill
