// The built-in algorithms; docs/algorithms.md defines each.
#pragma once

#include <string>
#include <vector>

#include "algorithms/task.h"

namespace edgemill::algorithms {

VertexAnswer bfs(Task& task);
VertexAnswer sssp(Task& task);
VertexAnswer wcc(Task& task);
VertexAnswer pagerank(Task& task);
VertexAnswer cdlp(Task& task);
VertexAnswer lcc(Task& task);
VertexAnswer triangles(Task& task);
VertexAnswer kcore(Task& task);
VertexAnswer khop(Task& task);
Table path(Task& task);
Table cycles(Task& task);

// What path() gives, but for `_label` and `_id`.
struct PathSteps {
  std::vector<VertexNumber> vertices;
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
};

PathSteps find_path(const Task& task);

inline constexpr std::int64_t usual_khop_hops = 2;

struct Algorithm {
  std::string name;
  std::vector<std::string> needs;  // options, as the command line spells them
  std::vector<std::string> takes;  // besides edges, undirected, top and limit
  // It has one of these two.
  VertexAnswer (*per_vertex)(Task&) = nullptr;
  Table (*rows)(Task&) = nullptr;
  traversal::ValueKind kind = traversal::ValueKind::integer;
};

const std::vector<Algorithm>& built_in();
// Throws UsageError for an unknown name.
const Algorithm& find_algorithm(const std::string& name);

// Throws one UsageError with all that is wrong. `algorithm` is null for a user's program, which takes any.
// Labels and properties are checked only if there is a schema.
void check_options(const Algorithm* algorithm, const RunOptions& options, const Schema* schema);

}  // namespace edgemill::algorithms
