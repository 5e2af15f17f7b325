// The commands that read a graph.
#include <chrono>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/json_report.h"

namespace edgemill::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Graph open_graph(const GraphArguments& graph) { return Graph(graph.folder, graph.version); }

void write_rows(const Table& table, const OutputOptions& output) {
  const std::int64_t rows = write_table(table, output);
  if (output.file.empty() || output.file == "-") return;
  tell(fmt::format("Wrote {} to {}.", counted(rows, "row"), shown(output.file.string())));
}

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
  for (const VertexLabelInfo& label : info.vertices) {
    text += fmt::format("\nvertices {}: {}\n  _id: {}{}\n", shown(label.name), grouped(label.count),
                        fmt::join(label.id_type, ", "), describe(label.properties));
  }
  for (const EdgeLabelInfo& label : info.edges) {
    text += fmt::format("\nedges {}: {}", shown(label.name), grouped(label.count));
    for (const auto& [from, to] : label.ends) text += fmt::format("\n  {} -> {}", shown(from), shown(to));
    text += describe(label.properties) + '\n';
  }
  return text;
}

}  // namespace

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
  if (arguments.vertices.has_value() == arguments.edges.has_value()) {
    throw UsageError(Problem{
        .what = "export writes one label at a time",
        .fix =
            fmt::format("give either --vertices LABEL or --edges LABEL; `edgemill info {}` lists the labels",
                        shell_word(graph.folder))});
  }
  output.stop = stop_on_interrupt();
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

Exit run_command(const GraphArguments& graph, RunArguments arguments, OutputOptions output) {
  output.stop = arguments.options.stop = stop_on_interrupt();
  output.threads = arguments.options.threads;
  const Clock::time_point opening = Clock::now();
  const Graph opened = open_graph(graph);
  const double catalog_seconds = seconds_since(opening);
  const RunResult result = run(arguments.algorithm, opened, arguments.options);
  const Clock::time_point writing = Clock::now();
  write_rows(result.rows, output);
  if (arguments.timing) {
    tell(fmt::format("open_seconds={:.6f}\ncompute_seconds={:.6f}\noutput_seconds={:.6f}",
                     catalog_seconds + result.open_seconds, result.compute_seconds, seconds_since(writing)));
  }
  return Exit::done;
}

}  // namespace edgemill::cli
