// Neo4j as a target and a source; docs/servers.md has the rules.
#pragma once

#include "core/graph_server.h"

namespace edgemill::neo4j {

bool is_url(const std::string& url);
std::unique_ptr<GraphServer> open_server(const std::string& url, const Settings& client,
                                         const std::stop_token& stop);
std::unique_ptr<GraphReader> open_reader(const std::string& url, const Settings& client,
                                         const std::stop_token& stop);
// For a table that has `cypher`.
std::unique_ptr<MappingWriter> open_statement_writer(const MappingShape& mapping,
                                                     const std::stop_token& stop);

}  // namespace edgemill::neo4j
