#include "query/tables.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "connectors/sql/connection.h"
#include "core/names.h"
#include "query/relations.h"
#include "store/catalog.h"

namespace edgemill::query {
namespace {

// Those spelt just so, or else in any case.
std::vector<TableName> named(std::vector<TableName> tables, const std::string& text) {
  const std::string folded = fold_name(text);
  std::erase_if(tables, [&](const TableName& table) {
    return fold_name(table.name) != folded && fold_name(table.full()) != folded;
  });
  const auto is_inexact = [&](const TableName& table) { return table.name != text && table.full() != text; };
  if (!std::ranges::all_of(tables, is_inexact)) std::erase_if(tables, is_inexact);
  return tables;
}

std::string as_typed(const std::string& name) {
  return RE2::FullMatch(name, R"([\pL_][\pL\w]*)") ? name : sql_name(name);
}

}  // namespace

Tables::Tables(SqlOptions options) : graph_(std::move(options.graph)) {
  if (!options.catalog.empty()) catalog_ = std::make_shared<redis::Catalog>(options.catalog, ".");
  if (!options.job) return;
  if (!options.job->mistakes.empty()) throw UsageError(options.job->mistakes);
  job_ = std::make_shared<Job>(std::move(*options.job));
}

std::vector<TableName> Tables::list(const Graph& graph) const {
  std::vector<TableName> tables;
  const Schema& schema = graph.snapshot()->schema();
  tables.reserve(schema.vertices.size() + schema.edges.size());
  for (const VertexLabel& label : schema.vertices)
    tables.push_back({TableName::vertices, "vertices", label.name});
  for (const EdgeLabel& label : schema.edges) tables.push_back({TableName::edges, "edges", label.name});
  return tables;
}

std::vector<TableName> Tables::list() {
  std::vector<TableName> tables;
  if (catalog_) {
    for (const auto& [name, table] : catalog_->tables())
      tables.push_back({TableName::redis, table->schema, table->name});
    std::ranges::stable_partition(
        tables, [&](const TableName& table) { return table.schema == catalog_->settings()->default_schema; });
  }
  if (graph_) std::ranges::move(list(*graph_), std::back_inserter(tables));
  for (std::size_t i = 0; job_ && i < job_->sources.size(); ++i)
    tables.push_back({TableName::source, "sources", job_->sources[i].name});
  return tables;
}

Graph Tables::graph_at(std::optional<std::int64_t> version) const {
  return version ? Graph(store::Catalog(graph_->snapshot()->folder()).read_snapshot(version)) : *graph_;
}

std::vector<TableName> Tables::candidates(const std::string& text) {
  std::vector<TableName> found = named(list(), text);
  // Among Redis's schemas, the default one wins.
  if (found.size() > 1 && found[0].kind == TableName::redis &&
      found[0].schema == catalog_->settings()->default_schema)
    found.erase(std::remove_if(found.begin() + 1, found.end(),
                               [](const TableName& t) { return t.kind == TableName::redis; }),
                found.end());
  std::string label;
  std::int64_t version = 0;
  if (found.empty() && graph_ && RE2::FullMatch(text, R"((.*)@(\d+))", &label, &version)) {
    found = named(list(graph_at(version)), label);
    for (TableName& table : found) table.version = version;
  }
  return found;
}

TableName Tables::find(const std::string& text) {
  const std::vector<TableName> found = candidates(text);
  if (found.size() == 1) return found[0];
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const TableName& table : found) names.push_back(as_typed(table.schema) + '.' + as_typed(table.name));
  if (!found.empty())
    throw UsageError(Problem{.what = "several tables are named " + quote(text),
                             .fix = fmt::format("write {}", fmt::join(names, " or "))});
  for (const TableName& table : list())
    names.push_back(text.find('.') == std::string::npos ? table.name : table.full());
  throw UsageError(Problem{.what = "there is no table " + quote(text),
                           .fix = !names.empty() ? suggest(text, names, "tables")
                                  : catalog_     ? catalog_->advice()
                                                 : "give a catalog, a graph or a job that has tables"});
}

std::shared_ptr<Relation> Tables::open(const TableName& table, const std::stop_token& stop) {
  switch (table.kind) {
    case TableName::redis: return redis_relation(catalog_, table.full());
    case TableName::vertices: return vertex_relation(graph_at(table.version), table.name);
    case TableName::edges: return edge_relation(graph_at(table.version), table.name);
    default: return source_relation(job_, *find_named(job_->sources, table.name), stop);
  }
}

std::string sql_name(std::string_view name) { return sql::Dialect().quote(name); }

}  // namespace edgemill::query
