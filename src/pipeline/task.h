// What a cluster runs for a load; see core/cluster.h. Of the options, only threads, memory and stop count.
#pragma once

#include "core/cluster.h"
#include "edgemill/load.h"

namespace edgemill::pipeline {

// One result or, if the tasks have receivers, a batch for each. The job is the driver's, with an absolute
// folder. It throws only where another try may help.
std::vector<std::string> run_task(const Job& job, std::string_view common, std::string_view task,
                                  const LoadOptions& options);

std::string run_receiver(std::string_view common, int receiver, const NextBatch& next,
                         const LoadOptions& options);

}  // namespace edgemill::pipeline
