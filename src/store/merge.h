#pragma once

#include "store/stage.h"

namespace edgemill::store {

enum class Merge {
  small_parts,  // the latest parts of each kind, once they add up to about the size of the one before
  everything,
};

// Replaces runs of parts with single ones that hold the same, less what is deleted. False if there were none.
bool merge_parts(Stage& stage, Merge extent);

// Rewrites every adjacency for that many shards.
void reshard(Stage& stage, int shards);

}  // namespace edgemill::store
