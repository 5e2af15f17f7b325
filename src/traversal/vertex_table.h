#pragma once

#include <functional>
#include <span>

#include "edgemill/graph.h"
#include "store/snapshot.h"

namespace edgemill::traversal {

// The values of some vertices, by their numbers.
using VertexValues = std::function<std::shared_ptr<arrow::Array>(std::span<const std::uint64_t>)>;

// `_label`, `_id` and `value` for every vertex, in the order in which they were created.
Table vertex_value_table(std::shared_ptr<const store::Snapshot> snapshot, const Type& type,
                         VertexValues values);

// The vertex that "ID" or "LABEL:ID" names. Throws UsageError if that is none, or several.
store::VertexNumber find_vertex(const store::Snapshot& snapshot, std::string_view name);

}  // namespace edgemill::traversal
