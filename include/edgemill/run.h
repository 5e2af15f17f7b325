#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "edgemill/graph.h"

namespace edgemill {

struct RunOptions {
  std::optional<std::string> from;  // "ID" or "LABEL:ID"; a composite id is a JSON array
  std::vector<std::string> edges;   // the edge labels to follow; empty: all
  bool undirected = false;
  int threads = 0;  // 0: every core
  std::stop_token stop;
};

struct RunResult {
  Table rows;                  // `_label`, `_id` and `value`, for every vertex
  double open_seconds = 0;     // mapping and checksumming the stored data that the algorithm reads
  double compute_seconds = 0;  // everything else, up to the first row
};

// Runs a built-in algorithm. An unknown name, label or vertex throws UsageError.
RunResult run(const std::string& algorithm, const Graph& graph, const RunOptions& options = {});

}  // namespace edgemill
