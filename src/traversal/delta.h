#pragma once

#include <string_view>
#include <vector>

#include "traversal/links.h"

namespace edgemill::traversal {

struct EdgeChange {
  VertexNumber from;
  VertexNumber to;
  EdgeNumber edge;
  std::string_view label;
};

// The net difference between a snapshot and one that was made from it by adding parts. Both must outlive it.
struct Delta {
  Delta(const store::Snapshot& before, const store::Snapshot& after, const EdgeChoice& choice);

  // At most how many elements differ, without listing them.
  static std::uint64_t size(const store::Snapshot& before, const store::Snapshot& after);

  // Each ascending.
  std::vector<VertexNumber> created_vertices;
  std::vector<VertexNumber> updated_vertices;
  std::vector<VertexNumber> deleted_vertices;
  // Only those of the chosen labels.
  std::vector<EdgeChange> added_edges;
  std::vector<EdgeChange> updated_edges;
  std::vector<EdgeChange> removed_edges;
};

}  // namespace edgemill::traversal
