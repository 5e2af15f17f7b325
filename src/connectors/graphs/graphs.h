// Chooses a graph's connector by its URL.
#pragma once

#include "core/graph_server.h"

namespace edgemill {

// A server's, or graph:FOLDER.
bool is_graph_url(const std::string& url);

// Both throw UsageError for any other URL. A relative path starts at `folder`.
std::unique_ptr<GraphServer> open_graph_server(const std::string& url, const Settings& client,
                                               const std::stop_token& stop);
std::unique_ptr<GraphReader> open_graph_reader(const std::string& url, const Settings& client,
                                               const std::filesystem::path& folder,
                                               const std::stop_token& stop);

}  // namespace edgemill
