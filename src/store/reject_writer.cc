#include "store/reject_writer.h"

#include <arrow/api.h>

#include "core/arrow_status.h"
#include "core/names.h"

namespace edgemill::store {

std::shared_ptr<arrow::Schema> reject_schema() {
  return arrow::schema({{"version", arrow::int64()},
                        {"mapping", arrow::utf8()},
                        {"source", arrow::utf8()},
                        {"path", arrow::utf8()},
                        {"line", arrow::int64()},
                        {"column", arrow::utf8()},
                        {"reason", arrow::utf8()},
                        {"fix", arrow::utf8()},
                        {"text", arrow::binary()}});
}

RejectWriter::RejectWriter(Stage& stage)
    : stage_(stage),
      segment_(stage.files, reject_schema()),
      batch_(require(arrow::RecordBatchBuilder::Make(reject_schema(), arrow::default_memory_pool(), 0))) {}

RejectWriter::~RejectWriter() = default;

void RejectWriter::add(const MappingShape& mapping, const Problem& row) {
  constexpr std::size_t most_batch_bytes = 1 << 20;
  int field = 0;
  const auto add_number = [&](std::int64_t value) {
    require(batch_->GetFieldAs<arrow::Int64Builder>(field++)->Append(value));
  };
  const auto add_bytes = [&](std::string_view bytes) {
    auto* builder = static_cast<arrow::BinaryBuilder*>(batch_->GetField(field++));
    require(bytes.empty() ? builder->AppendNull() : builder->Append(bytes));
    batch_bytes_ += bytes.size();
  };
  add_number(stage_.snapshot.manifest().version);
  for (const std::string* text : {&mapping.name, &mapping.source, &row.file}) add_bytes(printable(*text));
  add_number(row.line);
  for (const std::string* text : {&row.column_name, &row.what, &row.fix}) add_bytes(printable(*text));
  add_bytes(row.text);
  ++rows_;
  if (batch_bytes_ >= most_batch_bytes) flush();
}

void RejectWriter::flush() {
  segment_.append(require(batch_->Flush())->columns());
  batch_bytes_ = 0;
}

void RejectWriter::finish() {
  if (rows_ == 0) return;
  flush();
  stage_.snapshot.add(
      {.kind = PartKind::rejects, .end = rows_, .count = rows_, .segments = {{"rows", segment_.finish()}}});
}

}  // namespace edgemill::store
