#include "pipeline/targets.h"

#include <re2/re2.h>

#include "connectors/graphs/graphs.h"
#include "core/url.h"
#include "pipeline/table_outputs.h"
#include "remote/remote_target.h"
#include "remote/remote_writer.h"
#include "store/mapping_writers.h"
#include "store/store_target.h"

namespace edgemill::pipeline {

namespace {

std::unique_ptr<Target> add_server(std::unique_ptr<Target> state, const Job& job, const LoadOptions* options,
                                   Findings& findings) {
  for (const TraversalSpec& traversal : job.traversals)
    findings.mistake(traversal.line, "a server keeps no standing traversal",
                     "remove it, or load into a folder");
  remote::RemoteOptions remote{.state = state_folder(job, options),
                               .job_file = std::filesystem::weakly_canonical(std::filesystem::absolute(
                                   job.file.empty() ? job.folder / "job" : std::filesystem::path(job.file))),
                               .stop = options != nullptr ? options->stop : std::stop_token(),
                               .note = [&findings](const std::string& text) { findings.note(text); }};
  for (const JobMapping& mapping : list_mappings(job)) {
    for (const VertexRef* end : mapping.ends) remote.vertex_labels.insert(end->label);
  }
  remote.vertex_labels.erase("");
  auto server = open_graph_server(job.into, job.client, remote.stop);
  return remote::open_remote_target(std::move(server), std::move(state), std::move(remote));
}

}  // namespace

std::filesystem::path state_folder(const Job& job, const LoadOptions* options) {
  if (!job.into.empty() && !is_url(job.into)) return (job.folder / job.into).lexically_normal();
  if (options != nullptr && !options->state.empty()) return options->state;
  // Each server has its own, so that a job can load several.
  std::string server;
  if (const auto url =
          job.into.empty() ? std::nullopt : parse_server_url(job.into.substr(job.into.find("//")))) {
    static const RE2 usual(R"((:7687|:8080)? (DEFAULT/)?((neo4j|hugegraph)/*$)?)");
    server = url->authority + ' ' + url->path;
    RE2::Replace(&server, usual, " ");
    RE2::GlobalReplace(&server, R"(\W+)", "-");
    server = '.' + server.substr(0, server.find_last_not_of('-') + 1);
  }
  return (job.folder /
          (job.file.empty() ? "job" : std::filesystem::path(job.file).stem()).concat(server + ".state"))
      .lexically_normal();
}

std::unique_ptr<MappingWriter> open_task_writer(const Job& job, const MappingShape& mapping,
                                                const Schema& schema, store::Stage& stage,
                                                const std::string& brief) {
  if (is_url(job.into))
    return remote::make_task_writer(open_graph_server(job.into, job.client, stage.stop), mapping, schema,
                                    brief, stage.stop);
  return mapping.is_edges() ? store::make_edge_writer(stage, mapping)
                            : store::make_vertex_writer(stage, mapping);
}

std::unique_ptr<Target> open_target(const Job& job, const LoadOptions* options, FileSystem& files,
                                    Findings& findings) {
  if (job.into.empty() && (job.tables.empty() || !job.vertices.empty() || !job.edges.empty())) {
    if (options != nullptr)
      findings.mistake(0, "the job has no target", "add `into: NAME.graph`, or give --into");
    return nullptr;
  }
  std::optional<store::WriteOptions> write;
  if (options != nullptr) write = {options->memory, options->stop, job.shards, options->cluster};
  try {
    const std::filesystem::path folder = state_folder(job, options);
    auto graph = store::open_store_target({&files, folder}, write);
    if (is_url(job.into)) graph = add_server(std::move(graph), job, options, findings);
    return job.tables.empty() || options == nullptr
               ? std::move(graph)
               : add_table_outputs(std::move(graph), job, *options, folder, findings);
  } catch (const UsageError& error) {
    findings.add(error.problems().front());
    return nullptr;
  }
}

}  // namespace edgemill::pipeline
