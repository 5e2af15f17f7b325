#pragma once

#include <stop_token>

#include "core/cluster.h"
#include "store/segment_writer.h"
#include "store/snapshot.h"

namespace edgemill::store {

// The next version while it is being made.
struct Stage {
  Snapshot snapshot;
  StagedFiles files;
  std::int64_t memory;
  std::stop_token stop;
  // What it started from. After a reload that is the empty graph, and `snapshot` may hold more.
  std::shared_ptr<const Snapshot> before;
  Cluster* cluster = nullptr;
};

// A part that covers these numbers, which are ascending and not none.
inline PartInfo covering(Stage& stage, PartKind kind, const std::string& label,
                         std::span<const std::uint64_t> numbers) {
  PartInfo part{.kind = kind,
                .label = label,
                .first = numbers.front(),
                .end = numbers.back() + 1,
                .count = numbers.size()};
  if (part.end - part.first != part.count) part.segments["members"] = write_segment(stage.files, numbers);
  return part;
}

}  // namespace edgemill::store
