#pragma once

#include "core/file_system.h"
#include "edgemill/load.h"
#include "pipeline/plan.h"

namespace edgemill::pipeline {

std::unique_ptr<Source> open_source(const SourceSpec& spec, const Job& job, const SourceOptions& options);

// The job's target, to write with these options or, if they are null, only to read. Null after a mistake.
std::unique_ptr<Target> open_target(const Job& job, const LoadOptions* options, FileSystem& files,
                                    Findings& findings);

}  // namespace edgemill::pipeline
