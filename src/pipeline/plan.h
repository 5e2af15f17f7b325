// A job, checked against its sources and its target and ready to run.
#pragma once

#include <memory>

#include "core/target.h"
#include "pipeline/column_path.h"
#include "pipeline/findings.h"
#include "pipeline/job_mapping.h"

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
  std::vector<std::vector<ColumnUse>> ends;
  std::vector<ColumnUse> key;
  std::vector<ColumnUse> properties;
};

// It points into the job.
struct Plan {
  Schema schema;
  std::vector<MappingPlan> mappings;
};

// `schema` is what the target has. The plan can be run only if no mistake was found.
Plan make_plan(const Job& job, Schema schema, Findings& findings);

}  // namespace edgemill::pipeline
