// Avro's container files. They hold rows, so the fields that are not selected are passed over.
#include <algorithm>
#include <utility>

#include <arrow/api.h>
#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "formats/avro_columns.h"
#include "formats/avro_container.h"
#include "formats/avro_resolution.h"
#include "formats/columnar_file.h"

namespace edgemill {
namespace {

using avro::ColumnBuilder, avro::CutShort, avro::Field, avro::Header, avro::Input, avro::Node, avro::Resolver,
    avro::Schema;

struct ContainerLayout {
  Header header;
  Schema writer;
  std::optional<Schema> reader;
  std::vector<Field> fields;  // the columns
  std::vector<int> selected;
};

struct Stored {
  std::int64_t offset = 0;
  std::int64_t records = 0;
  std::shared_ptr<arrow::Buffer> bytes;
};

class BlockDecoder {
 public:
  explicit BlockDecoder(const ContainerLayout& layout) : layout_(layout), builders_(layout.fields.size()) {
    for (const int column : layout.selected) builders_[column].emplace(*layout.fields[column].type);
  }

  void add(const Stored& block) {
    std::int64_t record = 0;
    try {
      const std::string bytes = avro::unpack_block(layout_.header.codec, std::string_view(*block.bytes));
      Input input(bytes);
      input.room = room_;
      while (record++ < block.records) add_record(input);
      record = 0;
      room_ = input.room;
      if (!input.is_at_end()) input.fail(fmt::format("more follows its {} records", block.records));
    } catch (const DataError& error) {
      throw DataError(Problem{.what = fmt::format("in {}the block at byte {}: {}",
                                                  record > 0 ? fmt::format("record {} of ", record) : "",
                                                  block.offset, error.problems()[0].what),
                              .fix = error.problems()[0].fix});
    }
  }

  arrow::ArrayVector finish() {
    arrow::ArrayVector arrays;
    for (const int column : layout_.selected) arrays.push_back(builders_[column]->finish());
    return arrays;
  }

 private:
  void add_record(Input& input) {
    if (!layout_.reader) return add_fields(input);
    rewritten_.clear();
    resolver_.rewrite(layout_.writer.root(), layout_.reader->root(), input, rewritten_);
    Input resolved(rewritten_);
    resolved.room = input.room;
    add_fields(resolved);
    input.room = resolved.room;
  }

  void add_fields(Input& input) {
    for (std::size_t i = 0; i < builders_.size(); ++i)
      builders_[i] ? builders_[i]->append(input) : input.skip(*layout_.fields[i].type);
  }

  const ContainerLayout& layout_;
  std::vector<std::optional<ColumnBuilder>> builders_;
  Resolver resolver_;
  std::string rewritten_;
  std::size_t room_ = Input::most_decoded_bytes;
};

class AvroFile final : public ColumnarFile {
 public:
  AvroFile(std::shared_ptr<arrow::io::RandomAccessFile> file, const std::optional<Schema>& reader)
      : file_(std::move(file)), size_(require(file_->GetSize())) {
    Header header = find_header();
    const Schema writer(header.schema, "the header's schema");
    const Node& root = (reader ? *reader : writer).root();
    layout_ = std::make_shared<ContainerLayout>(std::move(header), writer, reader, root.fields);
    if (root.fields.empty()) layout_->fields.push_back({.name = "value", .type = &root});
  }

  std::shared_ptr<arrow::Schema> schema() const override {
    arrow::FieldVector fields;
    for (const Field& field : layout_->fields)
      fields.push_back(arrow::field(field.name, ColumnBuilder(*field.type).type()));
    return arrow::schema(fields);
  }

  void select(const std::vector<int>& columns, std::int64_t block_bytes) override {
    layout_->selected = columns;
    std::size_t width = 0;
    for (const Field& field : layout_->fields) width += ColumnBuilder(*field.type).width();
    slice_rows_ = std::max<std::int64_t>(block_bytes / static_cast<std::int64_t>(width + 16), 1);
    // Compressed bytes stand for several times as many.
    slice_bytes_ = layout_->header.codec == "null" ? block_bytes : block_bytes / 4;
  }

  std::optional<ColumnarSlice> next() override {
    std::vector<Stored> blocks;
    std::int64_t rows = 0;
    for (const std::int64_t start = at_;
         at_ < size_ && (rows == 0 || (at_ - start < slice_bytes_ && rows < slice_rows_));)
      rows += blocks.emplace_back(next_block()).records;
    if (rows == 0) {
      for (const Stored& block : blocks)
        BlockDecoder(*layout_).add(block);  // They must be as empty as they say.
      return std::nullopt;
    }
    return ColumnarSlice{rows, static_cast<double>(at_) / static_cast<double>(size_),
                         [layout = layout_, blocks = std::move(blocks)] {
                           BlockDecoder decoder(*layout);
                           for (const Stored& block : blocks) decoder.add(block);
                           return decoder.finish();
                         }};
  }

 private:
  std::shared_ptr<arrow::Buffer> read(std::int64_t count) const {
    return require(file_->ReadAt(at_, std::min(count, size_ - at_)));
  }

  Header find_header() {
    constexpr std::int64_t longest = 16 << 20;
    for (std::int64_t count = 16 << 10;; count *= 4) {
      const auto bytes = read(count);
      Input input{std::string_view(*bytes)};
      try {
        Header header = read_header(input);
        at_ = static_cast<std::int64_t>(input.used());
        return header;
      } catch (const CutShort&) {
        if (count >= std::min(size_, longest)) throw;
      }
    }
  }

  Stored next_block() {
    constexpr std::int64_t two_numbers = 20;
    const auto start = read(two_numbers);
    Input head(std::string_view(*start), at_);
    const std::size_t size = read_block_head(head).second;
    const auto whole = read(static_cast<std::int64_t>(head.used() + size + avro::sync_bytes));
    Input input(std::string_view(*whole), at_);
    const avro::StoredBlock block = read_block(input, layout_->header);
    return {std::exchange(at_, at_ + whole->size()), block.records,
            arrow::SliceBuffer(whole, static_cast<std::int64_t>(head.used()), std::ssize(block.bytes))};
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::int64_t size_;
  std::int64_t at_ = 0;
  std::int64_t slice_bytes_ = 0;
  std::int64_t slice_rows_ = 0;
  std::shared_ptr<ContainerLayout> layout_;
};

}  // namespace

std::unique_ptr<ColumnarFile> open_avro(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                        const std::optional<avro::Schema>& reader) {
  return std::make_unique<AvroFile>(file, reader);
}

}  // namespace edgemill
