#include "pipeline/load.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/threads.h"
#include "pipeline/loader.h"
#include "pipeline/targets.h"

namespace edgemill::pipeline {
namespace {

std::string outcome_of(const Target* target, std::int64_t first_version) {
  const std::int64_t version = target != nullptr ? target->version() : 0;
  if (version > 0 && target->is_remote())
    return "What the server took stays there; the same command goes on, and doubles nothing.";
  if (version == 0) return "Nothing was committed.";
  if (version == first_version)
    return fmt::format("Nothing was committed; the graph is still at version {}.", version);
  return fmt::format("The graph is whole at version {}; the same command goes on from there.", version);
}

bool may_commit_early(const TableMapping& table) {
  static const RE2 mysql("(?:jdbc:)?(?:mysql|mariadb):.*");
  return !table.before.empty() && RE2::FullMatch(table.into, mysql);
}

}  // namespace

LoadReport run_load(const Job& job, const LoadOptions& options, FileSystem& files) {
  const Clock::time_point start = Clock::now();
  if (options.memory <= 0 || options.block_bytes <= 0) {
    throw UsageError(Problem{.what = "the memory and block sizes must be above zero"});
  }
  Findings findings(job);
  const auto target = open_target(job, &options, files, findings);
  const auto version = [&] { return target != nullptr ? target->version() : 0; };
  const std::int64_t first_version = version();
  try {
    LoadReport report =
        with_threads(options.threads, [&] { return Loader(job, options, target.get(), findings).run(); });
    report.notes = findings.notes();
    report.folder = state_folder(job, &options);
    report.seconds = seconds_since(start);
    return report;
  } catch (UsageError& error) {
    if (version() == first_version) throw;
    // A UsageError promises that nothing was written.
    error.problems().back().outcome = outcome_of(target.get(), first_version);
    throw DataError(error.problems());
  } catch (Error& error) {
    if (std::string& outcome = error.problems().back().outcome; outcome.empty()) {
      outcome = outcome_of(target.get(), first_version);
      if (std::ranges::any_of(job.tables, may_commit_early))
        outcome += " But MySQL keeps what a TRUNCATE or other DDL in `before` did.";
    }
    throw;
  }
}

}  // namespace edgemill::pipeline
