#include "api/front_end.h"

#include "algorithms/algorithms.h"
#include "pipeline/job_mapping.h"
#include "pipeline/targets.h"
#include "pipeline/task.h"
#include "store/snapshot.h"

namespace edgemill {

std::vector<MappingOutline> outline_mappings(const Job& job) {
  std::vector<MappingOutline> outlines;
  for (const pipeline::JobMapping& mapping : pipeline::list_mappings(job)) {
    MappingOutline& outline =
        outlines.emplace_back(MappingOutline{.name = mapping.name,
                                             .kind = mapping.table != nullptr  ? "tables"
                                                     : mapping.edge != nullptr ? "edges"
                                                                               : "vertices",
                                             .label = mapping.label,
                                             .source = mapping.spec->source,
                                             .line = mapping.spec->line});
    for (const VertexRef* end : mapping.ends) outline.ends.push_back(end->label);
  }
  return outlines;
}

std::filesystem::path state_folder_of(const Job& job, const LoadOptions& options) {
  return pipeline::state_folder(job, &options);
}

std::filesystem::path folder_of(const Graph& graph) { return graph.snapshot()->folder().path; }

std::vector<std::string> algorithm_names() { return names_of(algorithms::built_in()); }

std::vector<std::string> run_cluster_task(const Job& job, std::string_view common, std::string_view task,
                                          const LoadOptions& options) {
  return pipeline::run_task(job, common, task, options);
}

std::string run_cluster_receiver(std::string_view common, int receiver, const NextBatch& next,
                                 const LoadOptions& options) {
  return pipeline::run_receiver(common, receiver, next, options);
}

}  // namespace edgemill
