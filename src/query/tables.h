// The tables that a catalog, a graph and a job offer, by name.
#pragma once

#include "connectors/redis/catalog.h"
#include "edgemill/sql.h"
#include "query/relation.h"

namespace edgemill::query {

struct TableName {
  enum Kind { redis, vertices, edges, source };

  Kind kind;
  std::string schema;
  std::string name;
  std::optional<std::int64_t> version;  // of a label, as in account@3

  std::string full() const { return schema + '.' + name; }
};

// Every call throws UsageError.
class Tables {
 public:
  explicit Tables(SqlOptions options);

  // The default schema's come first.
  std::vector<TableName> list();
  // The text is NAME or SCHEMA.NAME. There are several where the schema is needed to tell them apart.
  std::vector<TableName> candidates(const std::string& text);
  TableName find(const std::string& text);
  std::shared_ptr<Relation> open(const TableName& table, const std::stop_token& stop);

 private:
  std::vector<TableName> list(const Graph& graph) const;
  Graph graph_at(std::optional<std::int64_t> version) const;

  std::shared_ptr<redis::Catalog> catalog_;
  std::optional<Graph> graph_;
  std::shared_ptr<const Job> job_;
};

// In double quotes, as SQL wants a name.
std::string sql_name(std::string_view name);

}  // namespace edgemill::query
