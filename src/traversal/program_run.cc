#include "traversal/program_run.h"

#include <dlfcn.h>

#include <fmt/format.h>

#include "core/names.h"
#include "core/threads.h"
#include "edgemill/version.h"
#include "traversal/vertex_table.h"

namespace edgemill::traversal {

bool names_library(std::string_view algorithm) {
  return algorithm.ends_with(".so") || algorithm.find('/') != std::string_view::npos;
}

std::shared_ptr<Traversal> load_program(const std::filesystem::path& library) {
  const auto refusal = [&](std::string what, std::string fix) {
    return UsageError(Problem{.file = library, .what = std::move(what), .fix = std::move(fix)});
  };
  // A name with no folder in it would be looked for among the system's libraries.
  void* const handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw refusal(fmt::format("cannot load the program: {}", dlerror()),
                  "build it as docs/traversals.md shows");
  }
  const auto interface = reinterpret_cast<int (*)()>(dlsym(handle, "edgemill_program_interface"));
  const auto make =
      reinterpret_cast<void (*)(std::shared_ptr<Traversal>*)>(dlsym(handle, "edgemill_make_program"));
  if (interface == nullptr || make == nullptr) {
    throw refusal("this library holds no program", "add EDGEMILL_EXPORT_PROGRAM(YourProgram) to its source");
  }
  if (interface() != program_interface) {
    throw refusal("the program was compiled for another release of edgemill", "compile it again");
  }
  std::shared_ptr<Traversal> program;
  make(&program);
  return program;
}

ProgramRun::ProgramRun(Traversal& traversal, const Graph& graph, RunOptions options,
                       const std::optional<Graph>& before)
    : traversal_(traversal),
      options_(std::move(options)),
      graph_(graph, options_.edges, options_.undirected) {
  const store::Snapshot& snapshot = *graph.snapshot();
  if (traversal.is_incremental() || options_.from_touched) {
    const Graph earlier = before.value_or(Graph(std::make_shared<store::Snapshot>(snapshot.folder())));
    before_.emplace(earlier, options_.edges, options_.undirected);
    window_.emplace(delta_.emplace(*earlier.snapshot(), snapshot, EdgeChoice{options_.edges}), *before_);
  }
  const Team team = team_for(snapshot, options_);
  detail::TraversalInput input{
      .graph = &graph_,
      .options = &options_,
      .starts_at_all = options_.from.empty() && !options_.requests && !options_.from_touched,
      .requests = team.is_first() ? read_requests(snapshot, before.has_value()) : std::vector<Request>(),
      .window = traversal.is_incremental() ? &*window_ : nullptr,
      .edits = &edits_,
      .team = team,
  };
  if (input.starts_at_all && !traversal.is_incremental()) graph_.open_edges(team);
  traversal.begin(std::move(input));
}

std::vector<Request> ProgramRun::read_requests(const store::Snapshot& snapshot, bool is_standing) const {
  std::vector<Request> requests;
  const auto add = [&](const StartRequest& start) {
    const VertexNumber vertex =
        is_standing ? look_up_vertex(snapshot, start.vertex) : find_vertex(snapshot, start.vertex);
    if (vertex != no_vertex) requests.push_back({{vertex}, start.id, start.argument});
  };
  for (std::int64_t place = 0; const std::string& vertex : options_.from) add({vertex, place++});
  while (const auto start = options_.requests ? options_.requests() : std::nullopt) add(*start);
  if (options_.from_touched) {
    for (const Vertex vertex : window_->touched()) requests.push_back({vertex});
  }
  return requests;
}

}  // namespace edgemill::traversal

namespace edgemill::detail {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& each) {
  parallel_ranges(count, 1, [&](std::size_t begin, std::size_t end) {
    if (begin < end) each(begin);
  });
}

std::size_t thread_count() { return edgemill::thread_count(); }

void throw_misuse(std::string_view what) { throw std::logic_error(std::string(what)); }

void throw_program_error(const GraphView& graph, Vertex vertex, std::string_view hook,
                         std::int64_t iteration) {
  Problem problem;
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    problem = error.problems().front();
  } catch (const std::exception& error) {
    problem.what = error.what();
  } catch (...) {
    problem.what = "it threw something that is not a std::exception";
  }
  const std::string place =
      vertex == Vertex() ? ""
                         : " at vertex " + quote(fmt::format("{}:{}", graph.label(vertex), graph.id(vertex)));
  problem.what =
      fmt::format("the program failed{}, in {}() of iteration {}: {}", place, hook, iteration, problem.what);
  throw DataError(std::move(problem));
}

}  // namespace edgemill::detail
