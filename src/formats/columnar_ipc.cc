// Arrow IPC, as a file (Feather) or a stream. A record batch is read whole, and then handed out in slices.
#include <algorithm>

#include <arrow/api.h>
#include <arrow/extension_type.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/util/byte_size.h>

#include "core/arrow_status.h"
#include "edgemill/error.h"
#include "formats/columnar_file.h"

namespace edgemill {
namespace {

// The data in types of the same layout that allow any value, so that validating it checks only what makes
// it safe to read. A bad value is left for the cast, where it costs only its row.
std::shared_ptr<arrow::ArrayData> with_lax_types(const arrow::ArrayData& data) {
  auto lax = data.Copy();
  while (lax->type->id() == arrow::Type::EXTENSION) {
    lax->type = std::shared_ptr(static_cast<const arrow::ExtensionType&>(*lax->type).storage_type());
  }
  arrow::FieldVector fields;
  for (auto& child : lax->child_data) {
    child = with_lax_types(*child);
    fields.push_back(arrow::field("", child->type));
  }
  const arrow::DataType& type = *lax->type;
  switch (type.id()) {
    case arrow::Type::STRING: lax->type = arrow::binary(); break;
    case arrow::Type::LARGE_STRING: lax->type = arrow::large_binary(); break;
    case arrow::Type::STRING_VIEW: lax->type = arrow::binary_view(); break;
    case arrow::Type::STRUCT: lax->type = arrow::struct_(fields); break;
    case arrow::Type::MAP:
    case arrow::Type::LIST: lax->type = arrow::list(fields.at(0)); break;
    case arrow::Type::LARGE_LIST: lax->type = arrow::large_list(fields.at(0)); break;
    default:
      if (arrow::is_decimal(type.id()) || type.id() == arrow::Type::DATE64) {
        lax->type = arrow::fixed_size_binary(type.byte_width());
      } else {
        lax->child_data = data.child_data;
      }
  }
  return lax;
}

class IpcFile final : public ColumnarFile {
 public:
  explicit IpcFile(std::shared_ptr<arrow::io::RandomAccessFile> file)
      : file_(std::move(file)), bytes_(require(file_->GetSize())), schema_(open({})) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  void select(const std::vector<int>& columns, std::int64_t block_bytes) override {
    open(columns);
    block_bytes_ = block_bytes;
  }

  std::optional<ColumnarSlice> next() override {
    while (!batch_ || next_row_ == batch_->num_rows()) {
      if (!read_batch()) return std::nullopt;
    }
    const auto slice = batch_->Slice(next_row_, block_rows_);
    next_row_ += slice->num_rows();
    const double share = stream_ ? static_cast<double>(require(stream_->Tell())) / static_cast<double>(bytes_)
                                 : static_cast<double>(next_batch_) / file_reader_->num_record_batches();
    return ColumnarSlice{slice->num_rows(), share, [slice] { return slice->columns(); }};
  }

 private:
  std::shared_ptr<arrow::Schema> open(const std::vector<int>& columns) {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.included_fields = columns;
    options.use_threads = false;
    options.memory_pool = unpacking_pool();
    options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
    const std::string magic = require(file_->ReadAt(0, std::min<std::int64_t>(bytes_, 4)))->ToString();
    if (magic == "FEA1") throw DataError(Problem{.what = "Feather version 1 is not Arrow IPC"});
    if (magic == "ARRO") {
      file_reader_ = require(arrow::ipc::RecordBatchFileReader::Open(file_, options));
      return file_reader_->schema();
    }
    // Any other start would be taken for the length of a huge message.
    if (magic != "\xFF\xFF\xFF\xFF") throw DataError(Problem{.what = "it does not start as one does"});
    stream_ = require(arrow::io::RandomAccessFile::GetStream(file_, 0, bytes_));
    stream_reader_ = require(arrow::ipc::RecordBatchStreamReader::Open(stream_, options));
    return stream_reader_->schema();
  }

  bool read_batch() {
    batch_ = nullptr;
    const UnpackingStep step;
    if (stream_) {
      batch_ = require(stream_reader_->Next());
      if (!batch_ && require(stream_->Tell()) < bytes_) {
        throw DataError(Problem{.what = "more bytes follow the end of the stream"});
      }
    } else if (next_batch_ < file_reader_->num_record_batches()) {
      batch_ = require(file_reader_->ReadRecordBatch(next_batch_++));
    }
    if (!batch_) return false;
    require(batch_->Validate());
    for (const auto& column : batch_->column_data())
      require(arrow::MakeArray(with_lax_types(*column))->ValidateFull());
    next_row_ = 0;
    const auto rows = static_cast<double>(std::max<std::int64_t>(batch_->num_rows(), 1));
    block_rows_ = rows_per_block(
        block_bytes_,
        static_cast<double>(arrow::util::TotalBufferSize(*batch_)) / rows + encoded_row_bytes(*batch_),
        batch_->num_columns());
    return true;
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::int64_t bytes_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_reader_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::shared_ptr<arrow::RecordBatchReader> stream_reader_;
  std::shared_ptr<arrow::Schema> schema_;

  std::int64_t block_bytes_ = 0;
  std::int64_t block_rows_ = 1;
  int next_batch_ = 0;
  std::shared_ptr<arrow::RecordBatch> batch_;
  std::int64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<ColumnarFile> open_ipc(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  return std::make_unique<IpcFile>(file);
}

}  // namespace edgemill
