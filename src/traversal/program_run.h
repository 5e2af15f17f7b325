#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "edgemill/detail/traversal.h"
#include "traversal/delta.h"

namespace edgemill::traversal {

// Whether an algorithm's name is the path of a user's compiled program.
bool names_library(std::string_view algorithm);
// Throws UsageError. The library stays loaded until the process ends.
std::shared_ptr<Traversal> load_program(const std::filesystem::path& library);

// One run of a user's program, over a graph or over a window. The traversal must outlive it.
class ProgramRun {
 public:
  // A standing traversal gives the graph `before` the window, and passes over requests for absent vertices.
  // Any other run has none: then all of the graph is the window.
  ProgramRun(Traversal& traversal, const Graph& graph, RunOptions options,
             const std::optional<Graph>& before);

  // As Traversal::step.
  bool step(detail::ResponseSink* sink) { return traversal_.step(sink); }
  // Only for an incremental program.
  const Delta& delta() const { return *delta_; }
  const GraphEdits& edits() const { return edits_; }

 private:
  std::vector<Request> read_requests(const store::Snapshot& snapshot, bool is_standing) const;

  Traversal& traversal_;
  RunOptions options_;
  GraphView graph_;
  std::optional<GraphView> before_;
  std::optional<Delta> delta_;
  std::optional<Window> window_;
  GraphEdits edits_;
};

}  // namespace edgemill::traversal
