#include "store/result_log.h"

#include <ranges>

#include <arrow/api.h>

#include "core/arrow_status.h"

namespace edgemill::store {
namespace {

enum OwnColumn { first_key_column, subkey_column, change_column, gone_column, own_columns };

std::shared_ptr<arrow::Schema> log_schema(const arrow::FieldVector& payload) {
  arrow::FieldVector fields = {
      arrow::field("_key", arrow::uint64()), arrow::field("_subkey", arrow::uint64()),
      arrow::field("_change", arrow::uint8()), arrow::field("_gone", arrow::binary())};
  fields.insert(fields.end(), payload.begin(), payload.end());
  return arrow::schema(fields);
}

}  // namespace

bool is_log_schema(const arrow::Schema& schema) {
  const arrow::FieldVector& fields = schema.fields();
  return fields.size() >= own_columns &&
         schema.Equals(*log_schema({fields.begin() + own_columns, fields.end()}));
}

LogReader::LogReader(const std::vector<const Part*>& parts) {
  for (const Part* part : parts) cursors_.push_back({&part->rows()});
}

arrow::FieldVector LogReader::payload_fields() const {
  const arrow::FieldVector& fields = cursors_[0].rows->schema()->fields();
  return {fields.begin() + own_columns, fields.end()};
}

std::optional<ResultKey> LogReader::Cursor::key() {
  if (at < first || at >= end) {
    if (at == rows->first_row(rows->batches())) return std::nullopt;
    const std::size_t batch = rows->batch_of(at);
    first = rows->first_row(batch);
    end = rows->first_row(batch + 1);
    own = rows->columns(batch);
    payload = std::make_shared<arrow::ArrayVector>(own.begin() + own_columns, own.end());
    keys = {own[first_key_column]->data()->GetValues<std::uint64_t>(1),
            own[subkey_column]->data()->GetValues<std::uint64_t>(1)};
  }
  return ResultKey{keys[0][at - first], keys[1][at - first]};
}

void LogReader::seek(const ResultKey& key) {
  for (Cursor& cursor : cursors_) {
    const RowSegment& rows = *cursor.rows;
    const auto rest = std::views::iota(cursor.at, rows.first_row(rows.batches()));
    cursor.at +=
        std::ranges::partition_point(
            rest,
            [&](std::int64_t row) {
              const std::size_t batch = rows.batch_of(row);
              const auto word = [&](int column) {
                return rows.column(batch, column)->GetValues<std::uint64_t>(1)[row - rows.first_row(batch)];
              };
              return ResultKey{word(first_key_column), word(subkey_column)} < key;
            }) -
        rest.begin();
  }
}

std::optional<LogRow> LogReader::next(const ResultKey& last) {
  Cursor* latest = nullptr;
  ResultKey least = last;
  for (Cursor& cursor : cursors_) {
    if (const auto key = cursor.key(); key && *key <= least)
      std::tie(least, latest) = std::pair(*key, &cursor);
  }
  if (latest == nullptr) return std::nullopt;
  const std::int64_t index = latest->at - latest->first;
  LogRow row{least,
             static_cast<RowChange>(latest->own[change_column]->data()->GetValues<std::uint8_t>(1)[index]),
             static_cast<const arrow::BinaryArray&>(*latest->own[gone_column]).GetView(index),
             latest->payload, index};
  for (Cursor& cursor : cursors_) cursor.at += cursor.key() == least ? 1 : 0;
  return row;
}

PayloadBuilder::PayloadBuilder(const arrow::FieldVector& fields) {
  for (const auto& field : fields) builders_.push_back(require(arrow::MakeBuilder(field->type())));
}

void PayloadBuilder::add(const LogRow& row) {
  if (row.payload != run_ || row.index != run_end_) {
    end_run();
    run_ = row.payload;
    run_start_ = row.index;
  }
  run_end_ = row.index + 1;
}

void PayloadBuilder::end_run() {
  for (std::size_t i = 0; run_ && i < builders_.size(); ++i) {
    require(builders_[i]->AppendArraySlice(*(*run_)[i]->data(), run_start_, run_end_ - run_start_));
  }
  run_.reset();
}

arrow::ArrayVector PayloadBuilder::finish() {
  end_run();
  arrow::ArrayVector arrays;
  for (const auto& builder : builders_) arrays.push_back(require(builder->Finish()));
  return arrays;
}

struct LogWriter::OwnColumns {
  arrow::UInt64Builder keys;
  arrow::UInt64Builder subkeys;
  arrow::UInt8Builder changes;
  arrow::BinaryBuilder gone;
};

LogWriter::LogWriter(Stage& stage, std::string traversal, const arrow::FieldVector& payload)
    : traversal_(std::move(traversal)),
      segment_(stage.files, log_schema(payload)),
      own_(std::make_unique<OwnColumns>()),
      payload_(payload) {}

LogWriter::~LogWriter() = default;

void LogWriter::add(const LogRow& row) {
  constexpr std::uint64_t batch_rows = 16 << 10;
  require(own_->keys.Append(row.key[0]));
  require(own_->subkeys.Append(row.key[1]));
  require(own_->changes.Append(static_cast<std::uint8_t>(row.change)));
  require(own_->gone.Append(row.gone));
  payload_.add(row);
  if (++rows_ % batch_rows == 0) flush();
}

void LogWriter::flush() {
  arrow::ArrayVector columns = payload_.finish();
  columns.insert(columns.begin(), {require(own_->keys.Finish()), require(own_->subkeys.Finish()),
                                   require(own_->changes.Finish()), require(own_->gone.Finish())});
  segment_.append(columns);
}

PartInfo LogWriter::finish() {
  flush();
  return {.kind = PartKind::results,
          .label = traversal_,
          .end = rows_,
          .count = rows_,
          .segments = {{"rows", segment_.finish()}}};
}

}  // namespace edgemill::store
