// Between vertices' numbers and the names and columns that people see.
#pragma once

#include <functional>
#include <limits>
#include <span>

#include "core/ids.h"
#include "edgemill/graph.h"
#include "store/snapshot.h"

namespace edgemill::traversal {

// The vertex that "ID" or "LABEL:ID" names, or no_vertex. Throws UsageError if it names several.
store::VertexNumber look_up_vertex(const store::Snapshot& snapshot, std::string_view name);
// The same, but no vertex is an error too.
store::VertexNumber find_vertex(const store::Snapshot& snapshot, std::string_view name);

// Builds the columns `_label` and `_id`. The snapshot must outlive it.
class VertexColumns {
 public:
  explicit VertexColumns(const store::Snapshot& snapshot);
  ~VertexColumns();

  const store::VertexIds& ids() const { return ids_; }
  arrow::FieldVector fields() const;
  // Null for no_vertex.
  void append(store::VertexNumber vertex);
  void append(store::VertexIds::Id id);
  // Also makes it ready for the next batch.
  arrow::ArrayVector finish();

 private:
  store::VertexIds ids_;
  std::unique_ptr<arrow::StringBuilder> labels_;
  IdColumnBuilder id_column_;
};

// Every built-in algorithm's value for a vertex fits a double exactly. This one stands for null.
inline constexpr double no_value = std::numeric_limits<double>::infinity();

enum class ValueKind {
  integer,
  real,
  vertex,  // a vertex's number, shown as its id or, where there are several labels, as LABEL:ID
};

std::shared_ptr<arrow::Array> value_column(const store::Snapshot& snapshot, ValueKind kind,
                                           std::span<const double> values);

using VertexValues = std::function<double(store::VertexNumber)>;

// `_label`, `_id` and `value` for those vertices, in the order in which they were created.
Table vertex_value_table(std::shared_ptr<const store::Snapshot> snapshot, Bitmap vertices, ValueKind kind,
                         VertexValues values);

}  // namespace edgemill::traversal
