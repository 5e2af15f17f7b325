#pragma once

#include "core/graph_server.h"

namespace edgemill {

// The latest version of the graph in a folder, read as a server's would be.
std::unique_ptr<GraphReader> open_folder_reader(const std::filesystem::path& folder);

}  // namespace edgemill
