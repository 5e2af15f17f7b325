#include "pipeline/connectors.h"

#include "connectors/files/file_source.h"
#include "connectors/kafka/kafka_source.h"
#include "store/store_target.h"

namespace edgemill::pipeline {

std::unique_ptr<Source> open_source(const SourceSpec& spec, const Job& job, const SourceOptions& options) {
  if (spec.url.starts_with("kafka:")) return open_kafka_source(spec, options);
  if (!spec.url.empty()) {
    // Only the scheme is shown, since the rest may hold a password.
    throw UsageError(Problem{.what = spec.url.substr(0, spec.url.find(':')) +
                                     ": sources are not supported in this release"});
  }
  if (!spec.client.empty()) {
    throw UsageError(
        Problem{.what = "client applies only to a source that has a url", .fix = "remove client"});
  }
  return open_file_source(spec, job.folder, options);
}

std::unique_ptr<Target> open_target(const Job& job, const LoadOptions* options, FileSystem& files,
                                    Findings& findings) {
  if (job.into.empty()) {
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
    return store::open_store_target({&files, job.folder / job.into}, write);
  } catch (const UsageError& error) {
    findings.add(error.problems().front());
    return nullptr;
  }
}

}  // namespace edgemill::pipeline
