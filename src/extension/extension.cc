// The loadable SQLite extension; docs/sql.md shows its use.
#include <map>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/sql/connection.h"
#include "core/names.h"
#include "query/sqlite/virtual_table.h"
#include "query/tables.h"

SQLITE_EXTENSION_INIT1

namespace edgemill::query {
namespace {

using Options = std::map<std::string, std::string>;

// Each is NAME=VALUE, whose value may be in quotes.
Options read_options(const std::vector<std::string>& arguments) {
  static const std::vector<std::string> known = {"catalog", "graph", "at", "job", "table"};
  Options options;
  for (const std::string& argument : arguments) {
    std::string name;
    std::string value;
    if (!RE2::FullMatch(argument, R"((?s)\s*(\w+)\s*=\s*(.*?)\s*)", &name, &value) || !find_name(known, name))
      throw UsageError(Problem{.what = quote(argument) + " is no option",
                               .fix = "give catalog=FILE, graph=FOLDER, at=VERSION, job=FILE or table=NAME"});
    if (value.size() >= 2 && (value[0] == '\'' || value[0] == '"') && value.back() == value[0]) {
      const std::string mark(1, value[0]);
      value = value.substr(1, value.size() - 2);
      RE2::GlobalReplace(&value, mark + mark, mark);
    }
    options[fold_name(name)] = value;
  }
  return options;
}

std::shared_ptr<Tables> open_tables(Options options) {
  SqlOptions opened{.catalog = options["catalog"]};
  std::optional<std::int64_t> version;
  if (options.contains("at") && !RE2::FullMatch(options["at"], R"((\d+))", &version))
    throw UsageError(Problem{.what = "at must be the number of a version"});
  if (options.contains("graph")) opened.graph.emplace(options["graph"], version);
  if (options.contains("job")) opened.job = read_job(options["job"]);
  return std::make_shared<Tables>(std::move(opened));
}

std::string option_text(const std::string& name, const std::string& value) {
  return name + '=' + sql::standard_literal(value);
}

class Extension {
 public:
  Extension() {
    host.open = [this](const std::vector<std::string>& arguments) {
      Options options = read_options(arguments);
      if (!options.contains("table"))
        throw UsageError(Problem{.what = "no table is named", .fix = "add table=NAME"});
      const auto tables = attaching_ ? attaching_ : open_tables(options);
      return tables->open(tables->find(options["table"]), {});
    };
    host.workplace.on_misfit = [](const std::string&, const Problem& problem) {
      sqlite3_log(SQLITE_WARNING, "%s", to_string(problem).c_str());
    };
  }

  // Makes every table, each schema as a database in memory. They share one version of the graph.
  std::size_t attach(sqlite3* connection, const std::vector<std::string>& arguments) {
    const Options options = read_options(arguments);
    if (options.contains("table"))
      throw UsageError(
          Problem{.what = "edgemill_attach makes every table", .fix = "for one, use CREATE VIRTUAL TABLE"});
    std::string shared;
    for (const auto& [name, value] : options) shared += option_text(name, value) + ", ";
    attaching_ = open_tables(options);
    const std::vector<TableName> tables = attaching_->list();
    for (const TableName& table : tables) {
      const bool has_schema = sqlite3_db_readonly(connection, table.schema.c_str()) != -1;
      const std::string statements =
          (has_schema ? "" : fmt::format("ATTACH ':memory:' AS {};", sql_name(table.schema))) +
          fmt::format("CREATE VIRTUAL TABLE {}.{} USING edgemill({}{})", sql_name(table.schema),
                      sql_name(table.name), shared, option_text("table", table.full()));
      if (sqlite3_exec(connection, statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
        throw UsageError(Problem{.file = table.full(), .what = sqlite3_errmsg(connection)});
    }
    return tables.size();
  }

  void end_attaching() { attaching_ = nullptr; }

  Host host;

 private:
  std::shared_ptr<Tables> attaching_;
};

void attach(sqlite3_context* call, int count, sqlite3_value** values) {
  Extension& extension = *static_cast<Extension*>(sqlite3_user_data(call));
  try {
    std::vector<std::string> arguments(count);
    for (int i = 0; i < count; ++i) arguments[i] = text_of(from_sqlite(values[i]));
    sqlite3_result_int64(
        call, static_cast<sqlite3_int64>(extension.attach(sqlite3_context_db_handle(call), arguments)));
  } catch (const std::exception& error) {
    sqlite3_result_error(call, error.what(), -1);
  }
  extension.end_attaching();
}

}  // namespace
}  // namespace edgemill::query

extern "C" [[gnu::visibility("default")]] int sqlite3_extension_init(sqlite3* connection, char** message,
                                                                     const sqlite3_api_routines* calls) {
  using edgemill::query::Extension;
  SQLITE_EXTENSION_INIT2(calls)
  constexpr int oldest_sqlite = 3'038'000;
  if (sqlite3_libversion_number() < oldest_sqlite) {
    *message = sqlite3_mprintf("edgemill needs SQLite 3.38 or later, and this is %s", sqlite3_libversion());
    return SQLITE_ERROR;
  }
  // Tables that an earlier load made still use its state.
  if (sqlite3_exec(connection, "SELECT edgemill_attach()", nullptr, nullptr, nullptr) == SQLITE_OK)
    return SQLITE_OK;
  auto* extension = new Extension();
  // SQLite drops its functions only after it has closed its tables.
  const int code = sqlite3_create_function_v2(
      connection, "edgemill_attach", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, extension, edgemill::query::attach,
      nullptr, nullptr, [](void* state) { delete static_cast<Extension*>(state); });
  return code == SQLITE_OK ? edgemill::query::add_module(connection, extension->host) : code;
}
