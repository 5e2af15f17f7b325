#include "core/nested_arrays.h"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/convert.h"
#include "core/json_text.h"
#include "core/names.h"

namespace edgemill {
namespace {

// Null where every row is valid.
std::shared_ptr<arrow::Buffer> make_bitmap(const std::vector<bool>& is_valid) {
  if (std::ranges::find(is_valid, false) == is_valid.end()) return nullptr;
  auto bitmap = require(arrow::AllocateEmptyBitmap(std::ssize(is_valid)));
  for (std::int64_t row = 0; row < std::ssize(is_valid); ++row) {
    arrow::bit_util::SetBitTo(bitmap->mutable_data(), row, is_valid[row]);
  }
  return bitmap;
}

std::shared_ptr<arrow::Array> assemble(const Type& type, const ListShape& shape, const arrow::Array& items) {
  return arrow::MakeArray(arrow::ArrayData::Make(
      type, std::ssize(shape.is_valid),
      {make_bitmap(shape.is_valid), arrow::Buffer::FromVector(shape.offsets)}, {items.data()}));
}

// Assembles the items whose keys differ within their row. For a map, that is the last of each, and no null.
std::shared_ptr<arrow::Array> assemble_distinct(const Type& type, const ListShape& shape,
                                                const arrow::Array& keys, const arrow::Array& items) {
  const bool is_map = type->id() == arrow::Type::MAP;
  ListShape distinct;
  std::vector<std::int64_t> kept;
  for (std::size_t row = 0; row < shape.is_valid.size(); ++row) {
    const std::int64_t start = shape.offsets[row];
    const std::int64_t count = shape.offsets[row + 1] - start;
    std::unordered_set<std::string> seen;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t item = is_map ? start + count - 1 - i : start + i;
      if (is_map && keys.IsNull(item)) continue;
      std::string key;
      append_json(key, keys, item);
      if (seen.insert(std::move(key)).second) kept.push_back(item);
    }
    if (is_map) std::reverse(kept.begin() + distinct.offsets.back(), kept.end());
    distinct.add_row(shape.is_valid[row], std::ssize(kept));
  }
  if (std::ssize(kept) == items.length()) return assemble(type, shape, items);
  return assemble(type, distinct, *pick_values(items, kept));
}

}  // namespace

void ListShape::add_row(bool valid, std::int64_t end) {
  if (end > std::numeric_limits<std::int32_t>::max()) {
    throw DataError(Problem{.what = "the lists of one block hold more than 2,147,483,647 items"});
  }
  is_valid.push_back(valid);
  offsets.push_back(static_cast<std::int32_t>(end));
}

void ListShape::raise_faults(std::vector<RowFault> item_faults, std::vector<RowFault>& row_faults) const {
  for (RowFault& fault : item_faults) {
    fault.row = std::ranges::upper_bound(offsets, fault.row) - offsets.begin() - 1;
    row_faults.push_back(std::move(fault));
  }
}

std::shared_ptr<arrow::Array> make_list(const Type& type, const ListShape& shape,
                                        const std::shared_ptr<arrow::Array>& items) {
  if (!is_set(*type) || items->type_id() == arrow::Type::NA) return assemble(type, shape, *items);
  return assemble_distinct(type, shape, *items, *items);
}

std::shared_ptr<arrow::Array> make_map(const Type& type, const ListShape& shape,
                                       const std::shared_ptr<arrow::Array>& keys,
                                       const std::shared_ptr<arrow::Array>& items,
                                       std::vector<RowFault>& item_faults) {
  for (std::int64_t item = 0; item < keys->length(); ++item) {
    if (keys->IsNull(item)) item_faults.push_back({.row = item, .what = "a key of the map is null"});
  }
  const arrow::StructArray entries(type->field(0)->type(), keys->length(), {keys, items});
  return assemble_distinct(type, shape, *keys, entries);
}

std::shared_ptr<arrow::Array> make_record(const Type& type, const std::vector<bool>& is_valid,
                                          std::vector<RowFault>& faults, const FieldMaker& make_field) {
  arrow::ArrayVector fields;
  for (int field = 0; field < type->num_fields(); ++field) {
    std::vector<RowFault> field_faults;
    fields.push_back(make_field(field, field_faults));
    for (RowFault& fault : field_faults) {
      if (!is_valid[fault.row]) continue;
      fault.what = fmt::format("field {}: {}", quote(type->field(field)->name()), fault.what);
      faults.push_back(std::move(fault));
    }
  }
  return std::make_shared<arrow::StructArray>(type, std::ssize(is_valid), fields, make_bitmap(is_valid));
}

void add_faults(std::vector<RowFault> of_column, int request, std::vector<RowFault>& faults) {
  keep_first_faults(of_column);
  for (RowFault& fault : of_column) {
    fault.request = request;
    faults.push_back(std::move(fault));
  }
}

std::shared_ptr<arrow::Array> pick_values(const arrow::Array& values,
                                          const std::vector<std::int64_t>& places) {
  const auto builder = require(arrow::MakeBuilderExactIndex(values.type()));
  const arrow::ArraySpan span(*values.data());
  for (const std::int64_t place : places) {
    require(place < 0 ? builder->AppendNull() : builder->AppendArraySlice(span, place, 1));
  }
  return require(builder->Finish());
}

}  // namespace edgemill
