// What the compiled library and the templates around a user's program know of each other.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "edgemill/detail/team.h"
#include "edgemill/run.h"
#include "edgemill/window.h"

namespace edgemill {

// Starts a program at a vertex.
struct Request {
  Vertex vertex;
  std::int64_t id = 0;  // a StartRequest's own, or else the place in `from`
  std::string argument;
};

namespace detail {

enum class CellType { boolean, integer, real, text };

struct ResponseColumn {
  std::string name;
  CellType type = CellType::text;
  bool is_list = false;
};

// Takes responses: start_row(), then a value for each column. A list is start_list(), items, end_list().
class ResponseSink {
 public:
  virtual ~ResponseSink() = default;
  virtual void start_row(Vertex vertex) = 0;
  virtual void add(bool value) = 0;
  virtual void add(std::int64_t value) = 0;
  virtual void add(double value) = 0;
  virtual void add(std::string_view value) = 0;
  virtual void add(Vertex value) = 0;
  virtual void add_null() = 0;
  virtual void start_list() = 0;
  virtual void end_list() = 0;
  virtual void retract(Vertex vertex) = 0;
};

// One run over a graph or a window. All that it points to outlives the run.
struct TraversalInput {
  const GraphView* graph = nullptr;
  const RunOptions* options = nullptr;
  bool starts_at_all = false;
  std::vector<Request> requests;
  const Window* window = nullptr;  // these two only for a program that has evolve()
  GraphEdits* edits = nullptr;
  Team team;  // only its first rank has `requests`, and gets responses and edits
};

// Calls each(0) to each(count - 1) on all threads.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& each);
std::size_t thread_count();

// Call this while handling what a program's hook threw. It throws an Error that says where.
[[noreturn]] void throw_program_error(const GraphView& graph, Vertex vertex, std::string_view hook,
                                      std::int64_t iteration);
[[noreturn]] void throw_misuse(std::string_view what);

// Runs it to its end, with no table of responses.
void drive(Traversal& traversal, const Graph& graph, const RunOptions& options);

}  // namespace detail

class Traversal {
 public:
  virtual ~Traversal() = default;

  // All of these are internal.
  virtual std::vector<detail::ResponseColumn> columns() const = 0;
  virtual bool is_incremental() const = 0;
  virtual void begin(detail::TraversalInput input) = 0;
  // Runs one iteration, and gives its responses to the sink unless that is null. False after the last.
  virtual bool step(detail::ResponseSink* sink) = 0;
  // After the last run.
  virtual void close() = 0;
};

}  // namespace edgemill
