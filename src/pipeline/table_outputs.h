// The `tables:` of a job. They are written beside a graph, which keeps their positions and rejects.
#pragma once

#include "pipeline/plan.h"

namespace edgemill::pipeline {

// By folded name: the types that its Avro schema gives to columns. Empty if there is none to read.
std::map<std::string, Type> schema_types(const TableMapping& table, const std::filesystem::path& folder);

// Names the mapping's columns, and finds what is wrong with where they go.
void check_table(MappingPlan& plan, const std::filesystem::path& folder, Findings& findings);

// `graph` is in `state`. The job and the options must outlive the result.
std::unique_ptr<Target> add_table_outputs(std::unique_ptr<Target> graph, const Job& job,
                                          const LoadOptions& options, const std::filesystem::path& state,
                                          Findings& findings);

}  // namespace edgemill::pipeline
