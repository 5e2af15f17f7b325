#include <string>

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/extension/uuid.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>

#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/threads.h"
#include "core/types.h"
#include "formats/table_writer.h"

namespace edgemill {
namespace {

// Arrow gives Parquet's UUID type only to its uuid extension, which has the layout of our plain 16 bytes.
Type parquet_type(const Type& type) {
  const auto retyped = [](const auto& field) { return field->WithType(parquet_type(field->type())); };
  switch (type->id()) {
    case arrow::Type::DENSE_UNION: return arrow::utf8();
    case arrow::Type::FIXED_SIZE_BINARY: return arrow::extension::uuid();
    case arrow::Type::LIST: return arrow::list(retyped(type->field(0)));
    case arrow::Type::MAP: {
      const auto& map = static_cast<const arrow::MapType&>(*type);
      return arrow::map(map.key_type(), retyped(map.item_field()));
    }
    case arrow::Type::STRUCT: {
      arrow::FieldVector fields;
      for (const auto& field : type->fields()) fields.push_back(retyped(field));
      return arrow::struct_(fields);
    }
    default: return type;
  }
}

std::shared_ptr<arrow::Array> as_text(const arrow::Array& array) {
  arrow::StringBuilder builder;
  std::string text;
  for (std::int64_t row = 0; row < array.length(); ++row) {
    text.clear();
    append_text(text, array, row);
    require(array.IsNull(row) ? builder.AppendNull() : builder.Append(text));
  }
  return require(builder.Finish());
}

std::shared_ptr<arrow::Array> as_type(const std::shared_ptr<arrow::Array>& array, const Type& type) {
  if (array->type()->Equals(type)) return array;
  return array->type_id() == arrow::Type::DENSE_UNION ? as_text(*array) : require(array->View(type));
}

}  // namespace

ParquetWriter::ParquetWriter(arrow::FieldVector fields, const std::shared_ptr<FileWriter>& file)
    : name_(file->name()) {
  for (auto& field : fields) field = field->WithType(parquet_type(field->type()));
  schema_ = arrow::schema(fields);
  const auto properties =
      parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build();
  const auto arrow_properties =
      parquet::ArrowWriterProperties::Builder().set_use_threads(thread_count() > 1)->build();
  writer_ = require(parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), file, properties,
                                                     arrow_properties),
                    name_);
}

void ParquetWriter::add(arrow::ArrayVector columns) {
  for (int i = 0; i < schema_->num_fields(); ++i) columns[i] = as_type(columns[i], schema_->field(i)->type());
  require(writer_->WriteRecordBatch(*arrow::RecordBatch::Make(schema_, columns[0]->length(), columns)),
          name_);
}

void ParquetWriter::finish() { require(writer_->Close(), name_); }

std::int64_t write_parquet(arrow::RecordBatchReader& table, const std::shared_ptr<FileWriter>& file) {
  ParquetWriter writer(table.schema()->fields(), file);
  std::int64_t rows = 0;
  while (const auto batch = require(table.Next())) {
    writer.add(batch->columns());
    rows += batch->num_rows();
  }
  writer.finish();
  return rows;
}

}  // namespace edgemill
