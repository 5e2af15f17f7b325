// Which columns one mapping reads, in which types, and what that adds to the graph's schema.
#pragma once

#include <map>

#include "pipeline/plan.h"

namespace edgemill::pipeline {

inline constexpr const char* reload_fix =
    "make them agree; to change what the graph has, load with --reload or, if another job writes that label "
    "too, into a new folder";

// What the mappings of a job share while they are planned.
struct Planning {
  const Job& job;
  Schema& schema;
  const std::map<std::string, IdType>& declared_ids;  // by label
  Findings& findings;
};

// Those that the mapping names outside its rules.
std::vector<std::string> used_columns(const JobMapping& mapping);

void plan_columns(MappingPlan& mapping, const SourceDescription& source, const Planning& planning);

}  // namespace edgemill::pipeline
