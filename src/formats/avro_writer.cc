#include "formats/avro_writer.h"

#include <random>
#include <utility>

#include <arrow/api.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "formats/table_writer.h"

namespace edgemill {
namespace avro {

ContainerWriter::ContainerWriter(arrow::FieldVector columns, const std::optional<Schema>& schema,
                                 const std::string& codec)
    : columns_(std::move(columns)), schema_(schema ? *schema : schema_for(columns_)) {
  const std::string wanted = codec.empty()     ? "deflate"
                             : codec == "zstd" ? "zstandard"
                             : codec == "none" ? "null"
                                               : codec;
  const auto found = find_name(codecs(), wanted);
  if (!found)
    throw UsageError(
        Problem{.what = quote(codec) + " is no codec of Avro", .fix = suggest(codec, codecs(), "codecs")});
  header_ = {schema_.text(), codecs()[*found]};
  for (std::random_device dice; header_.sync.size() < sync_bytes;) header_.sync += static_cast<char>(dice());
  arrow::ArrayVector none;
  for (const auto& column : columns_) none.push_back(require(arrow::MakeArrayOfNull(column->type(), 0)));
  encoder(none);
}

// A schema that is no record is that of the one column.
Encoder ContainerWriter::encoder(const arrow::ArrayVector& columns) const {
  const bool is_bare = schema_.root().kind != Kind::record && columns.size() == 1;
  return make_encoder(schema_.root(),
                      is_bare ? columns[0] : require(arrow::StructArray::Make(columns, columns_)));
}

std::string ContainerWriter::header() const {
  std::string bytes(container_magic);
  put_long(bytes, 2);
  for (const std::string_view text :
       {std::string_view("avro.schema"), {header_.schema}, {"avro.codec"}, {header_.codec}})
    put_bytes(bytes, text);
  return bytes + '\0' + header_.sync;
}

std::string ContainerWriter::blocks(const arrow::ArrayVector& columns,
                                    const std::function<bool(std::int64_t)>& is_wanted,
                                    const std::function<void(std::int64_t, const Misfit&)>& on_misfit) const {
  constexpr std::size_t block_bytes = 256 << 10;
  const Encoder encode = encoder(columns);
  const std::int64_t rows = columns[0]->length();
  std::string out;
  std::string block;
  for (std::int64_t row = 0, count = 0; row < rows; ++row) {
    const std::size_t start = block.size();
    try {
      if (is_wanted(row)) {
        encode(row, block);
        ++count;
      }
    } catch (const Misfit& misfit) {
      block.resize(start);
      on_misfit(row, misfit);
    }
    if (count == 0 || (block.size() < block_bytes && row + 1 < rows)) continue;
    put_long(out, std::exchange(count, 0));
    put_bytes(out, pack_block(header_.codec, block));
    out += header_.sync;
    block.clear();
  }
  return out;
}

}  // namespace avro

std::int64_t write_avro(arrow::RecordBatchReader& table, FileWriter& file) {
  const avro::ContainerWriter writer(table.schema()->fields(), std::nullopt, "");
  require(file.Write(writer.header()), file.name());
  std::int64_t rows = 0;
  for (; const auto batch = require(table.Next()); rows += batch->num_rows()) {
    const auto fail = [](std::int64_t, const avro::Misfit& misfit) { throw DataError(misfit.problems()); };
    require(
        file.Write(writer.blocks(batch->columns(), [](std::int64_t) { return true; }, fail)), file.name());
  }
  return rows;
}

}  // namespace edgemill
