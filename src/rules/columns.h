// Between Arrow's arrays and the values of a chunk of rows.
#pragma once

#include <arrow/buffer_builder.h>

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

  // Whether prepare() is needed.
  bool converts(const ValueType& type) const;
  // The value in the form that append() takes. Throws RowError if the column cannot hold it.
  Value prepare(const Value& value, Budget& budget) const;
  void append(std::span<const Value> values);
  std::shared_ptr<arrow::Array> finish();

 private:
  void append_texts(std::span<const Value> values);

  Type type_;
  std::int64_t rows_;
  // Arrow's array builders take a value at a time, which costs as much as most rules.
  arrow::TypedBufferBuilder<bool> valid_;
  arrow::BufferBuilder cells_;  // values, a byte for each boolean, or where each text ends
  arrow::BufferBuilder bytes_;
};

}  // namespace edgemill::rules
