#include "pipeline/load.h"

#include <chrono>

#include <fmt/format.h>

#include "core/names.h"
#include "core/threads.h"
#include "pipeline/connectors.h"
#include "pipeline/mapping_run.h"
#include "pipeline/new_input.h"

namespace edgemill::pipeline {
namespace {

void refuse_edited_mappings(const Job& job, const MappingStates& states, Findings& findings) {
  // A mapping that could not be read whole would look edited.
  if (!job.mistakes.empty()) return;
  for (const JobMapping& mapping : edited_mappings(job, states)) {
    findings.mistake(mapping.spec->line,
                     fmt::format("mapping {} has been edited since it was loaded", quote(mapping.name)),
                     "load with --reload to build the graph afresh from all of this job's input");
  }
}

LoadReport load_into(Target* target, const Job& job, const LoadOptions& options, Findings& findings) {
  const bool continues = target != nullptr && !options.reload;
  const MappingStates states = continues ? target->mapping_states() : MappingStates();
  refuse_edited_mappings(job, states, findings);
  const Plan plan = make_plan(job, continues ? target->schema() : Schema(), findings);
  findings.throw_mistakes();

  LoadReport report{.version = target->version()};
  std::vector<std::vector<std::shared_ptr<Split>>> splits;
  Progress progress;
  for (const MappingPlan& mapping : plan.mappings) {
    for (const auto& split : splits.emplace_back(new_splits(mapping, states, findings)))
      progress.total_bytes += split->bytes();
    report.changed = report.changed || !splits.back().empty() || !states.contains(mapping.shape.name);
  }
  findings.throw_mistakes();
  if (!report.changed) return report;

  const auto transaction = target->begin(plan.schema, options.reload);
  LoadContext context{job, options, *transaction, findings, progress};
  for (std::size_t i = 0; i < plan.mappings.size(); ++i) {
    report.counts += report.mappings.emplace_back(run_mapping(plan.mappings[i], splits[i], context)).counts;
  }
  report.version = transaction->commit();
  return report;
}

}  // namespace

LoadReport run_load(const Job& job, const LoadOptions& options, FileSystem& files) {
  const auto start = std::chrono::steady_clock::now();
  if (options.memory <= 0 || options.block_bytes <= 0) {
    throw UsageError(Problem{.what = "the memory and block sizes must be above zero"});
  }
  Findings findings(job);
  const auto target = open_target(job, &options, files, findings);
  try {
    LoadReport report =
        with_threads(options.threads, [&] { return load_into(target.get(), job, options, findings); });
    report.notes = findings.notes();
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return report;
  } catch (const UsageError&) {
    throw;
  } catch (Error& error) {
    if (std::string& outcome = error.problems().back().outcome; outcome.empty()) {
      outcome =
          target == nullptr || target->version() == 0
              ? "Nothing was committed."
              : fmt::format("Nothing was committed; the graph is still at version {}.", target->version());
    }
    throw;
  }
}

}  // namespace edgemill::pipeline
