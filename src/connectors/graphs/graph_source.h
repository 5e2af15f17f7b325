// A label of a graph, or a Cypher query, as rows; docs/servers.md has the rules.
#pragma once

#include "core/graph_server.h"

namespace edgemill {

// Shared by the sources of one graph, so that it is scanned once.
class ScannedGraph {
 public:
  explicit ScannedGraph(std::unique_ptr<GraphReader> reader) : reader_(std::move(reader)) {}

  GraphReader& reader() { return *reader_; }
  const GraphSchema& schema() {
    if (!schema_) schema_ = reader_->scan(usual_sample);
    return *schema_;
  }

 private:
  std::unique_ptr<GraphReader> reader_;
  std::optional<GraphSchema> schema_;
};

std::unique_ptr<Source> open_graph_source(const SourceSpec& spec, const std::shared_ptr<ScannedGraph>& graph,
                                          const SourceOptions& options);

}  // namespace edgemill
