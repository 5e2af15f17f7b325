#pragma once

#include <arrow/type_fwd.h>

#include "core/target.h"
#include "store/row_segment.h"
#include "store/stage.h"

namespace edgemill::store {

// As Graph::rejects lists it, but with the text as binary, since it need not be valid UTF-8.
std::shared_ptr<arrow::Schema> reject_schema();

// Streams a version's rejected rows to disk.
class RejectWriter {
 public:
  explicit RejectWriter(Stage& stage);
  ~RejectWriter();

  void add(const MappingShape& mapping, const Problem& row);
  void finish();

 private:
  void flush();

  Stage& stage_;
  RowSegmentWriter segment_;
  std::unique_ptr<arrow::RecordBatchBuilder> batch_;
  std::size_t batch_bytes_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace edgemill::store
