#pragma once

#include <optional>
#include <vector>

#include "core/convert.h"
#include "formats/json_tree.h"

namespace edgemill {

// Every row has a cell for each, however few keys it has.
inline constexpr std::size_t max_json_columns = 10'000;

// A column for every key of these objects, in the order first met, with a type that holds all its values.
// Nothing if there are more than max_json_columns.
std::optional<std::vector<SourceColumn>> infer_json_columns(const JsonTree& tree,
                                                            const std::vector<JsonIndex>& objects,
                                                            const Converter& converter);

}  // namespace edgemill
