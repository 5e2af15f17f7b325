#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "edgemill/graph.h"

namespace edgemill {

class Ranks;

// Asks a user's program to start at a vertex.
struct StartRequest {
  std::string vertex;  // as in RunOptions::from
  std::int64_t id = 0;
  std::string argument;
};

// docs/algorithms.md says which options each algorithm takes. A user's program is given them all.
struct RunOptions {
  std::vector<std::string> from;  // each "ID" or "LABEL:ID"; a composite id is a JSON array
  std::optional<std::string> to;
  std::vector<std::string> edges;  // the edge labels to follow; empty: all
  bool undirected = false;
  std::optional<std::string> where;   // a rule that an edge must pass to be followed
  std::optional<std::string> weight;  // a property of the edges
  std::optional<std::string> time;    // likewise
  std::optional<std::string> span;    // such as "90", "15m" or "3d"
  std::optional<std::int64_t> iterations;
  std::optional<std::int64_t> hops;
  std::optional<double> damping;
  std::optional<std::int64_t> top;    // only the rows with the highest values, highest first
  std::optional<std::int64_t> limit;  // only the first rows

  // For users' programs, which start at all vertices unless there is `from`, `requests` or `from_touched`.
  std::function<std::optional<StartRequest>()> requests;  // called until it gives none, for each window
  bool from_touched = false;                              // start at the vertices that the window touched
  std::map<std::string, std::string> parameters;

  int threads = 0;  // 0: every core
  std::stop_token stop;
  Ranks* ranks = nullptr;  // the processes that share the work; see edgemill/ranks.h
};

struct RunTiming {
  double open_seconds = 0;     // mapping and checksumming the stored data that is read whole
  double compute_seconds = 0;  // all other work, but for spelling out the rows
};

struct RunResult {
  Table rows;
  // Enumerations and users' programs work while their rows are read, so this is final only after that.
  std::shared_ptr<const RunTiming> timing;
};

// Runs a built-in algorithm or, for a name that ends in ".so", the program in that shared library. An unknown
// name, label, vertex or property throws UsageError.
RunResult run(const std::string& algorithm, const Graph& graph, const RunOptions& options = {});

// The rows with the highest `value`, as RunOptions::top gives them.
Table top_rows(const Table& table, std::int64_t count);

// A user's program, as make_traversal() in edgemill/program.h wraps it.
class Traversal;
RunResult run(const std::shared_ptr<Traversal>& traversal, const Graph& graph,
              const RunOptions& options = {});

}  // namespace edgemill
