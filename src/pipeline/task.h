// What a cluster runs for a load. api/front_end.h has the contracts.
#pragma once

#include "core/cluster.h"
#include "edgemill/load.h"

namespace edgemill::pipeline {

std::vector<std::string> run_task(const Job& job, std::string_view common, std::string_view task,
                                  const LoadOptions& options);

std::string run_receiver(std::string_view common, int receiver, const NextBatch& next,
                         const LoadOptions& options);

}  // namespace edgemill::pipeline
