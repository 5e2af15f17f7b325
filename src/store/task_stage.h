// The stage as a cluster's task sees it: the same snapshot, and files of its own.
#pragma once

#include "edgemill/load.h"
#include "store/snapshot_copy.h"
#include "store/stage.h"

namespace edgemill::store {

// Other machines see a file only once it is synced.
inline SnapshotCopy show_to_others(Stage& stage) {
  stage.files.sync();
  return copy_of(stage.snapshot);
}

inline std::unique_ptr<Stage> open_task_stage(const SnapshotCopy& copy, const LoadOptions& options) {
  const auto snapshot = CopyReader().open(copy);
  // NOLINTNEXTLINE(modernize-make-unique): the files cannot be moved
  return std::unique_ptr<Stage>(new Stage{*snapshot,
                                          StagedFiles(snapshot->folder(), snapshot->manifest().version),
                                          options.memory, options.stop});
}

// Whatever the driver does not adopt is removed with the other orphans.
inline void leave_for_driver(StagedFiles& files) {
  files.sync();
  files.keep();
}

}  // namespace edgemill::store
