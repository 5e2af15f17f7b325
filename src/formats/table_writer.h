// A table as bytes. Each write_ function reads the table to its end and returns the number of rows.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <arrow/type_fwd.h>

#include "formats/file_writer.h"

namespace parquet::arrow {
class FileWriter;
}

namespace edgemill {

// Appends one row, with no line ending.
using RowFormat = std::function<void(std::string& out, const arrow::ArrayVector& columns, std::int64_t row)>;

struct CsvStyle {
  std::string delimiter = ",";
  std::string quote = "\"";  // empty: cells are written as they are
  std::string null_value;
  bool guard_formulas = false;
};

std::string csv_header(const std::vector<std::string>& names, const CsvStyle& style);
RowFormat csv_format(const CsvStyle& style);
RowFormat json_format(const std::vector<std::string>& names);
// Ends the line that starts at `line_start`. For a terminal, control characters are escaped.
void end_line(std::string& text, std::size_t line_start, bool is_terminal);

class ParquetWriter {
 public:
  ParquetWriter(arrow::FieldVector fields, const std::shared_ptr<FileWriter>& file);
  void add(arrow::ArrayVector columns);
  void finish();

 private:
  std::string name_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<parquet::arrow::FileWriter> writer_;
};

// For people. The first rows set the widths; a later, wider cell pushes the rest of its row along.
std::int64_t write_aligned(arrow::RecordBatchReader& table, FileWriter& file);

// RFC 4180 with a header and \n line ends. Null is an empty cell and the empty string is "".
std::int64_t write_csv(arrow::RecordBatchReader& table, FileWriter& file, bool guard_formulas);

std::int64_t write_jsonl(arrow::RecordBatchReader& table, FileWriter& file);

std::int64_t write_avro(arrow::RecordBatchReader& table, FileWriter& file);

// Parquet has no unions, so a union column is written as text.
std::int64_t write_parquet(arrow::RecordBatchReader& table, const std::shared_ptr<FileWriter>& file);

}  // namespace edgemill
