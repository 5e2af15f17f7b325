// Reading a graph, running an algorithm, and SQL.
#include <utility>

#include <arrow/record_batch.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/front_end.h"
#include "api/json_report.h"
#include "edgemill/sql.h"
#include "native.h"

namespace edgemill::python {
namespace {

// A wrong name is refused now, not when the rows are read.
Rows checked(std::function<Table()> open) {
  open();
  return {std::move(open)};
}

template <Table (Graph::*Read)(const std::string&) const>
Rows read_named(const Graph& graph, const std::string& name) {
  return checked([=] { return (graph.*Read)(name); });
}

std::pair<Rows, std::vector<std::string>> run_sql(std::string text, std::optional<Graph> graph,
                                                  std::optional<Job> job,
                                                  const std::filesystem::path& catalog,
                                                  const std::stop_source& stop) {
  SqlSession session({.catalog = catalog, .graph = std::move(graph), .job = std::move(job)});
  std::vector<std::string> statements = take_statements(text);
  if (!text.empty() || statements.empty()) statements.push_back(text);
  SqlResult result;
  for (const std::string& statement : statements) result = session.run(statement, stop.get_token());
  if (!result.rows)
    throw UsageError(Problem{.what = "the last statement gives no rows", .fix = "end with a SELECT"});
  return {hold(result.rows, stop.get_token()), result.notes};
}

}  // namespace

void bind_graph(nb::module_& module) {
  nb::class_<Graph>(module, "Graph")
      .def(nb::init<const std::filesystem::path&, std::optional<std::int64_t>>(), nb::arg(), nb::arg().none())
      .def("folder", [](const Graph& graph) { return std::filesystem::absolute(folder_of(graph)); })
      .def("info", [](const Graph& graph) { return to_json(graph.info()); })
      .def("vertices", read_named<&Graph::vertices>, Released())
      .def("edges", read_named<&Graph::edges>, Released())
      .def("edges_between",
           [](const Graph& graph, const std::string& label, const std::string& from, const std::string& to) {
             return Rows{[=] { return graph.edges(label, from, to); }};
           })
      .def("result", read_named<&Graph::result>, Released())
      .def("changes", read_named<&Graph::changes>, Released())
      .def("rejects", [](const Graph& graph) { return Rows{[=] { return graph.rejects(); }}; });
  nb::class_<RunOptions>(module, "RunOptions")
      .def(nb::init())
      .def_rw("start", &RunOptions::from)
      .def_rw("to", &RunOptions::to)
      .def_rw("edges", &RunOptions::edges)
      .def_rw("undirected", &RunOptions::undirected)
      .def_rw("where", &RunOptions::where)
      .def_rw("weight", &RunOptions::weight)
      .def_rw("time", &RunOptions::time)
      .def_rw("span", &RunOptions::span)
      .def_rw("iterations", &RunOptions::iterations)
      .def_rw("hops", &RunOptions::hops)
      .def_rw("damping", &RunOptions::damping)
      .def_rw("top", &RunOptions::top)
      .def_rw("limit", &RunOptions::limit)
      .def_rw("parameters", &RunOptions::parameters)
      .def_rw("threads", &RunOptions::threads);
  module.def(
      "history", [](const std::filesystem::path& folder) { return hold(history(folder), {}); }, Released());
  module.def(
      "run",
      [](const std::string& algorithm, const Graph& graph, RunOptions options, const std::stop_source& stop) {
        options.stop = stop.get_token();
        return hold(run(algorithm, graph, options).rows, options.stop);
      },
      Released());
  module.def("sql", run_sql, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), Released());
}

}  // namespace edgemill::python
