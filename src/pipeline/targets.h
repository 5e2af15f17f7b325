#pragma once

#include "core/file_system.h"
#include "edgemill/load.h"
#include "pipeline/plan.h"

namespace edgemill::pipeline {

inline bool is_url(const std::string& into) { return into.find("://") != std::string::npos; }

// Where the job's positions and rejects are kept.
std::filesystem::path state_folder(const Job& job, const LoadOptions* options);

// The job's target, to write with these options or, if they are null, only to read. Null after a mistake.
std::unique_ptr<Target> open_target(const Job& job, const LoadOptions* options, FileSystem& files,
                                    Findings& findings);

// For a cluster's task, from MappingWriter::brief. The stage must outlive it.
std::unique_ptr<MappingWriter> open_task_writer(const Job& job, const MappingShape& mapping,
                                                const Schema& schema, store::Stage& stage,
                                                const std::string& brief);

}  // namespace edgemill::pipeline
