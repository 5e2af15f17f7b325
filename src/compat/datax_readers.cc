#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "compat/datax_translation.h"
#include "edgemill/load.h"

namespace edgemill::compat {
namespace {

void add_source(Json source, DataxTranslation& job) {
  job.sources[job.sources.empty() ? "reader" : fmt::format("reader{}", job.sources.size() + 1)] =
      std::move(source);
}

Json first_reachable(const Config& parameters, const std::vector<std::string>& urls, DataxTranslation& job) {
  for (const std::string& url : urls) {
    const Login login = job.login(parameters, url, "READER_PASSWORD");
    Json source = {{"url", login.url}, {"client", login.client}, {"query", "SELECT 1 AS one"}};
    // DataX adds the JDBC options that mean these to every MySQL URL.
    if (url.find("mysql:") != std::string::npos) {
      source["client"]["tinyint_is_bool"] = "false";
      source["null_values"] = Json::array({"0000-00-00"});
    }
    if (!job.may_connect || &url == &urls.back()) return source;
    try {
      const Json probe = {{"sources", {{"reader", source}}},
                          {"tables", {{{"source", "reader"}, {"into", "-"}}}}};
      check(parse_job(to_yaml(probe), "", job.secrets));
      return source;
    } catch (const Error&) {
      continue;
    }
  }
  return {};
}

// A query can be split only by a column that it selects.
std::string split_column(const Config& parameters) {
  std::string key = unquoted(parameters["splitPk"].text());
  const auto is_selected = [&](const std::string& column) {
    return column == "*" || lower_case(unquoted(column)) == lower_case(key);
  };
  return std::ranges::any_of(parameters["column"].texts(), is_selected) ? key : "";
}

// "a,b" is two tables, and "shard[08-11]" four.
std::vector<std::string> expand_tables(const Config& listed) {
  static const RE2 next(R"(\s*([^,]*[^,\s])\s*(?:,|$))");
  static const RE2 range(R"((.+)\[(\d{1,4})-(\d{1,4})\](.*))");
  std::vector<std::string> tables;
  for (const std::string& text : listed.texts()) {
    std::string_view rest = text;
    for (std::string name, stem, first, last, end; RE2::Consume(&rest, next, &name);) {
      if (!RE2::FullMatch(name, range, &stem, &first, &last, &end)) {
        tables.push_back(name);
        continue;
      }
      if (std::stoi(first) > std::stoi(last)) std::swap(first, last);
      for (int number = std::stoi(first); number <= std::stoi(last); ++number)
        tables.push_back(fmt::format("{}{:0{}}{}", stem, number, first.size(), end));
    }
    if (!rest.empty()) listed.refuse("has an empty name", "remove the stray comma");
  }
  return tables;
}

void add_database_source(const Config& parameters, DataxTranslation& job) {
  for (const Config& connection : parameters.required("connection").items()) {
    Json source = first_reachable(parameters, connection.required("jdbcUrl").texts(), job);
    const std::vector<std::string> queries = connection["querySql"].texts();
    for (const std::string& query : queries) {
      source["query"] = query;
      add_source(source, job);
    }
    if (!queries.empty()) continue;
    const std::string where = parameters["where"].text();
    const std::string condition = where.substr(0, where.find_last_not_of("; \t\r\n") + 1);
    if (const std::string key = split_column(parameters); !key.empty()) source["split_by"] = key;
    for (const std::string& table : expand_tables(connection.required("table"))) {
      source["query"] =
          fmt::format("SELECT {} FROM {}{}", fmt::join(parameters.required("column").texts(), ", "), table,
                      condition.empty() ? "" : " WHERE " + condition);
      add_source(source, job);
    }
  }
}

// Makes the record's columns from expressions that give text.
class Columns {
 public:
  static std::string type_of(const Config& column) {
    std::string type =
        column.required("type").choice({"string", "long", "double", "boolean", "bool", "date", "bytes"});
    return type == "boolean" ? "bool" : type == "bytes" ? "string" : type;
  }

  static std::string convert(const std::string& type, const std::string& text, const Config& format) {
    if (type == "string") return text;
    if (type != "date") return fmt::format("dx.{}({})", type, text);
    return fmt::format("du.parse({}{})", text, format.text().empty() ? "" : ", " + rule_text(format.text()));
  }

  void add(const std::string& type, const std::string& value) {
    const std::string name = fmt::format("field{}", names_.size() + 1);
    rule_ += fmt::format("record.{} = {};\n", name, value);
    names_.push_back(rule_text(name));
    // A Double keeps the digits that it was written with.
    types_[name] = type == "double" ? Json("string") : Json::object();
  }

  void finish(DataxTranslation& job) const {
    job.rules.push_back(fmt::format("{}record.keep({});", rule_, fmt::join(names_, ", ")));
    job.column_types = types_;
  }

 private:
  std::string rule_;
  std::vector<std::string> names_;
  Json types_;
};

void add_file_source(const Config& parameters, DataxTranslation& job) {
  std::vector<std::string> paths = parameters.required("path").texts();
  for (std::string& path : paths) path = std::filesystem::absolute(path).lexically_normal();
  const Config csv = parameters["csvReaderConfig"];
  Json source = {{"path", paths},
                 {"format", "csv"},
                 {"delimiter", csv["delimiter"].text(parameters["fieldDelimiter"].text(","))},
                 {"header", false},
                 {"skip_lines", parameters["skipHeader"].boolean(false) ? 1 : 0},
                 {"infer_types", false}};
  if (const std::string encoding = parameters["encoding"].text(); !encoding.empty())
    source["encoding"] = encoding;
  if (csv["textQualifier"]) source["quote"] = csv["textQualifier"].text();
  if (!csv["useTextQualifier"].boolean(true)) source["quote"] = "none";
  if (csv["useComments"].boolean(false)) source["comment"] = csv["comment"].text("#");
  if (!parameters["compress"].text().empty()) parameters["compress"].choice({"gzip", "bzip2", "zip", "xz"});
  add_source(source, job);

  const std::string null_format =
      parameters["nullFormat"] ? ", " + rule_text(parameters["nullFormat"].text()) : "";
  const std::vector<Config> listed = parameters["column"].items();
  if (listed.empty() || (listed.size() == 1 && !listed[0].is_object() && listed[0].text() == "*")) {
    job.rules.push_back(fmt::format("record.apply('dx.cell'{});", null_format));
    return;
  }
  Columns columns;
  for (const Config& column : listed) {
    if (!column["index"] == !column["value"]) column.refuse("needs either an index or a value");
    const std::string text =
        column["value"] ? rule_text(column["value"].text())
                        : fmt::format("dx.cell(record.column{}{})", column["index"].count() + 1, null_format);
    columns.add(Columns::type_of(column), Columns::convert(Columns::type_of(column), text, column["format"]));
  }
  columns.finish(job);
}

// `dice` is a column of random numbers from 0 up to 1, and `letters` one of random text.
std::string random_value(const Config& column, const std::string& dice, const std::string& letters,
                         std::int64_t& longest) {
  const std::string type = Columns::type_of(column);
  std::string low;
  std::string high;
  if (!RE2::FullMatch(column["random"].text(), R"(\s*([^,]*?)\s*,\s*([^,]*?)\s*)", &low, &high))
    column["random"].refuse("must be two bounds, as in \"0, 10\"");
  if (type == "date") {
    const std::string start = Columns::convert(type, rule_text(low), column["dateFormat"]);
    return fmt::format("du.addSeconds({0}, nu.floor({1} * (du.secondsBetween({0}, {2}) + 1)))", start, dice,
                       Columns::convert(type, rule_text(high), column["dateFormat"]));
  }
  std::int64_t least = 0;
  std::int64_t most = 0;
  if (!RE2::FullMatch(low + ',' + high, R"((\d{1,15}),(\d{1,15}))", &least, &most))
    column["random"].refuse("must be two whole numbers from 0");
  if (type == "bool") return fmt::format("{} * {} >= {}", dice, least + most, least);
  if (least > most) std::swap(least, most);
  if (type == "double") return fmt::format("{} + {} * {}", least, dice, most - least);
  std::string whole = fmt::format("{} + nu.floor({} * {})", least, dice, most - least + 1);
  if (type == "long") return whole;
  longest = most;
  return fmt::format("su.left({}, {})", letters, whole);
}

// SQLite does the counting and has the dice, which rules lack.
void add_stream(const Config& parameters, std::int64_t channels, DataxTranslation& job) {
  std::vector<std::string> cells = {"n"};
  Columns columns;
  for (const Config& column : parameters.required("column").items()) {
    const std::string type = Columns::type_of(column);
    if (column["value"] || !column["random"]) {
      columns.add(type,
                  Columns::convert(type, rule_text(column.required("value").text()), column["dateFormat"]));
      continue;
    }
    const std::string name = fmt::format("random{}", cells.size());
    std::int64_t longest = 0;
    columns.add(type, random_value(column, "record." + name, fmt::format("record.{}_text", name), longest));
    cells.push_back(fmt::format(
        "(random() & 9007199254740991) / 9007199254740992.0 AS {0}, hex(randomblob({1})) AS {0}_text", name,
        longest / 2 + 1));
  }
  const double count =
      static_cast<double>(parameters.required("sliceRecordCount").count()) * static_cast<double>(channels);
  add_source({{"url", "sqlite::memory:"},
              {"query", fmt::format("WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM "
                                    "counter LIMIT {:.0f}) SELECT {} FROM counter",
                                    count, fmt::join(cells, ", "))}},
             job);
  columns.finish(job);
}

}  // namespace

void add_reader(const Config& reader, std::int64_t channels, DataxTranslation& job) {
  const std::string name =
      reader.required("name").choice({"mysqlreader", "postgresqlreader", "txtfilereader", "streamreader"});
  const Config parameters = reader.required("parameter");
  if (name == "txtfilereader") return add_file_source(parameters, job);
  if (name == "streamreader") return add_stream(parameters, channels, job);
  add_database_source(parameters, job);
}

}  // namespace edgemill::compat
