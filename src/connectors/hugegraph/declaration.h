// What a job needs added to a HugeGraph's schema, and what that schema cannot take.
#pragma once

#include "connectors/hugegraph/catalog.h"
#include "core/graph_server.h"

namespace edgemill::hugegraph {

struct SchemaChange {
  std::string method;
  std::string route;
  Json body;
};

struct Declaration {
  std::vector<SchemaChange> changes;  // in order
  std::vector<Problem> problems;
};

Declaration declare(Catalog catalog, const Schema& schema, const std::vector<ServerMapping>& mappings);

// Null for a strategy that HugeGraph lacks.
const char* strategy_name(Update strategy);

}  // namespace edgemill::hugegraph
