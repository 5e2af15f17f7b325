// Standing traversals over several ranks. Rank 0 loads and keeps the answers. Where it must run a program, or
// an algorithm on the whole graph, it shows the others the staged version and they run it together.
#pragma once

#include "edgemill/load.h"
#include "standing/keeper.h"

namespace edgemill::standing {

// Returns the options with which rank 0 must now run the traversal.
RunOptions call_helpers(const Round& round, const TraversalSpec& spec);
void dismiss_helpers(Ranks& ranks);

// On the other ranks, until they are dismissed.
void help(const Job& job, const LoadOptions& options);

}  // namespace edgemill::standing
