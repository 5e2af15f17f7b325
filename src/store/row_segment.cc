#include "store/row_segment.h"

#include <utility>

#include <arrow/api.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/api.h>
#include <arrow/util/byte_size.h>

#include "core/arrow_status.h"

namespace edgemill::store {
namespace {

class SegmentStream final : public arrow::io::OutputStream {
 public:
  explicit SegmentStream(SegmentWriter& segment) : segment_(segment) {}

  using OutputStream::Write;
  arrow::Status Write(const void* bytes, std::int64_t count) override {
    segment_.append(std::span(static_cast<const std::byte*>(bytes), count));
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return segment_.bytes(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  SegmentWriter& segment_;
};

class SegmentBuffer final : public arrow::Buffer {
 public:
  explicit SegmentBuffer(std::shared_ptr<const Segment> segment)
      : Buffer(reinterpret_cast<const std::uint8_t*>(segment->unchecked().data()), segment->ref().bytes),
        segment_(std::move(segment)) {}

 private:
  std::shared_ptr<const Segment> segment_;
};

void check(const Segment& segment, const arrow::ArrayData& data) {
  for (const auto& buffer : data.buffers) {
    if (buffer) segment.check(buffer->span_as<std::byte>());
  }
  for (const auto& child : data.child_data) check(segment, *child);
}

}  // namespace

RowSegmentWriter::RowSegmentWriter(StagedFiles& files, std::shared_ptr<arrow::Schema> schema)
    : segment_(files),
      schema_(std::move(schema)),
      stream_(require(arrow::ipc::MakeStreamWriter(std::make_shared<SegmentStream>(segment_), schema_))) {}

RowSegmentWriter::~RowSegmentWriter() = default;

void RowSegmentWriter::append(const arrow::ArrayVector& columns) {
  constexpr std::int64_t least_batch_bytes = 128 << 10;
  if (columns[0]->length() == 0) return;
  waiting_.push_back(arrow::RecordBatch::Make(schema_, columns[0]->length(), columns));
  waiting_bytes_ += arrow::util::TotalBufferSize(*waiting_.back());
  if (waiting_bytes_ >= least_batch_bytes) flush();
}

void RowSegmentWriter::flush() {
  if (waiting_.empty()) return;
  const auto batch = waiting_.size() == 1 ? waiting_[0] : require(arrow::ConcatenateRecordBatches(waiting_));
  require(stream_->WriteRecordBatch(*batch));
  waiting_.clear();
  waiting_bytes_ = 0;
}

SegmentRef RowSegmentWriter::finish() {
  flush();
  require(stream_->Close());
  return segment_.finish();
}

RowSegment::RowSegment(std::vector<std::shared_ptr<const Segment>> segments)
    : segments_(std::move(segments)) {
  for (const auto& segment : segments_) add_batches(segment);
  checked_ = std::vector<std::atomic<bool>>(batches_.size() * schema_->num_fields());
}

// Arrow's stream reader would parse headers before we could checksum them, so we walk the messages.
void RowSegment::add_batches(const std::shared_ptr<const Segment>& segment) {
  constexpr std::int64_t most_walked_bytes = 64 << 20;
  const auto whole = std::make_shared<SegmentBuffer>(segment);
  const std::string file = segment->path();
  schema_.reset();
  arrow::ipc::DictionaryMemo dictionaries;
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  for (std::int64_t at = 0, released = 0;;) {
    // Reading a header maps as much as a huge page, so this walk would make the whole file resident.
    if (at - released > most_walked_bytes) {
      segment->release(segment->unchecked().first(at));
      released = at;
    }
    const auto take = [&](std::int64_t bytes) {
      const auto taken = require(arrow::SliceBufferSafe(whole, std::exchange(at, at + bytes), bytes), file);
      segment->check(taken->span_as<std::byte>());
      return taken;
    };
    const std::uint32_t header_bytes = take(8)->data_as<std::uint32_t>()[1];
    if (header_bytes == 0) break;
    const auto header = take(header_bytes);
    const std::int64_t body_bytes = require(arrow::ipc::Message::Open(header, nullptr), file)->body_length();
    const auto body = require(arrow::SliceBufferSafe(whole, at, body_bytes), file);
    at += body_bytes;
    if (at % 8 != 0) throw_damaged(file, "a batch is out of line");
    const auto message = require(arrow::ipc::Message::Open(header, body), file);
    if (!schema_) {
      if (message->type() != arrow::ipc::MessageType::SCHEMA) break;  // Arrow would take it for one.
      schema_ = require(arrow::ipc::ReadSchema(*message, &dictionaries), file);
      continue;
    }
    const auto batch = require(arrow::ipc::ReadRecordBatch(*message, schema_, &dictionaries, options), file);
    const auto is_whole = [&](const auto& column) { return column->length == batch->num_rows(); };
    if (!std::ranges::all_of(batch->column_data(), is_whole)) throw_damaged(file, "columns differ in length");
    batches_.push_back(batch->column_data());
    segment_of_.push_back(segment.get());
    first_rows_.push_back(first_rows_.back() + batch->num_rows());
  }
  if (!schema_) throw_damaged(file, "it has no schema");
}

std::size_t RowSegment::batch_of(std::int64_t row) const {
  return std::ranges::upper_bound(first_rows_, row) - first_rows_.begin() - 1;
}

const std::shared_ptr<arrow::ArrayData>& RowSegment::column(std::size_t batch, int column) const {
  const auto& data = batches_.at(batch).at(column);
  std::atomic<bool>& checked = checked_[batch * batches_[batch].size() + column];
  if (!checked.load(std::memory_order_relaxed)) {
    check(segment_of(batch), *data);
    checked.store(true, std::memory_order_relaxed);
  }
  return data;
}

arrow::ArrayVector RowSegment::columns(std::size_t batch) const {
  arrow::ArrayVector arrays(schema_->num_fields());
  for (int index = 0; index < std::ssize(arrays); ++index)
    arrays[index] = arrow::MakeArray(column(batch, index));
  return arrays;
}

}  // namespace edgemill::store
