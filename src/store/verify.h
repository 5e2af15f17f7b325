#pragma once

#include "edgemill/graph.h"
#include "store/snapshot.h"

namespace edgemill::store {

// As Graph::verify.
VerifyReport verify(const Snapshot& snapshot);

}  // namespace edgemill::store
