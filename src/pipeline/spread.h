// The driver's side of a load on a cluster: which mappings go to tasks, and what each task reads.
#pragma once

#include "core/failure.h"
#include "pipeline/mapping_run.h"
#include "store/snapshot_copy.h"

namespace edgemill::pipeline {

// What all the tasks of a mapping are told.
struct Reading {
  store::SnapshotCopy stage;
  std::string mapping;
  std::vector<std::string> properties;
  std::string brief;
  std::int64_t block_bytes = 0;  // with the target's factor
};

// An Unread, or the blocks that start within a range of its bytes.
struct Portion {
  std::string split;
  std::string shown;
  std::string name;
  Position from;
  std::int64_t skip = 0;
  std::int64_t bytes = 0;  // of the whole split
  int share = 0;
  int shares = 1;
};

struct TaskResult {
  Counts counts;
  std::int64_t elements = 0;
  std::optional<store::SegmentRef> rejects;
  std::vector<std::string> notes;
  Positions ends;  // a share has only its own `rows`
  std::string receipt;
  std::optional<Failure> failure;  // after those rejects
};

// If not, it notes why the driver reads the mapping itself.
bool can_spread(const MappingPlan& plan, LoadContext& load);

std::vector<TaskResult> read_in_tasks(const MappingPlan& plan, const std::vector<Unread>& inputs,
                                      std::string brief, store::Stage& stage, const LoadContext& load);

void replay_rejects(const TaskResult& result, const store::Stage& stage, const MappingRun::KeepReject& keep);

}  // namespace edgemill::pipeline
