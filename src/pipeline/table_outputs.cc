// Tables commit first and the graph last. After a crash between the two the rows are written again, which
// changes nothing, except in an SQL table that has no key. For that, a mark in the graph's folder says that
// a commit was under way.
#include "pipeline/table_outputs.h"

#include <fmt/format.h>

#include "connectors/files/file_output.h"
#include "connectors/neo4j/neo4j.h"
#include "connectors/records/record_jobs.h"
#include "connectors/records/web_page.h"
#include "connectors/sql/sql_output.h"
#include "core/file_system.h"
#include "core/names.h"
#include "core/wrapped_target.h"
#include "formats/avro_columns.h"

namespace edgemill::pipeline {
namespace {

namespace fs = std::filesystem;

fs::path mark_for(const fs::path& state, std::int64_t version) {
  return state / fmt::format(".committing-{}", version);
}

class Transaction final : public WrappedTransaction {
 public:
  Transaction(std::unique_ptr<TargetTransaction> graph, const Job& job, std::stop_token stop,
              const fs::path& state, std::int64_t version, bool is_reload)
      : WrappedTransaction(std::move(graph)),
        job_(job),
        stop_(std::move(stop)),
        mark_(mark_for(state, version)),
        version_(version),
        is_reload_(is_reload) {}

  std::unique_ptr<MappingWriter> write(const MappingShape& mapping) override {
    const TableMapping* table = mapping.table;
    if (table == nullptr) return inner_->write(mapping);
    if (!table->cypher.empty()) return neo4j::open_statement_writer(mapping, stop_);
    if (!sql::is_database_url(table->into))
      return files_.emplace_back(open_file_output(mapping, job_.folder, version_, is_reload_, stop_))
          ->writer();
    may_double_ = may_double_ || JobMapping{.spec = table, .table = table}.doubles_rows();
    const sql::Address address = sql::parse_address(table->into, table->client, job_.folder);
    sql::Output& output = databases_.try_emplace(address, address, stop_).first->second;
    return table->avro_schema.empty() ? output.write(mapping)
                                      : records::open_writer(mapping, job_.folder, output.connection());
  }

  bool has_changes() const override {
    return !files_.empty() || !databases_.empty() || inner_->has_changes();
  }

  void commit(const Counts& counts) override {
    FileSystem& files = local_file_system();
    const bool is_marked = may_double_ && files.exists(mark_.parent_path());
    if (is_marked) {
      files.open(mark_, OpenMode::create);
      files.sync_folder(mark_.parent_path());
    }
    for (auto& [address, output] : databases_) {
      try {
        output.commit();
      } catch (const sql::Failure& failure) {
        if (is_marked && failure.cause != sql::Failure::connection && databases_.size() == 1)
          files.remove(mark_);
        throw;
      }
    }
    for (const auto& file : files_) file->commit();
    inner_->commit(counts);
    if (files.exists(mark_)) files.remove(mark_);
  }

 private:
  const Job& job_;
  std::stop_token stop_;
  fs::path mark_;
  std::int64_t version_;
  bool is_reload_;
  bool may_double_ = false;
  std::vector<std::unique_ptr<FileOutput>> files_;
  std::map<sql::Address, sql::Output> databases_;
};

class TableTarget final : public WrappedTarget {
 public:
  TableTarget(std::unique_ptr<Target> graph, const Job& job, std::stop_token stop, fs::path state)
      : WrappedTarget(std::move(graph)), job_(job), stop_(std::move(stop)), state_(std::move(state)) {}

  std::unique_ptr<TargetTransaction> begin(const Schema& schema, const std::optional<Reset>& reset) override {
    return std::make_unique<Transaction>(inner_->begin(schema, reset), job_, stop_, state_, version() + 1,
                                         reset.has_value());
  }

 private:
  const Job& job_;
  std::stop_token stop_;
  fs::path state_;
};

std::vector<Problem> check_database_output(const MappingPlan& plan, const fs::path& folder, bool is_planned) {
  const TableMapping& spec = *plan.job.table;
  if (spec.avro_schema.empty() && !spec.gora_mapping.empty())
    return {{.what = "gora_mapping needs a schema", .fix = "add avro_schema: FILE"}};
  if (!spec.compression.empty())
    return {{.what = "compression applies only to Avro files", .fix = "remove it"}};
  if (spec.table.empty() && spec.avro_schema.empty())
    return {{.what = "rows for a database need a table", .fix = "add table: NAME"}};
  if (!spec.format.empty() || !spec.encoding.empty() || !spec.delimiter.empty() || spec.quote ||
      !spec.null_value.empty() || !spec.has_header || spec.guard_formulas)
    return {
        {.what =
             "format, encoding, delimiter, quote, null_value, header and guard_formulas apply only to files",
         .fix = "remove them"}};
  try {
    const sql::Address address = sql::parse_address(spec.into, spec.client, folder);
    if (is_planned)
      spec.avro_schema.empty() ? sql::check_output(address, plan.shape)
                               : records::check_output(plan.shape, folder);
    return {};
  } catch (const UsageError& error) {
    return error.problems();
  }
}

}  // namespace

std::map<std::string, Type> schema_types(const TableMapping& table, const fs::path& folder) {
  if (table.avro_schema.empty() || !table.names.empty()) return {};
  try {
    return avro::field_types((table.avro_schema == nutch_schema
                                  ? records::web_page_schema()
                                  : avro::read_schema(folder / table.avro_schema))
                                 .root());
  } catch (const UsageError&) {
    return {};  // check_table() reports it.
  }
}

void check_table(MappingPlan& plan, const fs::path& folder, Findings& findings) {
  const TableMapping& spec = *plan.job.table;
  if (spec.into.empty()) return;
  auto& columns = plan.shape.properties;
  const bool is_planned = !plan.described.empty() && !findings.has_mistakes();
  const bool is_database = sql::is_database_url(spec.into);
  if (spec.mode == Mode::remove)
    return findings.mistake(spec.line, "rows cannot be deleted from a table", "use mode: mirror");
  if (is_planned && columns.empty())
    return findings.mistake(spec.line, "the table has no columns",
                            "list some, or leave `columns` out for all");
  if (is_planned && !spec.names.empty() && !(is_database && spec.names[0] == "*")) {
    if (spec.names.size() != columns.size())
      return findings.mistake(
          spec.line, fmt::format("there are {} names for {} columns", spec.names.size(), columns.size()),
          "give one for each");
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = spec.names[i];
  }
  if (neo4j::is_url(spec.into) != !spec.cypher.empty())
    return findings.mistake(spec.line, "cypher and a Neo4j URL go together",
                            "give both, or load vertices and edges with the job's own `into`");
  if (!spec.cypher.empty()) return;
  if (!is_database && spec.into.find("://") != std::string::npos)
    return findings.mistake(spec.line,
                            spec.into.substr(0, spec.into.find("://")) + ":// is no place for a table",
                            "give a file, a folder or a database's URL");
  for (const Problem& problem : is_database ? check_database_output(plan, folder, is_planned)
                                            : check_file_output(plan.shape, folder, is_planned))
    findings.mistake(spec.line,
                     to_string({.file = problem.file,
                                .line = problem.line,
                                .column_name = problem.column_name,
                                .what = problem.what}),
                     problem.fix);
}

std::unique_ptr<Target> add_table_outputs(std::unique_ptr<Target> graph, const Job& job,
                                          const LoadOptions& options, const fs::path& state,
                                          Findings& findings) {
  const fs::path mark = mark_for(state, graph->version() + 1);
  if (local_file_system().exists(mark) && !options.reload) {
    findings.mistake(0,
                     "the last load was cut short as it committed to a table that has no key, so its rows "
                     "may be there already",
                     fmt::format("if they are there, delete them; then remove {} and load again",
                                 printable(mark.string())));
  }
  for (const TableMapping& table : job.tables) {
    const auto first = std::ranges::find(job.tables, table.into, &TableMapping::into);
    if (&*first != &table && !table.into.empty() && table.into != "-" && table.cypher.empty() &&
        !sql::is_database_url(table.into))
      findings.mistake(table.line, "two tables go into " + quote(table.into), "give each its own");
  }
  return std::make_unique<TableTarget>(std::move(graph), job, options.stop, state);
}

}  // namespace edgemill::pipeline
