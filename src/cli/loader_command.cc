// hugegraph-loader. Its flags are the original's, in which -h is the host, so it has no part in our grammar.
#include <csignal>

#include <fmt/format.h>

#include "api/json_report.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/load_messages.h"
#include "cli/progress_display.h"
#include "edgemill/hugegraph_loader.h"

namespace edgemill::cli {
namespace {

constexpr const char* help = R"(Run the mapping and schema files of HugeGraph-Loader

Usage: edgemill hugegraph-loader -f MAPPING.json [-s SCHEMA.groovy] [OPTIONS]

  -f, --file FILE            The mapping, of version 1 or 2
  -s, --schema FILE          The schema script, which runs first
  -h, --host HOST            Default: localhost
  -p, --port PORT            Default: 8080
  -g, --graph NAME           Default: hugegraph. See also --graphspace and --protocol
  --username NAME            With --password or --token
  --check-vertex true        An edge that lacks an end fails
  --clear-all-data true      Wipe the graph's data and schema first
  --incremental-mode true    Go on from where the last run ended
  --failure-mode true        Load only the mended rows of MAPPING/failure-data
  --max-parse-errors N       Default: 1. Likewise --max-read-errors (1) and --max-insert-errors (500); -1 is no limit
  --dry-run true             Read and convert every row, and change nothing

  --into TARGET              A folder or another server's URL, in place of the host and the graph
  --emit-job                 Print the equivalent edgemill job, and run nothing
  --json                     Print the counts as one JSON object, in place of the summary

docs/hugegraph-loader.md has the original's other flags.

Examples:
  edgemill hugegraph-loader -g hugegraph -f struct.json -s schema.groovy
  edgemill hugegraph-loader -f struct.json -s schema.groovy --into trial.graph)";

std::string spell_time(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  return whole < 60     ? fmt::format("{:.3f}s", seconds)
         : whole < 3600 ? fmt::format("{}m {}s", whole / 60, whole % 60)
                        : fmt::format("{}h {}m {}s", whole / 3600, whole / 60 % 60, whole % 60);
}

// People's scripts read it, so it is laid out as the original's.
std::string summary_of(const LoaderReport& report) {
  std::string text = fmt::format(">> HugeGraphLoader worked in {} MODE\n", report.mode);
  const auto title = [&](const char* name) { text += fmt::format("{:-<50}\n{} metrics\n", "", name); };
  const auto line = [&](const std::string& name, const auto& value) {
    text += fmt::format("    {:<30}: {:<20}\n", name, value);
  };
  if (report.prints_progress && report.mode == "INCREMENTAL")
    text += fmt::format("vertices/edges loaded last time: {}/{}\n", report.vertices.inserted_before,
                        report.edges.inserted_before);
  if (report.prints_progress)
    text += fmt::format("vertices/edges loaded this time : {}/{}\n", report.vertices.inserted,
                        report.edges.inserted);
  const std::vector<std::tuple<std::string, const char*, LoaderElements>> kinds = {
      {"vertex", "vertices", report.vertices}, {"edge", "edges", report.edges}};
  title("count");
  line("input read success", report.read);
  line("input read failure", report.read_failures);
  for (const auto& [kind, plural, counts] : kinds) {
    line(kind + " parse success", counts.parsed);
    line(kind + " parse failure", counts.parse_failures);
    line(kind + " insert success", counts.inserted);
    line(kind + " insert failure", counts.insert_failures);
  }
  title("meter");
  const double loading = report.vertices.seconds + report.edges.seconds;
  line("total time", spell_time(report.load.seconds));
  line("read time", spell_time(report.load.seconds - loading));
  line("load time", spell_time(loading));
  for (const auto& [kind, plural, counts] : kinds) {
    line(kind + " load time", spell_time(counts.seconds));
    line(fmt::format("{} load rate({}/s)", kind, plural),
         counts.seconds > 0 ? static_cast<std::int64_t>(static_cast<double>(counts.inserted) / counts.seconds)
                            : -1);
  }
  return text;
}

}  // namespace

Exit loader_command(std::vector<std::string> arguments) {
  if (arguments.empty()) {
    tell(help);
    return Exit::wrong_usage;
  }
  if (std::erase(arguments, "--help") + std::erase(arguments, "-help") > 0) {
    print(help);
    return Exit::done;
  }
  const bool prints_json = std::erase(arguments, "--json") > 0;
  if (std::erase(arguments, "--emit-job") > 0) {
    print(translate_hugegraph_loader(arguments));
    return Exit::done;
  }
  std::signal(SIGPIPE, SIG_IGN);
  const LoaderReport report = [&] {
    ProgressDisplay display;
    return run_hugegraph_loader(arguments,
                                {.stop = stop_on_interrupt(),
                                 .on_progress = [&](const Progress& progress) { display.update(progress); }});
  }();
  tell_notes(report.load.notes);
  tell_rejects(report.load);
  print(prints_json ? to_json(report.load) : summary_of(report));
  if (!report.failure_data.empty())
    tell(fmt::format("The failed rows are in {}; mend them there, and run again with --failure-mode true.",
                     shown(report.failure_data.string())));
  if (report.stop) throw DataError(*report.stop);
  return report.load.counts.rejected > 0 ? Exit::rejected_rows : Exit::done;
}

}  // namespace edgemill::cli
