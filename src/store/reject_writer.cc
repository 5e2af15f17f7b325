#include "store/reject_writer.h"

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "store/row_part_writer.h"

namespace edgemill::store {
namespace {

std::uint64_t hash_reject(std::string_view mapping, std::string_view reason, std::string_view text) {
  return hash_key(fmt::format("{}\n{}\n{}", mapping, reason, text));
}

}  // namespace

std::shared_ptr<arrow::Schema> reject_schema() {
  return arrow::schema({{"version", arrow::int64()},
                        {"mapping", arrow::utf8()},
                        {"source", arrow::utf8()},
                        {"path", arrow::utf8()},
                        {"line", arrow::int64()},
                        {"column", arrow::utf8()},
                        {"reason", arrow::utf8()},
                        {"fix", arrow::utf8()},
                        {"text", arrow::binary()},
                        {"input", arrow::binary()},
                        {"layout", arrow::binary()}});
}

RejectWriter::RejectWriter(Stage& stage)
    : stage_(stage),
      segment_(stage.files, reject_schema()),
      batch_(require(arrow::RecordBatchBuilder::Make(reject_schema(), arrow::default_memory_pool(), 0))) {}

RejectWriter::~RejectWriter() = default;

void RejectWriter::add(const MappingShape& mapping, const Reject& reject) {
  const Problem& row = reject.problem;
  balance_ += hash_reject(mapping.name, printable(row.what), row.text);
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
  for (const std::string* bytes : {&row.text, &reject.input, &reject.layout}) add_bytes(*bytes);
  ++rows_;
  if (batch_bytes_ >= most_batch_bytes) flush();
}

void RejectWriter::take(const std::string& mapping, const std::function<bool(std::string_view)>& is_chosen,
                        const std::function<void(Reject)>& each) {
  enum Field { mapping_name = 1, path = 3, line, reason = 6, text = reject_text_column, input, layout };
  const std::string stored_name = printable(mapping);
  for (const Part* part : stage_.snapshot.parts(PartKind::rejects)) {
    const RowSegment& rows = part->rows();
    std::vector<std::vector<std::uint8_t>> stays(rows.batches());
    std::uint64_t staying = 0;
    for (std::size_t batch = 0; batch < rows.batches(); ++batch) {
      const arrow::ArrayVector columns = rows.columns(batch);
      for (std::int64_t row = 0; row < columns[0]->length(); ++row) {
        const auto cell = [&](Field field) {
          return static_cast<const arrow::BinaryArray&>(*columns[field]).GetView(row);
        };
        const bool is_taken = cell(mapping_name) == stored_name && is_chosen(cell(input));
        staying += stays[batch].emplace_back(is_taken ? 0 : 1);
        if (!is_taken) continue;
        balance_ -= hash_reject(mapping, cell(reason), cell(text));
        if (!each) continue;
        each({{.file = std::string(cell(path)),
               .line = static_cast<const arrow::Int64Array&>(*columns[line]).Value(row),
               .text = std::string(cell(text))},
              std::string(cell(input)),
              std::string(cell(layout))});
      }
    }
    if (staying == 0) {
      stage_.snapshot.remove_if([&](const Part& other) { return &other == part; });
    } else if (staying < part->info().count) {
      RowSegmentWriter kept(stage_.files, reject_schema());
      for (std::size_t batch = 0; batch < rows.batches(); ++batch)
        kept.append(keep_live(rows.columns(batch), stays[batch]));
      stage_.snapshot.replace(*part, {.kind = PartKind::rejects,
                                      .end = staying,
                                      .count = staying,
                                      .segments = {{"rows", kept.finish()}}});
    }
  }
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
