#include "compat/hugegraph/inputs.h"

#include <chrono>
#include <set>

#include <arrow/type.h>
#include <arrow/util/uri.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "compat/hugegraph/input_files.h"
#include "connectors/source_opener.h"
#include "core/small_file.h"

namespace edgemill::compat {
namespace {

namespace fs = std::filesystem;

constexpr const char* text_keys =
    "type header charset list_format batch_size format delimiter date_format extra_date_formats time_zone "
    "skipped_line skipped_line_regex ";

void add_format(const Config& input, LoaderInput& to) {
  const std::string format = input["format"].choice({"CSV", "TEXT", "JSON"});
  if (input["header"] && input["header"].items().empty())
    input["header"].refuse("is empty", "list the columns, or leave it out");
  if (format == "json") {
    to.cells = LoaderInput::json;
    to.source["format"] = "jsonl";
    to.list_format["arrays"] = "json";
    return;
  }
  const std::string delimiter = input["delimiter"].text(format == "csv" ? "," : "\t");
  if (format == "csv" && delimiter != ",")
    input["delimiter"].refuse("must be a comma for CSV", "use the format TEXT");
  if (to.list_format.value("elem_delimiter", "") == delimiter)
    input["list_format"].refuse("has the delimiter of the cells as its elem_delimiter");
  to.source.update({{"format", "lines"}, {"delimiter", delimiter}});
  if (format == "text") to.source["quote"] = "none";
  const std::vector<std::string> header = input["header"].texts();
  if (std::set(header.begin(), header.end()).size() < header.size())
    input["header"].refuse("has a name twice");
  if (!header.empty()) to.source["header"] = to.columns = header;
}

void add_files(const Config& input, bool is_hdfs, LoaderInput& to) {
  input.allow_only(std::string(text_keys) + "path file_filter dir_filter compression split_count" +
                   (is_hdfs ? " core_site_path hdfs_site_path kerberos_config" : ""));
  const std::string compression =
      input["compression"].choice({"NONE", "GZIP", "BZ2", "XZ", "LZMA", "Z", "DEFLATE", "SNAPPY_RAW",
                                   "SNAPPY_FRAMED", "LZ4_BLOCK", "LZ4_FRAMED", "ORC", "PARQUET"});
  if (compression == "orc" || compression == "parquet") {
    to.cells = LoaderInput::typed;
    to.source["format"] = compression;
  } else {
    add_format(input, to);
    static const std::map<std::string, std::string> unmarked = {{"lzma", "lzma"},
                                                                {"deflate", "deflate"},
                                                                {"snappy_raw", "hadoop-snappy"},
                                                                {"lz4_block", "lz4-block"}};
    if (unmarked.contains(compression)) to.source["compression"] = unmarked.at(compression);
    if (input["charset"]) to.source["encoding"] = input["charset"].text();
    input["skipped_line"].allow_only("regex");
    const std::string skipped =
        input["skipped_line"]["regex"].text(input["skipped_line_regex"].text("(^#|^//).*|"));
    if (!skipped.empty()) to.source["skip_pattern"] = skipped;
  }
}

void add_database(const Config& input, LoaderInput& to, Variables& secrets) {
  input.allow_only(
      "type header charset list_format batch_size vendor url database username password table custom_sql "
      "driver schema where");
  const std::string vendor = lower_case(input.required("vendor").text());
  if (vendor != "mysql" && vendor != "postgresql")
    input["vendor"].refuse("is neither MYSQL nor POSTGRESQL",
                           "read other databases through ODBC, in an ordinary job");
  std::string server;
  std::string options;
  if (!RE2::FullMatch(input.required("url").text(), R"((jdbc:\w+://[^/?@]+)[^?@]*(\?.*)?)", &server,
                      &options))
    input["url"].refuse("is not of the form jdbc:VENDOR://HOST:PORT");
  std::string table = input["custom_sql"] ? "" : input.required("table").text();
  if (vendor == "postgresql" && input["schema"] && table.find('.') == std::string::npos)
    table = input["schema"].text() + '.' + table;
  const std::string where = input["where"].text();
  to.source = {{"url", fmt::format("{}/{}{}", server,
                                   arrow::util::UriEscape(input.required("database").text()), options)},
               {"client", {{"user", input.required("username").text()}}},
               {"query", input["custom_sql"].text(fmt::format("SELECT * FROM {}{}", table,
                                                              where.empty() ? "" : " WHERE " + where))}};
  if (const std::string password = input["password"].text(); !password.empty())
    to.source["client"]["password"] = keep_secret(secrets, "INPUT_PASSWORD", password);
  // As JDBC takes a time that has no zone.
  to.source["time_zone"] = to.time_zone = std::chrono::current_zone()->name();
  to.cells = LoaderInput::typed;
  to.is_sql = true;
}

void add_topic(const Config& input, LoaderInput& to) {
  input.allow_only(std::string(text_keys) + "bootstrap_server topic group from_beginning early_stop");
  input.required("format");
  add_format(input, to);
  to.source["url"] =
      fmt::format("kafka://{}/{}", input.required("bootstrap_server").text(), input.required("topic").text());
  to.is_stream = true;
  to.never_ends = !input["early_stop"].boolean(false);
}

std::string zone_of(const std::string& java_zone) {
  std::string sign;
  std::string hours;
  std::string minutes;
  return RE2::FullMatch(java_zone, R"((?:GMT|UTC)([-+])(\d\d??)(?::?(\d\d))?)", &sign, &hours, &minutes)
             ? fmt::format("{}{:0>2}:{:0>2}", sign, hours, minutes)
             : java_zone;
}

}  // namespace

LoaderInput translate_input(const Config& input, bool lists_files, Variables& secrets) {
  LoaderInput to{.source = Json::object(),
                 .date_formats = input["extra_date_formats"].texts(),
                 .time_zone = zone_of(input["time_zone"].text("GMT+8"))};
  to.date_formats.insert(to.date_formats.begin(), input["date_format"].text("yyyy-MM-dd HH:mm:ss"));
  if (const Config list = input["list_format"]) {
    list.allow_only("start_symbol end_symbol elem_delimiter ignored_elems");
    to.list_format = {{"start_symbol", list["start_symbol"].text()},
                      {"end_symbol", list["end_symbol"].text()},
                      {"elem_delimiter", list["elem_delimiter"].text("|")},
                      {"ignored_elems",
                       list["ignored_elems"] ? list["ignored_elems"].texts() : std::vector<std::string>{""}}};
  }
  if (lower_case(input.required("type").text()) == "graph")
    input["type"].refuse("is graph, which is not supported",
                         "copy a graph with `edgemill init hugegraph://HOST:PORT/GRAPH`");
  const std::string type = input["type"].choice({"file", "hdfs", "jdbc", "kafka"});
  type == "jdbc"    ? add_database(input, to, secrets)
  : type == "kafka" ? add_topic(input, to)
                    : add_files(input, type == "hdfs", to);
  if (lists_files && !to.source.contains("url"))
    to.source["path"] = type == "hdfs" ? list_hdfs_files(input) : list_local_files(input);
  to.source["infer_types"] = false;
  return to;
}

void read_failures_instead(LoaderInput& input, const fs::path& failures) {
  Json source = {{"path", fs::exists(failures) ? Json::array({fs::absolute(failures)}) : Json::array()},
                 {"format", input.cells == LoaderInput::text ? "lines" : "jsonl"},
                 {"skip_pattern", "#### .*|"},
                 {"infer_types", false}};
  for (const char* key : {"delimiter", "quote", "encoding", "header"}) {
    if (input.source.contains(key)) source[key] = input.source[key];
  }
  if (const fs::path header = fs::path(failures).replace_extension(".header");
      input.cells == LoaderInput::text && fs::exists(header))
    source["header"] = input.columns = Config(header, read_small_file(header)).texts();
  // A row that had types is kept as JSON.
  if (input.cells == LoaderInput::typed) {
    input.cells = LoaderInput::json;
    input.list_format["arrays"] = "json";
    input.date_formats.push_back("yyyy-MM-dd");
  }
  input.source = std::move(source);
  input.is_stream = input.never_ends = false;
}

std::int64_t probe(LoaderInput& input, const Variables& secrets, std::int64_t most) {
  const Job job = parse_job(to_yaml({{"sources", {{"input", input.source}}}}), "", secrets);
  if (!job.mistakes.empty()) throw UsageError(job.mistakes);
  const auto source = SourceOpener(job).open(job.sources.at(0), {});
  const SourceDescription description = source->describe({});
  if (!description.columns.empty()) input.columns.clear();
  for (const SourceColumn& column : description.columns) {
    input.columns.push_back(column.name);
    if (column.type->id() == arrow::Type::INT64) input.integer_columns.push_back(column.name);
  }
  // The first file's header holds for all.
  if (input.cells == LoaderInput::text && !input.columns.empty()) input.source["header"] = input.columns;
  std::int64_t rows = 0;
  for (const auto& split : source->splits()) {
    if (rows >= most) break;
    const auto reader = split->open({});
    for (auto block = reader->next(); block && rows < most; block = reader->next())
      rows += block->decode()->count;
  }
  return std::min(rows, most);
}

}  // namespace edgemill::compat
