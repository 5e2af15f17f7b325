// A table is made only when SQLite misses it, and for one statement. So a source is opened only if it is
// used, and each statement sees the descriptions as they are.
#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "core/names.h"
#include "core/parse.h"
#include "core/threads.h"
#include "edgemill/sql.h"
#include "query/listings.h"
#include "query/result_rows.h"
#include "query/sqlite/virtual_table.h"
#include "query/statement_text.h"

namespace edgemill {

using query::sql_name;

class SqlSession::Engine {
 public:
  explicit Engine(SqlOptions options)
      : catalog_name_(options.catalog.stem()),
        host_{.pushes_down = options.pushes_down},
        opens_files_(options.opens_files),
        most_rows_(options.most_rows.value_or(INT64_MAX)),
        tables_(std::move(options)) {
    host_.open = [this](const std::vector<std::string>& arguments) {
      // The number that bind() gave it.
      if (arguments != std::vector{std::to_string(bound_.size())})
        throw UsageError(Problem{.what = "tables are made by naming them in a query"});
      return bound_.back().relation;
    };
    host_.workplace.on_misfit = [this](const std::string& table, const Problem& problem) {
      ++misfits_.try_emplace(table, 0, problem).first->second.first;
    };
    sqlite3* connection = nullptr;
    const int code =
        sqlite3_open_v2(":memory:", &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    require(code);
    require(query::add_module(connection, host_));
    // Else a misspelt "column" would be a string.
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    const auto is_stopped = [](void* stop) {
      return static_cast<std::stop_token*>(stop)->stop_requested() ? 1 : 0;
    };
    sqlite3_progress_handler(connection, 10'000, is_stopped, &host_.workplace.stop);
    if (!opens_files_) sqlite3_set_authorizer(connection, refuse_files, nullptr);
  }

  SqlResult run(const std::string& written, const std::stop_token& stop) {
    host_.workplace.stop = {};
    unbind();
    host_.workplace.stop = stop;
    misfits_.clear();
    std::string text = query::to_sqlite(written, catalog_name_);
    const std::vector<std::string_view> tokens = query::tokens_of(text);
    if (Table listing = query::answer_listing(tokens, tables_, stop)) return {std::move(listing)};
    const auto has_word = [&](std::string_view word) {
      return std::ranges::any_of(tokens, [&](std::string_view token) { return fold_name(token) == word; });
    };
    host_.takes_lists = !has_word("collate");
    if (tokens.size() > 1 && fold_name(tokens[0]) == "create" && fold_name(tokens[1]) == "view")
      throw UsageError(
          Problem{.what = "only a temporary view can use these tables", .fix = "write CREATE TEMP VIEW"});
    if (tokens.size() > 1 && fold_name(tokens[0]) == "explain") {
      const bool is_spelt_out = tokens.size() > 3 && fold_name(tokens[1]) == "query";
      return {
          explain(prepare(fmt::format("EXPLAIN QUERY PLAN {}", tokens[is_spelt_out ? 3 : 1].data())).get())};
    }
    const Statement statement = prepare(text);
    if (!bound_.empty() && (fold_name(tokens[0]) == "drop" || fold_name(tokens[0]) == "alter"))
      throw UsageError(Problem{.what = bound_[0].name + " can only be read"});
    // SQLite declares the columns of a union as those of one branch.
    SqlResult result{select(statement.get(), !has_word("union"))};
    for (const std::string& column : std::exchange(host_.workplace.long_decimals, {})) {
      result.notes.push_back(fmt::format(
          "{} has values of over 15 digits, which are text so as to stay exact; to sort them, or to compare "
          "an expression of them, write CAST({} AS REAL)",
          quote(column), sql_name(column)));
    }
    for (const auto& [table, misfits] : misfits_) {
      const auto& [count, first] = misfits;
      result.notes.push_back(count == 1
                                 ? "a value is NULL: " + to_string(first)
                                 : fmt::format("{} values are NULL, first: {}", count, to_string(first)));
    }
    return result;
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  struct Binding {
    std::string schema;
    std::string name;
    std::shared_ptr<query::Relation> relation;
  };

  // Stands for a name that several tables have, so that SQLite does not pick one of them.
  struct Ambiguous final : query::Relation {
    Ambiguous(query::Tables& all, const query::Relation& one, std::string text) : tables(all) {
      name = std::move(text);
      columns = one.columns;
    }
    void check(const query::Read& /*read*/) const override { tables.find(name); }
    query::Batches scan(const query::Read& /*read*/, const query::Surroundings& /*surroundings*/) override {
      return nullptr;
    }
    std::string explain(const query::Read& /*read*/, std::optional<int> /*key*/) const override {
      return name;
    }

    query::Tables& tables;
  };

  // VACUUM INTO asks to attach its file, and some pragmas name a folder or set a limit for the process.
  static int refuse_files(void* /*data*/, int action, const char* name, const char* /*detail*/,
                          const char* /*schema*/, const char* /*view*/) {
    const bool is_file = action == SQLITE_ATTACH && (name == nullptr || std::string_view(name) != ":memory:");
    return is_file || action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
  }

  void require(int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
    if (host_.failure) std::rethrow_exception(std::exchange(host_.failure, nullptr));
    throw_if_stopped(host_.workplace.stop);
    if (code == SQLITE_NOMEM) throw std::bad_alloc();
    if (code == SQLITE_AUTH)
      throw UsageError(
          Problem{.what = "ATTACH, VACUUM and PRAGMA are not allowed here", .fix = "use `edgemill sql`"});
    throw DataError(Problem{.what = sqlite3_errmsg(connection_.get())});
  }

  void execute(const std::string& text) {
    require(sqlite3_exec(connection_.get(), text.c_str(), nullptr, nullptr, nullptr));
  }

  bool has_table(const std::string& schema, const std::string& name) const {
    return sqlite3_table_column_metadata(connection_.get(), schema.c_str(), name.c_str(), nullptr, nullptr,
                                         nullptr, nullptr, nullptr, nullptr) == SQLITE_OK;
  }

  void bind(const std::string& schema, const std::string& name, std::shared_ptr<query::Relation> relation) {
    if (sqlite3_db_readonly(connection_.get(), schema.c_str()) == -1) {
      execute("ATTACH ':memory:' AS " + sql_name(schema));
      attached_.push_back(schema);
    }
    bound_.push_back({schema, name, std::move(relation)});
    execute(fmt::format("CREATE VIRTUAL TABLE {}.{} USING edgemill({})", sql_name(schema), sql_name(name),
                        bound_.size()));
  }

  void bind(const std::string& missing) {
    const query::TableName table = tables_.find(missing);
    const std::string name = table.version ? fmt::format("{}@{}", table.name, *table.version) : table.name;
    const auto relation = tables_.open(table, host_.workplace.stop);
    if (fold_name(missing) == fold_name(name)) return bind("main", name, relation);
    bind(table.schema, name, relation);
    // The name alone would now mean this table to SQLite.
    const std::vector<query::TableName> others = tables_.candidates(name);
    if (has_table("main", name) || (others.size() == 1 && others[0].full() == table.full())) return;
    bind("main", name,
         others.size() == 1 ? tables_.open(others[0], host_.workplace.stop)
                            : std::make_shared<Ambiguous>(tables_, *relation, name));
  }

  void unbind() {
    for (const Binding& table : std::exchange(bound_, {}))
      execute(fmt::format("DROP TABLE IF EXISTS {}.{}", sql_name(table.schema), sql_name(table.name)));
    // Inside a transaction this fails, and an empty schema does no harm.
    for (const std::string& schema : std::exchange(attached_, {}))
      sqlite3_exec(connection_.get(), ("DETACH " + sql_name(schema)).c_str(), nullptr, nullptr, nullptr);
  }

  Statement prepare(const std::string& text) {
    while (true) {
      sqlite3_stmt* prepared = nullptr;
      const char* rest = nullptr;
      const int code = sqlite3_prepare_v2(connection_.get(), text.c_str(), -1, &prepared, &rest);
      Statement statement(prepared, sqlite3_finalize);
      if (code == SQLITE_OK) {
        if (prepared == nullptr || !query::tokens_of({rest, text.data() + text.size()}).empty())
          throw UsageError(Problem{.what = "this is not one statement"});
        return statement;
      }
      if (code != SQLITE_ERROR || host_.failure) require(code);
      std::string_view message = sqlite3_errmsg(connection_.get());
      if (!take(message, "no such table: ")) throw UsageError(explain_mistake(text, message));
      bind(std::string(message));
    }
  }

  Problem explain_mistake(const std::string& text, std::string_view message) const {
    Problem problem{.file = "the query", .what = std::string(message)};
    if (const int offset = sqlite3_error_offset(connection_.get());
        offset >= 0 && offset < std::ssize(text)) {
      const std::size_t start = text.rfind('\n', offset) + 1;
      problem.line = std::count(text.begin(), text.begin() + offset, '\n') + 1;
      problem.text = text.substr(start, text.find('\n', start) - start);
      problem.mark_begin = offset - start;
      const auto tokens = query::tokens_of(std::string_view(text).substr(offset));
      problem.mark_end = problem.mark_begin + (tokens.empty() ? 1 : tokens[0].size());
    }
    std::vector<std::string> names;
    for (const Binding& table : bound_) {
      for (const query::Column& column : table.relation->columns) names.push_back(column.name);
      if (message == "no tables specified" &&
          std::ranges::all_of(table.relation->columns, &query::Column::is_hidden))
        return {.what = table.relation->name + " has no visible column",
                .fix = "select _key and _value, or describe the table"};
    }
    if (take(message, "no such column: ") && !names.empty())
      problem.fix = message.starts_with('"')
                        ? "write text in single quotes"
                        : suggest(message.substr(message.rfind('.') + 1), names, "columns");
    if (message.ends_with("may not be modified")) problem.fix = "these tables can only be read";
    return problem;
  }

  bool step(sqlite3_stmt* statement) {
    const int code = sqlite3_step(statement);
    require(code);
    return code == SQLITE_ROW;
  }

  Table select(sqlite3_stmt* statement, bool keeps_types) {
    const int count = sqlite3_column_count(statement);
    query::ResultRows rows;
    for (int i = 0; i < count; ++i) {
      const char* declared = keeps_types ? sqlite3_column_decltype(statement, i) : nullptr;
      rows.add_column(sqlite3_column_name(statement, i),
                      declared != nullptr ? query::declared_type(declared) : nullptr);
    }
    for (std::int64_t given = 0; given < most_rows_ && step(statement); ++given) {
      for (int i = 0; i < count; ++i) rows.add(query::from_sqlite(sqlite3_column_value(statement, i)));
    }
    return count > 0 ? std::move(rows).finish() : nullptr;
  }

  // SQLite's own plan, with ours in words.
  Table explain(sqlite3_stmt* statement) {
    constexpr std::string_view marker = " VIRTUAL TABLE INDEX ";
    query::ResultRows rows;
    rows.add_column("plan");
    std::map<int, std::string> indents;
    while (step(statement)) {
      std::string line(query::from_sqlite(sqlite3_column_value(statement, 3)).bytes);
      const std::size_t at = line.find(marker);
      const std::size_t start = line.find(":{\"does\"", at);
      if (start != std::string::npos && line.starts_with("SCAN ")) {
        const std::size_t end = line.rfind('}') + 1;
        line = fmt::format("{}{}: {}", line.substr(5, at - 5), line.substr(end),
                           query::explain_plan(line.substr(start + 1, end - start - 1)));
      }
      const std::string& indent = indents[sqlite3_column_int(statement, 1)];
      rows.add(indent + line);
      indents[sqlite3_column_int(statement, 0)] = indent + "  ";
    }
    return std::move(rows).finish();
  }

  std::string catalog_name_;
  query::Host host_;
  bool opens_files_;
  std::int64_t most_rows_;
  query::Tables tables_;
  std::vector<Binding> bound_;
  std::vector<std::string> attached_;
  std::map<std::string, std::pair<std::int64_t, Problem>> misfits_;  // by table: how many, and the first
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
};

SqlSession::SqlSession(SqlOptions options) : engine_(std::make_unique<Engine>(std::move(options))) {}
SqlSession::~SqlSession() = default;

SqlResult SqlSession::run(const std::string& statement, const std::stop_token& stop) {
  return engine_->run(statement, stop);
}

}  // namespace edgemill
