// What our own front ends need beyond the public API. It is not installed, and so may change.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/cluster.h"
#include "edgemill/load.h"

namespace edgemill {

struct MappingOutline {
  std::string name;
  std::string kind;  // vertices, edges or tables
  std::string label;
  std::string source;
  std::vector<std::string> ends;  // vertex labels
  int line = 0;
};

// In the order in which they run.
std::vector<MappingOutline> outline_mappings(const Job& job);

// Where a load keeps its positions and rejects.
std::filesystem::path state_folder_of(const Job& job, const LoadOptions& options);
std::filesystem::path folder_of(const Graph& graph);

std::vector<std::string> algorithm_names();

// What a cluster runs for a load. Of the options, only threads, memory and stop count.
//
// A task gives one result or, if the tasks have receivers, a batch for each. The job is the driver's, with an
// absolute folder. It throws only where another try may help.
std::vector<std::string> run_cluster_task(const Job& job, std::string_view common, std::string_view task,
                                          const LoadOptions& options);
std::string run_cluster_receiver(std::string_view common, int receiver, const NextBatch& next,
                                 const LoadOptions& options);

}  // namespace edgemill
