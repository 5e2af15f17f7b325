// What makes running a job again safe: only input that the target has not seen is read.
#pragma once

#include "pipeline/plan.h"

namespace edgemill::pipeline {

// The mappings that have loaded before with another definition.
std::vector<JobMapping> edited_mappings(const Job& job, const MappingStates& states);

// The splits that are new, or changed and safe to read again. One that is not safe is a mistake.
std::vector<std::shared_ptr<Split>> new_splits(const MappingPlan& mapping, const MappingStates& states,
                                               Findings& findings);

}  // namespace edgemill::pipeline
