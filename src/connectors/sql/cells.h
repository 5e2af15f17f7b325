// From a driver's cells to typed columns.
#pragma once

#include "connectors/sql/connection.h"
#include "core/cast.h"

namespace edgemill::sql {

using Cells = std::vector<std::string_view>;

// By column.
std::vector<Cells> split_cells(const RawRows& rows);

// The cell as text, as a statement or a message would have it. A blob stays bytes.
std::string spell_cell(const Column& column, std::string_view cell);

// Any number of threads may share one.
class CellDecoder {
 public:
  // The spelling is for text. Of values that have a type in the database, it tells only the time zone and
  // those that count as null.
  explicit CellDecoder(const Spelling& spelling);

  // As Converter::convert.
  std::shared_ptr<arrow::Array> decode(const Column& column, TextCells cells, const Type& type, int request,
                                       std::vector<RowFault>& faults) const;

 private:
  std::shared_ptr<arrow::Array> decode_text(const Column& column, TextCells cells, const Type& type,
                                            int request, std::vector<RowFault>& faults) const;

  Converter source_;
  Converter local_;
  Converter utc_;
  Caster caster_;
};

}  // namespace edgemill::sql
