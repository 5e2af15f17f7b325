// Showing a snapshot, committed or not, to another process that sees the same storage.
#pragma once

#include <map>

#include "store/snapshot.h"

namespace edgemill::store {

struct SnapshotCopy {
  std::string folder;
  std::string manifest;
  std::vector<std::pair<std::uintptr_t, std::string>> parts;  // each with what tells it from an equal one
};

SnapshotCopy copy_of(const Snapshot& snapshot);

// Snapshots that shared a part share it again.
class CopyReader {
 public:
  std::shared_ptr<const Snapshot> open(const SnapshotCopy& copy);

 private:
  std::map<std::pair<std::uintptr_t, std::string>, std::weak_ptr<const Part>> parts_;
};

}  // namespace edgemill::store
