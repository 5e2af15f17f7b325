// A graph server as a target. Its state is a graph with no elements, which keeps the positions and rejects.
#pragma once

#include "core/graph_server.h"

namespace edgemill::remote {

struct RemoteOptions {
  std::filesystem::path state;
  std::string job_file;                 // absolute
  std::set<std::string> vertex_labels;  // those that the job names
  std::stop_token stop;
  std::function<void(const std::string&)> note;
};

std::unique_ptr<Target> open_remote_target(std::unique_ptr<GraphServer> server, std::unique_ptr<Target> state,
                                           RemoteOptions options);

}  // namespace edgemill::remote
