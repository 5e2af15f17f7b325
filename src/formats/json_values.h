// From JSON to typed columns.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/convert.h"
#include "formats/json_tree.h"

namespace edgemill {

// As Converter::convert, for every type of core/types.h and every form that ColumnRequest allows: the array
// has a slot for each cell, and a cell that cannot be read adds one fault to the end of `faults`.
//
// For a list, set, map or record a cell is JSON, and the strings in it follow the converter's spelling. Where
// that has a list_separator, a list or set that is not a JSON array is split at it. A blank cell or a null
// marker is null. A set keeps the first of equal members, and a map the last of equal keys.
std::shared_ptr<arrow::Array> convert_json(TextCells cells, const Type& type, const Converter& converter,
                                           int request, std::vector<RowFault>& faults);

// The same for values that are already parsed.
std::shared_ptr<arrow::Array> convert_values(JsonTree& tree, std::vector<JsonIndex> values, const Type& type,
                                             const Converter& converter, int request,
                                             std::vector<RowFault>& faults);

// For each name, that member of every object, or JsonTree::absent. Keys match as in find_name, except that a
// key spelt exactly as one name never stands for another. The last of a repeated key counts.
std::vector<std::vector<JsonIndex>> find_members(const JsonTree& tree, std::span<const JsonIndex> objects,
                                                 const std::vector<std::string>& names,
                                                 std::vector<std::string>* other_keys = nullptr);

}  // namespace edgemill
