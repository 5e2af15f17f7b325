#pragma once

#include <vector>

#include "core/convert.h"
#include "formats/json_tree.h"

namespace edgemill {

// A column for every key of these objects, in the order first met, with a type that holds all its values.
std::vector<SourceColumn> infer_json_columns(const JsonTree& tree, const std::vector<JsonIndex>& objects,
                                             const Converter& converter);

}  // namespace edgemill
