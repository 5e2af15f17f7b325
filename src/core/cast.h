// From any Arrow type to those of core/types.h, exactly: a value that does not fit is a fault of its row.
#pragma once

#include <memory>
#include <vector>

#include <arrow/type_fwd.h>

#include "core/convert.h"
#include "core/types.h"

namespace edgemill {

Type nearest_type(const arrow::DataType& type);

// Any number of threads may share one.
class Caster {
 public:
  // Reads lists, maps and records from text, as convert_json does.
  using NestedReader = std::shared_ptr<arrow::Array> (*)(TextCells, const Type&, const Converter&, int,
                                                         std::vector<RowFault>&);

  // Strings follow the converter's spelling, and times with no zone its time_zone.
  Caster(const Converter& converter, NestedReader read_nested);

  // As Converter::convert, for every form of type that ColumnRequest allows. Shares what needs no change.
  std::shared_ptr<arrow::Array> cast(const std::shared_ptr<arrow::Array>& values, const Type& type,
                                     int request, std::vector<RowFault>& faults) const;

  // Every value as it is stored, in types that append_json takes. Strings may be invalid UTF-8.
  std::shared_ptr<arrow::Array> show(const std::shared_ptr<arrow::Array>& values) const;

 private:
  class Pass;

  Converter converter_;
  Converter iso_converter_;  // for text that we spelt ourselves
  NestedReader read_nested_;
};

}  // namespace edgemill
