#include <random>

#include <fmt/format.h>

#include "compat/datax_translation.h"
#include "edgemill/error.h"

namespace edgemill::compat {
namespace {

namespace fs = std::filesystem;

// One for each of the reader's sources.
void add_tables(const Json& settings, DataxTranslation& job) {
  for (const auto& [name, source] : job.sources.items()) {
    Json& table = job.tables.emplace_back(Json{{"source", name}});
    table.update(settings);
    if (!job.column_types.is_null()) table["columns"] = job.column_types;
    if (!job.rules.empty()) table["rules"] = job.rules;
  }
}

void add_database(const Config& parameters, const std::string& into, DataxTranslation& job) {
  const std::vector<Config> connections = parameters.required("connection").items();
  const std::vector<std::string> tables = connections[0].required("table").texts();
  if (connections.size() > 1 || tables.size() > 1)
    parameters["connection"].refuse("names several tables, which is not supported", "make a job for each");
  const Login login =
      into.empty() ? job.login(parameters, connections[0].required("jdbcUrl").texts()[0], "WRITER_PASSWORD")
                   : job.hide_passwords(into, "WRITER_PASSWORD");
  std::vector<std::string> names = parameters.required("column").texts();
  std::ranges::transform(names, names.begin(), unquoted);
  Json settings = {{"into", login.url}, {"table", unquoted(tables[0])}, {"names", names}};
  if (!login.client.empty()) settings["client"] = login.client;
  if (const std::string mode = parameters["writeMode"].choice({"insert", "replace", "update"});
      mode != "insert")
    settings["on_conflict"] = mode;
  add_tables(settings, job);
  const auto add_statements = [&](Json& table, const char* key, const Config& statements) {
    for (std::string sql : statements.texts()) {
      replace_matches(sql, "@table", tables[0]);
      if (sql.find_first_not_of(" \t") != std::string::npos) table[key].push_back(sql);
    }
  };
  add_statements(job.tables.front(), "before", parameters["session"]);
  add_statements(job.tables.front(), "before", parameters["preSql"]);
  // A job would create a table whose name is misspelt.
  if (into.empty())
    job.tables.front()["before"].push_back(fmt::format("SELECT 1 FROM {} WHERE 1 = 0", tables[0]));
  add_statements(job.tables.back(), "after", parameters["postSql"]);
}

Json text_settings(const Config& parameters, const std::string& delimiter, DataxTranslation& job) {
  const std::string format = parameters["dateFormat"].text(parameters["format"].text());
  if (!format.empty()) job.rules.push_back(fmt::format("record.apply('du.format', {});", rule_text(format)));
  job.rules.emplace_back("record.apply('dx.spell');");
  return {{"into", "-"},
          {"format", "csv"},
          {"delimiter", parameters["fieldDelimiter"].text(delimiter)},
          {"quote", "none"},
          {"null_value", parameters["nullFormat"].text("null")},
          {"header", false}};
}

std::vector<fs::path> files_starting(const fs::path& prefix) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(prefix.parent_path(), absent)) {
    if (!entry.is_directory() && entry.path().filename().string().starts_with(prefix.filename().string()))
      files.push_back(entry.path());
  }
  return files;
}

void name_files(const Config& parameters, DataxTranslation& job) {
  const std::string name = parameters.required("fileName").text();
  if (name.empty() || name.ends_with('/'))
    parameters["fileName"].refuse("is empty", "give the start of the files' names");
  const fs::path prefix =
      fs::absolute(fs::path(parameters.required("path").text()) / name).lexically_normal();
  const std::string codec =
      parameters["compress"].text().empty() ? "" : parameters["compress"].choice({"gzip", "bzip2"});
  std::random_device dice;
  for (Json& table : job.tables)
    table["into"] = fmt::format("{}__{:08x}_{:08x}{}", prefix.string(), dice(), dice(),
                                codec.empty()     ? ""
                                : codec == "gzip" ? ".gz"
                                                  : ".bz2");
  const std::string mode = parameters.required("writeMode").choice({"truncate", "append", "nonConflict"});
  const std::vector<fs::path> present = files_starting(prefix);
  if (mode == "nonconflict" && !present.empty()) {
    job.before = [present] {
      throw UsageError(Problem{.file = present[0],
                               .what = "the file exists, and writeMode is nonConflict",
                               .fix = "move it, or choose another fileName"});
    };
  }
  // Only now, so that a failed run leaves the old files.
  if (mode == "truncate")
    job.after = [present] { std::ranges::for_each(present, [](const fs::path& file) { fs::remove(file); }); };
}

void add_files(const Config& parameters, DataxTranslation& job) {
  Json settings = text_settings(parameters, ",", job);
  if (parameters["fileFormat"].choice({"text", "csv"}) == "csv") settings.erase("quote");
  if (const std::string encoding = parameters["encoding"].text(); !encoding.empty())
    settings["encoding"] = encoding;
  if (const std::vector<std::string> header = parameters["header"].texts(); !header.empty()) {
    settings.erase("header");
    settings["names"] = header;
  }
  add_tables(settings, job);
}

}  // namespace

void add_writer(const Config& writer, const std::string& into, DataxTranslation& job) {
  const std::string name = writer.required("name").choice(
      {"mysqlwriter", "postgresqlwriter", "neo4jWriter", "txtfilewriter", "streamwriter"});
  const Config parameters = writer["parameter"];
  if (name == "mysqlwriter" || name == "postgresqlwriter") return add_database(parameters, into, job);
  if (name == "neo4jwriter") return add_tables(neo4j_settings(parameters, into, job), job);
  std::string file = into;
  if (name == "txtfilewriter") {
    add_files(parameters, job);
    if (into.empty()) return name_files(parameters, job);
  } else {
    add_tables(text_settings(parameters, "\t", job), job);
    if (file.empty() && parameters["path"] && parameters["fileName"])
      file = fs::path(parameters["path"].text()) / parameters["fileName"].text();
    if (file.empty()) file = parameters["print"].boolean(true) ? "-" : "/dev/null";
  }
  for (Json& table : job.tables)
    table["into"] = file == "-" ? file : fs::absolute(file).lexically_normal().string();
}

}  // namespace edgemill::compat
