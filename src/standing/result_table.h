// Showing a stored answer. Its shape says how:
//
//   integer, real, vertex   a row's key is a vertex, and its payload a double, of that traversal::ValueKind
//   responses               a row's key starts with a vertex
//   steps                   a row's key ends with a vertex
//   rows                    the payload is the whole row
#pragma once

#include "edgemill/graph.h"
#include "store/result_log.h"
#include "traversal/vertex_table.h"

namespace edgemill::standing {

std::string shape_of(traversal::ValueKind kind);
// The vertex in a key of that shape, or no_vertex.
store::VertexNumber vertex_in(const store::ResultKey& key, std::string_view shape);
// As store::LogRow::gone: empty unless the staged snapshot has deleted the vertex.
std::string name_if_gone(const store::Snapshot& snapshot, const store::VertexIds& ids,
                         store::VertexNumber vertex);

// As Graph::result or Graph::changes.
Table result_table(std::shared_ptr<const store::Snapshot> snapshot, const std::string& name,
                   bool changes_only);

}  // namespace edgemill::standing
