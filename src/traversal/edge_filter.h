// RunOptions::where: a rule that each edge must pass.
#pragma once

#include "edgemill/run.h"
#include "store/snapshot.h"

namespace edgemill::traversal {

// Throws UsageError with the rule's mistakes.
void check_edge_filter(const Schema& schema, const RunOptions& options);

// The snapshot, as if the edges that fail had been deleted. Throws DataError if the rule cannot be computed
// for one.
std::shared_ptr<const store::Snapshot> filter_edges(const std::shared_ptr<const store::Snapshot>& snapshot,
                                                    const RunOptions& options);

}  // namespace edgemill::traversal
