#pragma once

#include <arrow/table_builder.h>

#include "core/target.h"
#include "store/row_segment.h"
#include "store/stage.h"

namespace edgemill::store {

// As Graph::rejects lists it, but with the text as binary, since it need not be valid UTF-8, and then the
// input and layout that a retry needs.
std::shared_ptr<arrow::Schema> reject_schema();
inline constexpr int reject_text_column = 8;

// Streams a version's rejected rows to disk.
class RejectWriter {
 public:
  explicit RejectWriter(Stage& stage);
  ~RejectWriter();

  void add(const MappingShape& mapping, const Reject& row);
  // As TargetTransaction::take_rejects.
  void take(const std::string& mapping, const std::function<bool(std::string_view)>& is_chosen,
            const std::function<void(Reject)>& each);
  // Whether those added differ from those taken, but for their places.
  bool has_changes() const { return balance_ != 0; }
  void finish();

 private:
  void flush();

  Stage& stage_;
  RowSegmentWriter segment_;
  std::unique_ptr<arrow::RecordBatchBuilder> batch_;
  std::size_t batch_bytes_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t balance_ = 0;  // the sum of the hashes of those added, less those taken
};

}  // namespace edgemill::store
