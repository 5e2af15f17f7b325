#include "cli/load_messages.h"

#include <fmt/format.h>

#include "cli/console.h"

namespace edgemill::cli {
namespace {

std::string describe_counts(const Counts& counts) {
  std::string text = fmt::format("{} read, {} loaded", counted(counts.read, "row"), grouped(counts.loaded));
  if (counts.rejected > 0) text += fmt::format(", {} rejected", grouped(counts.rejected));
  if (counts.skipped > 0) text += fmt::format(", {} skipped", grouped(counts.skipped));
  return text;
}

std::string describe_elements(const Counts& counts) {
  return fmt::format("{} created, {} updated{}", grouped(counts.created), grouped(counts.updated),
                     counts.deleted > 0 ? fmt::format(", {} deleted", grouped(counts.deleted)) : "");
}

}  // namespace

void tell_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) tell("note: " + shown(note));
}

void tell_rejects(const LoadReport& report) {
  for (const MappingReport& mapping : report.mappings) {
    for (const Problem& reject : mapping.first_rejects) tell("rejected: " + to_string(reject));
  }
}

void tell_summary(const Job& job, const LoadReport& report, std::int64_t versions) {
  const std::string graph = report.folder;
  const bool is_remote = !report.server.empty();
  if (!report.changed && is_remote)
    return tell(fmt::format("No new input for {}; --reload sends everything again.", shown(report.server)));
  if (!report.changed) {
    tell(fmt::format("{}: {} stays at version {}.", report.counts.read > 0 ? "No difference" : "No new input",
                     shown(graph), report.version));
    return;
  }
  const std::string which =
      versions > 1 ? fmt::format("versions {} to {}", report.version - versions + 1, report.version)
                   : fmt::format("version {}", report.version);
  tell(fmt::format(
      "{} in {}: {}.",
      is_remote ? "Loaded " + shown(report.server) : fmt::format("Committed {} of {}", which, shown(graph)),
      duration(report.seconds), describe_counts(report.counts)));
  for (const MappingReport& mapping : report.mappings) {
    tell(fmt::format("  {}: {}; {}", shown(mapping.name), describe_counts(mapping.counts),
                     describe_elements(mapping.counts)));
  }
  const bool has_graph = !is_remote && (!job.vertices.empty() || !job.edges.empty());
  if (has_graph || report.counts.rejected > 0) tell("Next:");
  if (report.counts.rejected > 0) tell("  edgemill rejects " + shell_word(graph));
  if (has_graph)
    tell(fmt::format("  edgemill info {0}\n  edgemill run bfs {0} --from LABEL:ID", shell_word(graph)));
}

void tell_version(const LoadReport& version) {
  tell_rejects(version);
  tell(fmt::format("version {} in {}: {}; {}", version.version, duration(version.seconds),
                   describe_counts(version.counts), describe_elements(version.counts)));
}

}  // namespace edgemill::cli
