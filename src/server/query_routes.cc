// Questions about a whole graph: its labels, its versions, algorithms and SQL.
#include <algorithm>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include <arrow/api.h>

#include "api/json_report.h"
#include "core/arrow_status.h"
#include "edgemill/run.h"
#include "edgemill/sql.h"
#include "server/json_values.h"

namespace edgemill::server {
namespace {

constexpr std::int64_t most_rows = 1000;

Json list_versions(const Workspace& workspace, const Request& request) {
  open_graph(workspace, request);
  const auto all = require(history(request.text("graph"))->ToTable());
  const std::int64_t first = std::max<std::int64_t>(all->num_rows() - most_rows, 0);
  Json table = table_json(require(all->Slice(first)->CombineChunksToBatch()));
  table["has_more"] = first > 0;
  return table;
}

Table answer_of(const Graph& graph, const Request& request) {
  if (const auto name = request.optional_text("traversal")) return graph.result(*name);
  const std::string algorithm = request.text("algorithm");
  if (algorithm.find_first_of("./") != std::string::npos)
    throw UsageError(
        Problem{.what = "the console runs only the built-in algorithms", .fix = "use `edgemill run`"});
  RunOptions options{.from = request.texts("from"),
                     .to = request.optional_text("to"),
                     .edges = request.texts("edges"),
                     .undirected = request.flag("undirected"),
                     .where = request.optional_text("where"),
                     .weight = request.optional_text("weight"),
                     .time = request.optional_text("time"),
                     .span = request.optional_text("span"),
                     .iterations = request.count("iterations"),
                     .hops = request.count("hops"),
                     .damping = request.number("damping"),
                     .stop = request.stop};
  // Rings can be beyond number.
  if (algorithm == "cycles") options.limit = request.count("limit", most_rows).value_or(100) + 1;
  return run(algorithm, graph, options).rows;
}

// It keeps the last answer, since each vertex that comes into view asks for its value.
class Algorithms {
 public:
  Json ask(const Workspace& workspace, const Request& request) {
    const auto answer = find(open_graph(workspace, request), request);
    const auto rows = [&] { return std::make_shared<arrow::TableBatchReader>(answer); };
    const auto& schema = *answer->schema();
    const bool has_values = schema.field_names() == std::vector<std::string>{"_label", "_id", "value"};
    const bool has_order = has_values && arrow::is_numeric(schema.field(2)->type()->id());
    const std::int64_t limit = request.count("limit", most_rows).value_or(100);
    return {{"table", table_json(has_order ? top_rows(rows(), limit + 1) : rows(), limit)},
            {"values", has_values ? values_of(*rows(), request) : Json::array()}};
  }

 private:
  static Json values_of(arrow::RecordBatchReader& rows, const Request& request) {
    std::map<std::string, std::set<std::string>> wanted;  // labels by id
    for (const Request& vertex : request.objects("vertices", most_rows))
      wanted[vertex.text("id")].insert(vertex.text("label"));
    Json values = Json::array();
    for (std::shared_ptr<arrow::RecordBatch> batch; !wanted.empty() && (batch = require(rows.Next()));) {
      const arrow::ArrayVector& columns = batch->columns();
      for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
        const auto found = wanted.find(cell_text(*columns[1], row));
        if (found == wanted.end() || columns[2]->IsNull(row)) continue;
        if (const std::string label = cell_text(*columns[0], row); found->second.contains(label))
          values.push_back({{"label", label}, {"id", found->first}, {"value", cell_text(*columns[2], row)}});
      }
    }
    return values;
  }

  std::shared_ptr<arrow::Table> find(const Graph& graph, const Request& request) {
    const GraphInfo info = graph.info();
    const Json question = {info.version, info.committed_at, request.without("vertices")};
    if (const std::scoped_lock lock(mutex_); question == question_) return answer_;
    auto answer = require(answer_of(graph, request)->ToTable());
    const std::scoped_lock lock(mutex_);
    question_ = question;
    return answer_ = std::move(answer);
  }

  std::mutex mutex_;
  Json question_;
  std::shared_ptr<arrow::Table> answer_;
};

Json run_sql(Workspace& workspace, const Request& request) {
  SqlOptions options{.opens_files = false};
  if (request.optional_text("graph")) options.graph = open_graph(workspace, request);
  if (const auto job = request.optional_text("job"))
    options.job = workspace.open_job(*job, workspace.read(*job).text);
  options.most_rows = most_rows + 1;
  SqlSession session(std::move(options));
  std::string text = request.text("query");
  std::vector<std::string> statements = take_statements(text);
  if (!text.empty() || statements.empty()) statements.push_back(text);
  SqlResult result;
  for (const std::string& statement : statements) result = session.run(statement, request.stop);
  return {{"table", result.rows ? table_json(result.rows, most_rows)
                                : table_json(*arrow::schema(arrow::FieldVector()))},
          {"notes", notes_json(workspace, result.notes)}};
}

}  // namespace

void add_query_routes(Routes& routes, Workspace& workspace) {
  routes.json["GET /api/graph"] = [&](const Request& request) {
    return Json::parse(to_json(open_graph(workspace, request).info()));
  };
  routes.json["GET /api/graph/versions"] = [&](const Request& request) {
    return list_versions(workspace, request);
  };
  routes.json["POST /api/graph/run"] = [&,
                                        algorithms = std::make_shared<Algorithms>()](const Request& request) {
    return algorithms->ask(workspace, request);
  };
  routes.json["POST /api/sql"] = [&](const Request& request) { return run_sql(workspace, request); };
}

}  // namespace edgemill::server
