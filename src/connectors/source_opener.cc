#include "connectors/source_opener.h"

#include "connectors/files/file_source.h"
#include "connectors/graphs/graphs.h"
#include "connectors/kafka/kafka_source.h"
#include "connectors/memory/memory_source.h"
#include "connectors/records/record_jobs.h"
#include "connectors/redis/catalog.h"
#include "connectors/redis/redis_source.h"
#include "connectors/sql/sql_source.h"

namespace edgemill {

std::shared_ptr<sql::Session> SourceOpener::session_for(const SourceSpec& spec,
                                                        const SourceOptions& options) {
  const sql::Address address = sql::parse_address(spec.url, spec.client, job_.folder);
  // In SQLite a reader keeps a writer from committing.
  const bool is_written =
      address.brand == sql::Brand::sqlite && std::ranges::any_of(job_.tables, [&](const TableMapping& table) {
        return table.into.find("sqlite:") != std::string::npos &&
               sql::parse_address(table.into, {}, job_.folder).settings == address.settings;
      });
  auto& session = sessions_[address];
  if (!session)
    session = std::make_shared<sql::Session>(address, !options.follows && !is_written, options.stop);
  return session;
}

std::unique_ptr<Source> SourceOpener::open(const SourceSpec& spec, const SourceOptions& options) {
  if (spec.open_rows) return open_memory_source(spec, options);
  if (!spec.catalog.empty()) {
    redis::check_source(spec);
    redis::Catalog catalog(job_.folder / spec.catalog, job_.folder);
    return redis::open_source(catalog.settings(), catalog.table(spec.table), spec.spelling, options.stop);
  }
  if (is_graph_url(spec.url)) {
    if (options.follows)
      throw UsageError(
          Problem{.what = "a graph cannot be followed", .fix = "load it again when it has changed"});
    auto& graph = graphs_[{spec.url, spec.client}];
    if (!graph)
      graph =
          std::make_shared<ScannedGraph>(open_graph_reader(spec.url, spec.client, job_.folder, options.stop));
    return open_graph_source(spec, graph, options);
  }
  if (!spec.label.empty() || !spec.from.empty() || !spec.to.empty())
    throw UsageError(Problem{.what = "label, from and to apply only to a graph",
                             .fix = "give graph: FOLDER, or the url of Neo4j or HugeGraph"});
  if (!spec.gora_mapping.empty() && (spec.avro_schema.empty() || !sql::is_database_url(spec.url)))
    throw UsageError(Problem{.what = "gora_mapping applies only to a database's records",
                             .fix = "give url and avro_schema"});
  if (sql::is_database_url(spec.url))
    return spec.avro_schema.empty() ? sql::open_source(spec, session_for(spec, options))
                                    : records::open_source(spec, job_.folder, session_for(spec, options));
  if (!spec.table.empty() || !spec.query.empty() || !spec.order_by.empty() || !spec.split_by.empty() ||
      !spec.cursor.empty() || !spec.lookback.empty()) {
    throw UsageError(
        Problem{.what = "table, query, order_by, split_by, cursor and lookback apply only to a database",
                .fix = "give a url that starts with postgresql://, mysql://, sqlite: or odbc:"});
  }
  if (spec.url.starts_with("kafka:")) return open_kafka_source(spec, options);
  if (!spec.url.empty()) {
    // Only the scheme is shown, since the rest may hold a password.
    throw UsageError(Problem{
        .what = spec.url.substr(0, spec.url.find(':')) + ": sources are not supported in this release",
        .fix = spec.url.starts_with("redis")
                   ? "give catalog: and table:; `edgemill init URL` writes a catalog"
                   : ""});
  }
  if (!spec.client.empty() && std::ranges::none_of(spec.paths, [](const std::string& path) {
        return path.find("://") != std::string::npos;
      })) {
    throw UsageError(
        Problem{.what = "client applies only to a source that has a url", .fix = "remove client"});
  }
  return open_file_source(spec, job_.folder, options);
}

}  // namespace edgemill
