// What must be true of a job's mappings for a load to continue, and what a reload starts from.
#pragma once

#include "core/target.h"
#include "pipeline/findings.h"
#include "pipeline/job_mapping.h"

namespace edgemill::pipeline {

// As MappingState::job.
std::string job_identity(const Job& job, const LoadOptions* options);

// The mappings that have loaded before with another definition. With `for_retry`, an edit to how values are
// spelt, or to what a row may lack, is none.
std::vector<JobMapping> edited_mappings(const Job& job, const MappingStates& states, bool for_retry = false);

// Removes from the schema what the reset removes from the graph. A reload that is not safe is a mistake.
Reset plan_reload(const Job& job, const std::string& identity, const MappingStates& states, Schema& schema,
                  Findings& findings);

// The mapping under which a standing traversal's edits are written.
inline std::string edits_mapping(const std::string& traversal) { return "traversal:" + traversal; }

}  // namespace edgemill::pipeline
