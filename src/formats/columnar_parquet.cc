#include <algorithm>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/size_statistics.h>

#include "core/arrow_status.h"
#include "formats/avro_binary.h"
#include "formats/columnar_file.h"

namespace edgemill {
namespace {

void collect_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) collect_leaves(child, leaves);
}

// A dictionary stores a long text once, and newer writers say what all its uses add up to.
std::int64_t decoded_size(const parquet::ColumnChunkMetaData& chunk) {
  const auto sizes = chunk.size_statistics();
  return std::max(chunk.total_uncompressed_size(),
                  sizes ? sizes->unencoded_byte_array_data_bytes.value_or(0) : 0);
}

// Reads the schema at the start of a footer, in Thrift's compact form, whose integers are written as Avro's
// are. The library builds a schema by unchecked recursion, so its depth must be known first.
class FooterSchema {
 public:
  explicit FooterSchema(std::string_view footer) : input_(footer) {}

  // False too for a footer that is not understood, which is left to the library.
  bool is_deeper_than(std::size_t levels) {
    try {
      if (byte() != (1 << 4 | i32)) return false;  // the version
      input_.int64();
      if (byte() != (1 << 4 | list)) return false;
      const unsigned short_count = byte() >> 4;
      std::vector<std::int64_t> children_left;
      for (std::uint64_t count = short_count == 15 ? size() : short_count; count > 0; --count) {
        while (!children_left.empty() && children_left.back() <= 0) children_left.pop_back();
        if (children_left.size() > levels) return true;
        if (!children_left.empty()) --children_left.back();
        children_left.push_back(read_children(0));
      }
    } catch (const DataError&) {
      return false;
    }
    return false;
  }

 private:
  enum Kind : std::uint8_t { i8 = 3, i16, i32, i64, binary = 8, list, record = 12 };

  unsigned byte() { return static_cast<unsigned char>(input_.take(1)[0]); }

  std::uint64_t size() {
    const std::int64_t value = input_.int64();
    return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
  }

  // Passes a record, and gives its fifth field: of a schema's element, the number of children.
  std::int64_t read_children(int depth) {
    std::int64_t children = 0;
    for (std::int64_t field = 0; const unsigned head = byte();) {
      field = head >> 4 == 0 ? input_.int64() & 0xFFFF : field + (head >> 4);
      const unsigned kind = head & 15;
      if (kind >= i16 && kind <= i64) {
        if (const std::int64_t value = input_.int64(); field == 5) children = value;
      } else if (kind == i8 || kind == binary) {
        input_.take(kind == i8 ? 1 : size());
      } else if (kind == record && depth < 8) {
        read_children(depth + 1);
      } else if (kind > i8) {
        input_.fail("an unknown field");
      }
    }
    return children;
  }

  avro::Input input_;
};

void check_schema_depth(arrow::io::RandomAccessFile& file) {
  constexpr std::size_t deepest = 200;
  constexpr std::int64_t most_read = 16 << 20;
  const std::int64_t end = require(file.GetSize()) - 8;
  std::uint32_t length = 0;
  if (end < 0 || require(file.ReadAt(end, sizeof length, &length)) != sizeof length || length > end) return;
  const auto footer = require(file.ReadAt(end - length, std::min<std::int64_t>(length, most_read)));
  if (!FooterSchema(std::string_view(*footer)).is_deeper_than(deepest)) return;
  throw DataError(Problem{.what = fmt::format("its schema nests more than {} deep", deepest),
                          .fix = "write the file with flatter columns"});
}

class ParquetFile final : public GroupedFile {
 public:
  explicit ParquetFile(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
    parquet::ReaderProperties stored(unpacking_pool());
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
    reader_ = require(builder.memory_pool(unpacking_pool())->properties(decoded)->Build());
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
          bytes += static_cast<double>(decoded_size(*row_group->ColumnChunk(leaf)));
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
  check_schema_depth(*file);
  return std::make_unique<ParquetFile>(file);
}

}  // namespace edgemill
