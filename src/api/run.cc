#include "edgemill/run.h"

#include <chrono>

#include <arrow/api.h>

#include "algorithms/bfs.h"
#include "core/arrow_status.h"
#include "core/names.h"
#include "core/threads.h"
#include "store/tables.h"
#include "traversal/vertex_table.h"

namespace edgemill {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<const store::Part*> edge_parts(const store::Snapshot& snapshot, const RunOptions& options,
                                           store::PartKind direction) {
  for (const std::string& label : options.edges) store::edge_label(snapshot, label);
  std::vector<const store::Part*> parts;
  for (const store::PartKind kind : {store::PartKind::out_edges, store::PartKind::in_edges}) {
    if (kind != direction && !options.undirected) continue;
    std::ranges::copy_if(snapshot.parts(kind), std::back_inserter(parts), [&](const store::Part* part) {
      return options.edges.empty() || std::ranges::count(options.edges, part->info().label) > 0;
    });
  }
  return parts;
}

RunResult run_bfs(const Graph& graph, const RunOptions& options) {
  if (!options.from)
    throw UsageError(Problem{.what = "bfs needs a vertex to start from", .fix = "give --from ID"});
  const auto start = Clock::now();
  const store::Snapshot& snapshot = *graph.snapshot();
  const auto source = traversal::find_vertex(snapshot, *options.from);
  const auto forward = edge_parts(snapshot, options, store::PartKind::out_edges);
  const auto backward = edge_parts(snapshot, options, store::PartKind::in_edges);
  traversal::Topology::open(snapshot, forward, false);
  traversal::Topology::open(snapshot, backward, false);
  const auto opened = Clock::now();
  auto depths =
      algorithms::bfs({snapshot, forward, false}, {snapshot, backward, false}, source, options.stop);
  auto values = [depths = std::move(depths)](std::span<const std::uint64_t> vertices) {
    arrow::Int64Builder hops;
    for (const std::uint64_t vertex : vertices) {
      require(depths[vertex] == algorithms::unreached ? hops.AppendNull() : hops.Append(depths[vertex]));
    }
    return require(hops.Finish());
  };
  return {traversal::vertex_value_table(graph.snapshot(), arrow::int64(), std::move(values)),
          std::chrono::duration<double>(opened - start).count(),
          std::chrono::duration<double>(Clock::now() - opened).count()};
}

}  // namespace

RunResult run(const std::string& algorithm, const Graph& graph, const RunOptions& options) {
  if (algorithm != "bfs") {
    throw UsageError(Problem{.what = "there is no algorithm " + quote(algorithm),
                             .fix = suggest(algorithm, {"bfs"}, "algorithms")});
  }
  return with_threads(options.threads, [&] { return run_bfs(graph, options); });
}

}  // namespace edgemill
