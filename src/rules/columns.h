// Between Arrow's arrays and the values of a chunk of rows.
#pragma once

#include <arrow/type_fwd.h>

#include "core/source.h"
#include "rules/budget.h"
#include "rules/value_type.h"

namespace edgemill::rules {

// The values point into the array, which is of a type of core/types.h.
void load_values(const arrow::Array& array, std::int64_t first, std::span<Value> values, Budget& budget);

class ColumnBuilder {
 public:
  // As Output::is_spelt where the type is null.
  ColumnBuilder(const Type& type, std::int64_t rows);
  ColumnBuilder(ColumnBuilder&&) noexcept;
  ~ColumnBuilder();

  // Whether prepare() is needed.
  bool converts(const ValueType& type) const;
  // The value in the form that append() takes. Throws RowError if the column cannot hold it.
  Value prepare(const Value& value, Budget& budget) const;
  void append(std::span<const Value> values);
  std::shared_ptr<arrow::Array> finish();

 private:
  Type type_;
  std::unique_ptr<arrow::ArrayBuilder> builder_;
};

}  // namespace edgemill::rules
