// The commands that read a graph.
#include <thread>

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/json_report.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/load_messages.h"
#include "cli/requests.h"
#include "core/arrow_status.h"
#include "core/stopwatch.h"
#include "edgemill/detail/team.h"

namespace edgemill::cli {
namespace {

Graph open_graph(const GraphArguments& graph) { return Graph(graph.folder, graph.version); }

std::string describe(const std::vector<PropertyInfo>& properties) {
  std::string text;
  for (const PropertyInfo& property : properties)
    text += "\n  " + shown(property.name + ": " + property.type);
  return text;
}

std::string describe(const GraphInfo& info) {
  std::string text =
      fmt::format("version {}, committed {}, {}, {}\n", info.version, shown(info.committed_at),
                  byte_size(static_cast<double>(info.bytes)), counted(info.rejected, "rejected row"));
  if (info.shards > 1) text.insert(text.size() - 1, ", " + counted(info.shards, "shard"));
  for (const VertexLabelInfo& label : info.vertices) {
    text += fmt::format("\nvertices {}: {}\n  _id: {}{}\n", shown(label.name), grouped(label.count),
                        fmt::join(label.id_type, ", "), describe(label.properties));
  }
  for (const EdgeLabelInfo& label : info.edges) {
    text += fmt::format("\nedges {}: {}", shown(label.name), grouped(label.count));
    for (const auto& [from, to] : label.ends) text += fmt::format("\n  {} -> {}", shown(from), shown(to));
    text += describe(label.properties) + '\n';
  }
  if (!info.traversals.empty())
    text += "\ntraversals: " + shown(fmt::to_string(fmt::join(info.traversals, ", ")));
  return text;
}

// Prints each version's changes, from the one given or else the next, until it is interrupted.
Exit follow_changes(const GraphArguments& graph, const ResultArguments& arguments, OutputOptions output) {
  constexpr std::chrono::milliseconds pause(100);
  if (!arguments.changes || arguments.top || !output.file.empty() ||
      (!output.format.empty() && output.format != "jsonl")) {
    throw UsageError(Problem{.what = "--follow prints changes as JSON Lines on standard output",
                             .fix = "give it with --changes, and without --top, --format or -o"});
  }
  output.format = "jsonl";
  const Graph first(graph.folder);
  first.changes(arguments.name);  // refuses a wrong name now
  try {
    for (std::int64_t next = graph.version.value_or(first.info().version + 1); !output.stop.stop_requested();
         std::this_thread::sleep_for(pause)) {
      for (const std::int64_t latest = Graph(graph.folder).info().version; next <= latest; ++next) {
        write_table(Graph(graph.folder, next).changes(arguments.name), output);
      }
    }
  } catch (const Cancelled&) {
    return Exit::done;
  }
  return Exit::done;
}

Exit export_whole(const GraphArguments& graph, const ExportArguments& arguments,
                  const OutputOptions& output) {
  if (arguments.vertices || arguments.edges)
    throw UsageError(
        Problem{.what = "that format holds the whole graph", .fix = "leave out --vertices and --edges"});
  if (output.format != "neo4j-admin") {
    write_graphml(open_graph(graph), output);
    return Exit::done;
  }
  if (is_standard_output(output.file))
    throw UsageError(Problem{.what = "neo4j-admin takes a folder of files", .fix = "add -o FOLDER"});
  const std::string command = write_neo4j_import(open_graph(graph), output.file, output.stop);
  tell(fmt::format("Wrote {}. With Neo4j stopped, and its database new:\n  cd {} && {}",
                   shown(output.file.string()), shell_word(output.file.string()), command));
  return Exit::done;
}

void run_and_write(const GraphArguments& graph, RunArguments arguments, const OutputOptions& output) {
  Ranks* const ranks = arguments.options.ranks;
  const detail::Team team(ranks, {});
  arguments.options.parameters = read_assignments(arguments.parameters, "--param");
  if (arguments.requests)
    arguments.options.requests =
        team.is_first() ? read_requests(*arguments.requests) : [] { return std::nullopt; };
  const Clock::time_point opening = Clock::now();
  const Graph opened =
      ranks != nullptr ? open_together(*ranks, graph.folder, graph.version) : open_graph(graph);
  const double catalog_seconds = seconds_since(opening);
  if (ranks != nullptr) warn_of_idle_ranks(*ranks, opened.info().shards);
  const RunResult result = run(arguments.algorithm, opened, arguments.options);
  // On the other ranks, that does their part and gives no row.
  team.is_first() ? write_rows(result.rows, output) : void(require(result.rows->Next()));
  if (!arguments.timing) return;
  const std::int64_t bytes = ranks != nullptr ? team.sum(ranks->bytes_sent()) : 0;
  if (!team.is_first()) return;
  const double open_seconds = catalog_seconds + result.timing->open_seconds;
  const double compute_seconds = result.timing->compute_seconds;
  tell(fmt::format("open_seconds={:.6f}\ncompute_seconds={:.6f}\noutput_seconds={:.6f}", open_seconds,
                   compute_seconds, seconds_since(opening) - open_seconds - compute_seconds));
  if (ranks != nullptr) tell(fmt::format("bytes_exchanged={}", bytes));
}

}  // namespace

void write_rows(const Table& table, const OutputOptions& output) {
  const std::int64_t rows = write_table(table, output);
  if (is_standard_output(output.file)) return;
  tell(fmt::format("Wrote {} to {}.", counted(rows, "row"), shown(output.file.string())));
}

Exit scan_command(const std::string& target, std::int64_t sample, const OutputOptions& output) {
  const GraphSchema schema = scan(target, sample);
  const bool is_xml = output.format.empty() ? output.file.extension() == ".xml" : output.format == "xml";
  print_or_write(is_xml ? to_xml(schema) : to_yaml(schema), output.file);
  tell_notes(schema.notes);
  tell(
      fmt::format("Found {} and {}. {}", counted(std::ssize(schema.vertices), "vertex label"),
                  counted(std::ssize(schema.edges), "edge label"),
                  schema.is_sampled
                      ? fmt::format("Properties were sampled from {} of each label; --sample 0 looks at all.",
                                    counted(sample, "element"))
                      : "The schema is complete, not sampled."));
  if (!is_standard_output(output.file))
    tell("Edit it, then:\n  edgemill init --schema " + shell_word(output.file.string()));
  return Exit::done;
}

Exit info_command(const GraphArguments& graph, bool json) {
  const GraphInfo info = open_graph(graph).info();
  print(json ? to_json(info) : describe(info));
  return Exit::done;
}

Exit verify_command(const GraphArguments& graph) {
  const VerifyReport report = open_graph(graph).verify();
  tell(fmt::format("{} is intact: {}, {}.", shown(graph.folder), counted(report.segments, "segment"),
                   byte_size(static_cast<double>(report.bytes))));
  return Exit::done;
}

Exit export_command(const GraphArguments& graph, const ExportArguments& arguments, OutputOptions output) {
  output.stop = stop_on_interrupt();
  if (output.format == "graphml" || output.format == "neo4j-admin" ||
      (output.format.empty() && output.file.extension() == ".graphml"))
    return export_whole(graph, arguments, output);
  if (arguments.vertices.has_value() == arguments.edges.has_value()) {
    throw UsageError(Problem{
        .what = "export writes one label at a time",
        .fix =
            fmt::format("give either --vertices LABEL or --edges LABEL; `edgemill info {}` lists the labels",
                        shell_word(graph.folder))});
  }
  const Graph opened = open_graph(graph);
  write_rows(arguments.vertices ? opened.vertices(*arguments.vertices) : opened.edges(*arguments.edges),
             output);
  return Exit::done;
}

Exit rejects_command(const GraphArguments& graph, OutputOptions output) {
  output.stop = stop_on_interrupt();
  write_rows(open_graph(graph).rejects(), output);
  return Exit::done;
}

Exit history_command(const GraphArguments& graph, OutputOptions output) {
  output.stop = stop_on_interrupt();
  write_rows(history(graph.folder), output);
  return Exit::done;
}

Exit compact_command(const GraphArguments& graph, const std::optional<std::string>& keep) {
  CompactOptions options{.stop = stop_on_interrupt()};
  if (keep) options.keep = parse_retention(*keep);
  const CompactReport report = compact(graph.folder, options);
  tell(fmt::format("Compacted version {} of {} and expired {}: {} before, {} now.", report.version,
                   shown(graph.folder), counted(report.expired_versions, "version"),
                   byte_size(static_cast<double>(report.bytes_before)),
                   byte_size(static_cast<double>(report.bytes_after))));
  if (!keep && report.bytes_after > report.bytes_before)
    tell("The versions of the last 7 days are kept; --keep 1 keeps only the latest.");
  return Exit::done;
}

Exit result_command(const GraphArguments& graph, const ResultArguments& arguments, OutputOptions output) {
  output.stop = stop_on_interrupt();
  if (arguments.follow) return follow_changes(graph, arguments, output);
  const Graph opened = open_graph(graph);
  const Table rows = arguments.changes ? opened.changes(arguments.name) : opened.result(arguments.name);
  write_rows(arguments.top ? top_rows(rows, *arguments.top) : rows, output);
  return Exit::done;
}

void warn_of_idle_ranks(const Ranks& ranks, int shards) {
  if (ranks.rank() != 0 || ranks.count() <= shards) return;
  tell(fmt::format("note: the graph has {}, too few for {} ranks; put `shards: {}` in its job, and load it",
                   counted(shards, "shard"), ranks.count(), ranks.count()));
}

Exit run_command(const GraphArguments& graph, RunArguments arguments, OutputOptions output) {
  output.stop = arguments.options.stop = stop_on_interrupt();
  output.threads = arguments.options.threads;
  if (!arguments.mpi) {
    run_and_write(graph, std::move(arguments), output);
    return Exit::done;
  }
  // A launcher may give a rank a terminal, wherever its own output goes.
  if (output.format.empty() && is_standard_output(output.file)) output.format = "csv";
  with_mpi([&](Ranks& ranks) {
    arguments.options.ranks = &ranks;
    run_and_write(graph, arguments, output);
  });
  return Exit::done;
}

}  // namespace edgemill::cli
