// A job, checked against its sources and its target and ready to run.
#pragma once

#include <memory>

#include "core/target.h"
#include "pipeline/column_path.h"
#include "pipeline/findings.h"
#include "pipeline/job_mapping.h"
#include "pipeline/rule_stage.h"

namespace edgemill::pipeline {

struct ColumnUse {
  std::string name;  // as the job has it
  ColumnPath path;
  int request = 0;  // the index in ReadRequest::columns
};

struct MappingPlan {
  JobMapping job;
  MappingShape shape;
  std::shared_ptr<Source> source;
  ReadRequest request;
  std::shared_ptr<const RuleStage> rules;  // if set, uses are of its rows and not of `request`
  std::vector<std::string> described;      // the source's columns
  std::vector<std::vector<ColumnUse>> ends;
  std::vector<ColumnUse> key;
  std::vector<ColumnUse> properties;
  bool is_remote = false;       // as Target::is_remote
  int block_factor = 1;         // as Target::edge_block_factor
  bool is_undescribed = false;  // its source is followed and has no rows yet, so it cannot run
};

// It points into the job.
struct Plan {
  Schema schema;
  std::vector<MappingPlan> mappings;

  // Null if a mistake or a source with no rows may have left something out of it.
  const Schema* whole_schema(const Findings& findings) const {
    return findings.has_mistakes() || std::ranges::any_of(mappings, &MappingPlan::is_undescribed) ? nullptr
                                                                                                  : &schema;
  }
};

// `schema` and `states` are what the target has. The plan can be run only if no mistake was found.
Plan make_plan(const Job& job, Target* target, Schema schema, const MappingStates& states,
               const SourceOptions& reading, Findings& findings);

// For a cluster's task, whose `schema` is the one that the driver planned.
Plan make_task_plan(const Job& job, const Schema& schema, const std::stop_token& stop, Findings& findings);

// Adds what the target, if there is one, cannot honour.
void vet_plan(const Plan& plan, Target* target, bool is_reload, Findings& findings);

}  // namespace edgemill::pipeline
