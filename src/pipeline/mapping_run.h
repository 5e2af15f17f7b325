#pragma once

#include "edgemill/load.h"
#include "pipeline/plan.h"

namespace edgemill::pipeline {

// What the mappings of one load share.
struct LoadContext {
  const Job& job;
  const LoadOptions& options;
  TargetTransaction& transaction;
  Findings& findings;
  Progress progress;
};

// Streams the splits through the mapping into the transaction, on all threads.
MappingReport run_mapping(const MappingPlan& plan, const std::vector<std::shared_ptr<Split>>& splits,
                          LoadContext& load);

}  // namespace edgemill::pipeline
