// Parquet, ORC, Arrow IPC and Avro; docs/files.md has the rules.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <arrow/io/type_fwd.h>

#include "core/convert.h"
#include "core/source.h"
#include "formats/avro_schema.h"
#include "formats/text_input.h"

namespace edgemill {

enum class ColumnarFormat { parquet, orc, arrow, avro, stream };

struct ColumnarInput {
  ColumnarFormat format;
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::string name;  // for messages
  std::optional<avro::Schema> reader_schema;
  std::shared_ptr<arrow::RecordBatchReader> batches;  // a stream has these in place of a file
};

// Told by BlockReader::next what share of the file, from 0 to 1, has been handed out.
using ShareRead = std::function<void(double)>;

SourceDescription describe_columnar(const ColumnarInput& input);

// Throws DataError if the file lacks a requested column.
std::unique_ptr<BlockReader> read_columnar(const ColumnarInput& input, const Converter& converter,
                                           const ReadRequest& request, ShareRead progress);

}  // namespace edgemill
