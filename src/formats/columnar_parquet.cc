#include <algorithm>

#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "core/arrow_status.h"
#include "formats/columnar_file.h"

namespace edgemill {
namespace {

void collect_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) collect_leaves(child, leaves);
}

class ParquetFile final : public GroupedFile {
 public:
  explicit ParquetFile(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
    parquet::ReaderProperties stored;
    stored.enable_buffered_stream();  // or a whole column chunk is read at once
    stored.set_buffer_size(64 << 10);
    stored.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties decoded(false);
    decoded.set_pre_buffer(false);
    decoded.set_arrow_extensions_enabled(true);
    // In nanoseconds, years outside 1677 to 2262 would wrap around unseen.
    decoded.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    require(builder.Open(file, stored));
    reader_ = require(builder.properties(decoded)->Build());
    metadata_ = reader_->parquet_reader()->metadata();
    require(reader_->GetSchema(&schema_));
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  void select(const std::vector<int>& columns, std::int64_t block_bytes) override {
    double bytes = 0;
    for (const int column : columns) {
      collect_leaves(reader_->manifest().schema_fields[column], leaves_.emplace_back());
      for (int group = 0; group < metadata_->num_row_groups(); ++group) {
        const auto row_group = metadata_->RowGroup(group);
        for (const int leaf : leaves_.back()) {
          bytes += static_cast<double>(row_group->ColumnChunk(leaf)->total_uncompressed_size());
        }
      }
    }
    total_rows = std::max(static_cast<double>(metadata_->num_rows()), 1.0);
    block_rows = rows_per_block(block_bytes, bytes / total_rows, columns.size());
    reader_->set_batch_size(block_rows);
  }

 private:
  std::optional<Group> next_group() override {
    if (next_group_ == metadata_->num_row_groups()) return std::nullopt;
    Group group{.rows = metadata_->RowGroup(next_group_)->num_rows()};
    for (const std::vector<int>& leaves : leaves_) {
      group.columns.emplace_back([reader = reader_, index = next_group_, leaves] {
        return require(reader->GetRecordBatchReader({index}, leaves));
      });
    }
    ++next_group_;
    return group;
  }

  std::shared_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::vector<int>> leaves_;  // of each selected column
  int next_group_ = 0;
};

}  // namespace

std::unique_ptr<ColumnarFile> open_parquet(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  return std::make_unique<ParquetFile>(file);
}

}  // namespace edgemill
