#pragma once

#include <stop_token>

#include "core/target.h"
#include "store/folder.h"

namespace edgemill::store {

struct WriteOptions {
  std::int64_t memory = 0;
  std::stop_token stop;
  std::optional<int> shards;  // unset: as many as the graph has
  Cluster* cluster = nullptr;
};

// The graph in a folder, which the first transaction creates. With `write`, this takes the graph's one
// writer's lock, or throws IoError; without, it cannot begin a transaction.
std::unique_ptr<Target> open_store_target(const Folder& folder, const std::optional<WriteOptions>& write);

// As edgemill::compact.
CompactReport compact(const Folder& folder, const CompactOptions& options);

}  // namespace edgemill::store
