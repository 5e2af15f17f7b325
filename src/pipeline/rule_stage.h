// A mapping's rules, between its source and the rest of it, which sees their outcome as if it were a source.
#pragma once

#include "core/cast.h"
#include "pipeline/findings.h"
#include "pipeline/job_mapping.h"
#include "rules/program.h"

namespace edgemill::pipeline {

// The columns that the rules seem to read, before there is a record to check them against.
std::vector<std::string> columns_named_in(const std::vector<Rule>& rules);

class RuleStage {
 public:
  // Adds the rules' mistakes to the findings.
  RuleStage(const JobMapping& mapping, const SourceDescription& source, Findings& findings);

  const SourceDescription& description() const { return description_; }
  // Takes the mapping's requests, which are for description(), and gives those to make of the source.
  std::vector<ColumnRequest> bind(std::vector<ColumnRequest> wanted);
  // The rows with a column for each request that bind() took. Any thread may call this.
  std::shared_ptr<Rows> apply(const std::shared_ptr<Rows>& rows, std::vector<std::int64_t>& skipped) const;

 private:
  class RuledRows;

  // Where a wanted column comes from: one of these is -1.
  struct Route {
    ColumnRequest wanted;
    int output = -1;
    int request = -1;
  };

  rules::Program program_;
  SourceDescription description_;
  std::vector<Route> routes_;
  Caster caster_;
  Caster iso_caster_;
};

}  // namespace edgemill::pipeline
