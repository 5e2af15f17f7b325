#pragma once

#include "core/target.h"
#include "edgemill/graph_edits.h"

namespace edgemill::pipeline {

// Writes a program's edits as that mapping, adding to the stage's schema what they need. An id or a value
// that does not fit throws DataError.
ElementCounts apply_edits(TargetTransaction& transaction, const std::string& mapping,
                          const GraphEdits& edits);

}  // namespace edgemill::pipeline
