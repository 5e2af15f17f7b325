// The three kinds of table. Each throws UsageError if there is none of that name.
#pragma once

#include "connectors/redis/catalog.h"
#include "edgemill/graph.h"
#include "edgemill/job.h"
#include "query/relation.h"

namespace edgemill::query {

std::shared_ptr<Relation> redis_relation(const std::shared_ptr<redis::Catalog>& catalog,
                                         const std::string& name);
std::shared_ptr<Relation> vertex_relation(const Graph& graph, const std::string& label);
std::shared_ptr<Relation> edge_relation(const Graph& graph, const std::string& label);
std::shared_ptr<Relation> source_relation(const std::shared_ptr<const Job>& job, const SourceSpec& spec,
                                          const std::stop_token& stop);

}  // namespace edgemill::query
