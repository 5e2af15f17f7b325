// Assembles lists, sets, maps and records from columns of converted parts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <arrow/type_fwd.h>

#include "core/source.h"
#include "core/types.h"

namespace edgemill {

// Which items belong to which row of a list or map column.
struct ListShape {
  std::vector<std::int32_t> offsets = {0};
  std::vector<bool> is_valid;

  // `end` counts the items of this row and of all before it.
  void add_row(bool valid, std::int64_t end);
  // Turns faults of items into faults of their rows.
  void raise_faults(std::vector<RowFault> item_faults, std::vector<RowFault>& row_faults) const;
};

// A set keeps the first of equal members.
std::shared_ptr<arrow::Array> make_list(const Type& type, const ListShape& shape,
                                        const std::shared_ptr<arrow::Array>& items);

// Keeps the last of equal keys. A null key is left out and adds a fault for its item.
std::shared_ptr<arrow::Array> make_map(const Type& type, const ListShape& shape,
                                       const std::shared_ptr<arrow::Array>& keys,
                                       const std::shared_ptr<arrow::Array>& items,
                                       std::vector<RowFault>& item_faults);

// Calls `make_field` for each field, and passes its faults on with the field's name.
using FieldMaker = std::function<std::shared_ptr<arrow::Array>(int field, std::vector<RowFault>& faults)>;
std::shared_ptr<arrow::Array> make_record(const Type& type, const std::vector<bool>& is_valid,
                                          std::vector<RowFault>& faults, const FieldMaker& make_field);

// Appends the first fault of each row of one column to `faults`.
void add_faults(std::vector<RowFault> of_column, int request, std::vector<RowFault>& faults);

// The values at these places, in this order. A negative place gives a null.
std::shared_ptr<arrow::Array> pick_values(const arrow::Array& values,
                                          const std::vector<std::int64_t>& places);

}  // namespace edgemill
