// A deleted element keeps its number and its stored bytes until a merge; a small part says that it is gone.
#pragma once

#include <vector>

#include "core/target.h"
#include "store/stage.h"

namespace edgemill::store {

struct EdgeRef {
  EdgeNumber edge;
  VertexNumber from;
  VertexNumber to;

  auto operator<=>(const EdgeRef&) const = default;
};

// Both take elements that exist, in any order and any number of times, and return how many elements went.
std::int64_t delete_edges(Stage& stage, const std::string& label, std::vector<EdgeRef> edges);
// Their edges go too.
std::int64_t delete_vertices(Stage& stage, const std::string& label, std::vector<std::uint64_t> vertices);

// Removes the elements, properties and results that a reload starts without.
void remove_loaded(Stage& stage, const Reset& reset);

}  // namespace edgemill::store
