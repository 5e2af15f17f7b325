#pragma once

#include "edgemill/schema.h"

namespace edgemill::draft {

// Whether an argument of init is a graph server's URL or a graph's folder.
bool is_graph(const std::string& source);

}  // namespace edgemill::draft
