#pragma once

#include <stop_token>

#include "store/segment_writer.h"
#include "store/snapshot.h"

namespace edgemill::store {

// The next version while it is being made.
struct Stage {
  Snapshot snapshot;
  StagedFiles files;
  std::int64_t memory;
  std::stop_token stop;
};

}  // namespace edgemill::store
