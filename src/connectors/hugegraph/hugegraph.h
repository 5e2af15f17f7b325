// HugeGraph as a target and a source; docs/servers.md has the rules.
#pragma once

#include "core/graph_server.h"

namespace edgemill::hugegraph {

bool is_url(const std::string& url);
std::unique_ptr<GraphServer> open_server(const std::string& url, const Settings& client,
                                         const std::stop_token& stop);
std::unique_ptr<GraphReader> open_reader(const std::string& url, const Settings& client,
                                         const std::stop_token& stop);

}  // namespace edgemill::hugegraph
