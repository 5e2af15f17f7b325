#include "pipeline/targets.h"

#include "pipeline/table_outputs.h"
#include "store/store_target.h"

namespace edgemill::pipeline {

std::filesystem::path state_folder(const Job& job, const LoadOptions* options) {
  if (!job.into.empty()) return (job.folder / job.into).lexically_normal();
  if (options != nullptr && !options->state.empty()) return options->state;
  return (job.folder / (job.file.empty() ? "job" : std::filesystem::path(job.file).stem()).concat(".state"))
      .lexically_normal();
}

std::unique_ptr<Target> open_target(const Job& job, const LoadOptions* options, FileSystem& files,
                                    Findings& findings) {
  if (job.into.empty() && (job.tables.empty() || !job.vertices.empty() || !job.edges.empty())) {
    if (options != nullptr)
      findings.mistake(0, "the job has no target", "add `into: NAME.graph`, or give --into");
    return nullptr;
  }
  if (const auto scheme_end = job.into.find("://"); scheme_end != std::string::npos) {
    // Only the scheme is shown, since the rest may hold a password.
    findings.mistake(0, job.into.substr(0, scheme_end) + ":// targets are not supported in this release",
                     "load into a folder");
    return nullptr;
  }
  std::optional<store::WriteOptions> write;
  if (options != nullptr) write = {options->memory, options->stop};
  try {
    const std::filesystem::path folder =
        job.into.empty() ? state_folder(job, options) : job.folder / job.into;
    auto graph = store::open_store_target({&files, folder}, write);
    return job.tables.empty() || options == nullptr
               ? std::move(graph)
               : add_table_outputs(std::move(graph), job, *options, folder, findings);
  } catch (const UsageError& error) {
    findings.add(error.problems().front());
    return nullptr;
  }
}

}  // namespace edgemill::pipeline
