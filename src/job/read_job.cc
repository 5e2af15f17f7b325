// From YAML to a Job. Only the shape is checked here; check() judges what the job means.
#include <algorithm>

#include <cmath>

#include <fmt/format.h>

#include "core/names.h"
#include "core/small_file.h"
#include "edgemill/job.h"
#include "job/read_traversal.h"
#include "job/read_values.h"
#include "job/update_names.h"
#include "job/yaml_text.h"

namespace edgemill {
namespace {

using job::Fields;
using job::name_of;
using job::parse_number;
using job::read_names;
using job::read_number;
using job::Value;

std::vector<ColumnRef> read_columns(const std::optional<Value>& value) {
  std::vector<ColumnRef> columns;
  for (std::string& name : read_names(value)) columns.push_back({std::move(name), value->line()});
  return columns;
}

std::string read_sign(const std::optional<Value>& value) {
  std::string sign = name_of(value);
  if (sign == "\\t" || fold_name(sign) == "tab") return "\t";
  return fold_name(sign) == "space" ? " " : sign;
}

std::optional<RejectLimit> read_reject_limit(const std::optional<Value>& value) {
  const auto text = value ? value->text() : std::nullopt;
  if (!text) return std::nullopt;
  if (*text == "unlimited") return RejectLimit{INFINITY, false};
  if (text->ends_with('%')) {
    const auto percentage = parse_number<double>(fold_name(text->substr(0, text->size() - 1)));
    if (percentage && *percentage <= 100) return RejectLimit{*percentage, true};
  } else if (const auto count = parse_number<std::int64_t>(*text)) {
    return RejectLimit{static_cast<double>(*count), false};
  }
  value->wrong("a number of rows or a percentage", "write it as 100, 5% or unlimited");
  return std::nullopt;
}

Spelling read_spelling(Fields& fields) {
  Spelling spelling;
  if (const auto values = fields.literal("null_values")) {
    for (const Value& item : values->items()) {
      auto text = item.text();
      // In double quotes, YAML takes the \N of database dumps for the control character NEL.
      if (text == "\x85" || text == "\u0085") text = "\\N";
      if (text) spelling.null_values.push_back(*text);
    }
  }
  spelling.date_format = name_of(fields.optional("date_format"));
  spelling.timestamp_format = name_of(fields.optional("timestamp_format"));
  spelling.time_zone = name_of(fields.optional("time_zone"));
  spelling.decimal_mark = name_of(fields.optional("decimal_mark"));
  spelling.thousands_mark = read_sign(fields.optional("thousands_mark"));
  spelling.list_separator = read_sign(fields.optional("list_separator"));
  spelling.blob_format = name_of(fields.optional("blob_format"));
  return spelling;
}

void read_header(const Value& value, SourceSpec& source) {
  if (value.is_list()) {
    source.header = read_names(value);
  } else if (const auto text = value.text(); text && fold_name(*text) != "true") {
    source.has_header = false;
    if (fold_name(*text) == "false") return;
    value.wrong("a list of column names",
                "for a file with no header row write header: [src, dst]; for any other, leave it out");
  }
}

std::optional<std::string> read_quote(const std::optional<Value>& value) {
  const auto sign = value ? value->text() : std::nullopt;
  return sign == "none" ? "" : sign;
}

WindowSpec read_window(const Value& value) {
  Fields fields(value, "a window", "{rows: 1000} or {seconds: 5}");
  const auto rows = fields.optional("rows");
  const auto seconds = fields.optional("seconds");
  WindowSpec window{.rows = read_number<std::int64_t>(rows, "a number of rows from 1", 1).value_or(0),
                    .seconds = read_number<double>(seconds, "a number of seconds above 0", 1e-6).value_or(0),
                    .column = name_of(fields.optional("column"))};
  fields.finish();
  if (value.is_map() && !seconds && (!rows || !window.column.empty())) {
    value.mistake(rows ? "a window with a column needs seconds" : "a window needs rows or seconds",
                  "write it as {rows: 1000} or {seconds: 5}");
  }
  return window;
}

SourceSpec read_source(const Value& value) {
  SourceSpec source{.name = value.key(), .line = value.line()};
  if (!value.is_map() && !value.is_absent()) {
    source.paths = read_names(value);
    return source;
  }
  Fields fields(value, "source " + quote(source.name), "{path: accounts.csv}");
  const auto url = fields.optional("url");
  const auto graph = fields.optional("graph");
  const auto catalog = fields.optional("catalog");
  const bool is_remote = url || graph || catalog;
  source.catalog = name_of(catalog);
  source.avro_schema = name_of(fields.optional("avro_schema"));
  source.gora_mapping = name_of(fields.optional("gora_mapping"));
  source.url = graph ? "graph:" + name_of(graph) : name_of(url);
  source.label = name_of(fields.literal("label"));
  source.from = name_of(fields.literal("from"));
  source.to = name_of(fields.literal("to"));
  source.client = job::read_settings(fields.optional("client"));
  source.table = name_of(fields.literal("table"));
  source.query = name_of(fields.optional("query"));
  source.order_by = read_names(fields.optional("order_by"));
  source.split_by = name_of(fields.optional("split_by"));
  source.cursor = name_of(fields.optional("cursor"));
  source.lookback = name_of(fields.optional("lookback"));
  if (const auto window = fields.optional("window")) source.window = read_window(*window);
  source.paths = read_names(is_remote ? fields.literal("path") : fields.required("path", "FILE"));
  source.format = name_of(fields.optional("format"));
  source.encoding = name_of(fields.optional("encoding"));
  source.delimiter = read_sign(fields.optional("delimiter"));
  source.quote = read_quote(fields.optional("quote"));
  source.comment = name_of(fields.optional("comment"));
  source.skip_pattern = name_of(fields.optional("skip_pattern"));
  source.compression = name_of(fields.optional("compression"));
  source.skip_lines = read_number<int>(fields.optional("skip_lines"), "a number of lines");
  if (const auto header = fields.optional("header")) read_header(*header, source);
  if (const auto infers = fields.optional("infer_types")) source.infers_types = infers->boolean() != false;
  source.spelling = read_spelling(fields);
  fields.finish();
  return source;
}

PropertySpec read_property(const Value& value) {
  PropertySpec property{.name = value.key(), .line = value.line()};
  if (value.is_map()) {
    Fields fields(value, "property " + quote(property.name), "{type: string, column: NAME}");
    property.type = name_of(fields.optional("type"));
    property.column = name_of(fields.literal("column"));
    fields.finish();
  } else if (value.is_list()) {
    value.wrong("a type", "write a list type as list<string>");
  } else if (!value.is_absent()) {
    property.type = value.name();
  }
  return property;
}

std::vector<PropertySpec> read_properties(const Value& value) {
  std::vector<PropertySpec> properties;
  if (!value.is_map() && !value.is_list()) {
    value.wrong("a map or a list",
                "write {NAME: TYPE}, [NAME] or, for none, {}; leave it out for all columns");
    return properties;
  }
  for (const Value& item : value.items()) {
    if (item.is_map()) {
      for (const Value& entry : item.entries()) properties.push_back(read_property(entry));
    } else if (std::string name = item.name(); !name.empty()) {
      properties.push_back({.name = std::move(name), .line = item.line()});
    }
  }
  return properties;
}

VertexRef read_vertex_ref(Fields& fields, int line) {
  return {.label = name_of(fields.required("label", "NAME")),
          .id = read_columns(fields.required("id", "COLUMN")),
          .id_type = read_names(fields.optional("id_type")),
          .line = line};
}

VertexRef read_end(Fields& edge, const std::string& key) {
  const std::string example = "{label: VERTEX_LABEL, id: COLUMN}";
  const auto value = edge.required(key, example);
  if (!value) return {};
  Fields fields(*value, quote(key), example);
  VertexRef end = read_vertex_ref(fields, value->line());
  fields.finish();
  return end;
}

void read_mapping(Fields& fields, MappingSpec& mapping, const std::string& properties_key = "properties") {
  mapping.source = name_of(fields.required("source", "SOURCE_NAME"));
  mapping.name = name_of(fields.optional("name"));
  if (const auto properties = fields.optional(properties_key))
    mapping.properties = read_properties(*properties);
  if (const auto unfold = fields.literal("unfold")) {
    if (std::string name = unfold->name(); !name.empty()) mapping.unfold = {std::move(name), unfold->line()};
  }
  if (const auto optional = fields.optional("optional")) mapping.optional = optional->boolean() == true;
  mapping.max_rejects = read_reject_limit(fields.optional("max_rejects"));
  if (const auto mode = fields.optional("mode"))
    mapping.mode = static_cast<Mode>(mode->choice({"append", "mirror", "delete"}).value_or(0));
  for (const Value& entry : job::read_entries(fields.optional("update"), "{amount: sum}")) {
    mapping.updates.push_back(
        {entry.key(), static_cast<Update>(entry.choice(job::update_names).value_or(0)), entry.line()});
  }
  if (const auto rules = fields.optional("rules"); rules && !rules->is_absent()) {
    for (const Value& item : rules->items()) mapping.rules.push_back(item.rule().value_or(Rule()));
  }
}

VertexMapping read_vertex_mapping(const Value& value) {
  Fields fields(value, "a vertex mapping", "{label: NAME, source: SOURCE_NAME, id: COLUMN}");
  VertexMapping mapping;
  mapping.line = value.line();
  mapping.vertex = read_vertex_ref(fields, value.line());
  read_mapping(fields, mapping);
  fields.finish();
  return mapping;
}

EdgeMapping read_edge_mapping(const Value& value) {
  Fields fields(value, "an edge mapping", "{label: NAME, source: SOURCE_NAME, from: {...}, to: {...}}");
  EdgeMapping mapping;
  mapping.line = value.line();
  mapping.label = name_of(fields.required("label", "NAME"));
  mapping.from = read_end(fields, "from");
  mapping.to = read_end(fields, "to");
  if (const auto key = fields.literal("key")) {
    mapping.key = key->items().empty() ? std::vector<ColumnRef>() : read_columns(key);
  }
  if (const auto missing = fields.optional("missing_vertex")) {
    if (const auto index = missing->choice({"reject", "create", "allow"}))
      mapping.missing_vertex = static_cast<MissingVertex>(*index);
  }
  read_mapping(fields, mapping);
  fields.finish();
  return mapping;
}

TableMapping read_table_mapping(const Value& value) {
  Fields fields(value, "a table", "{source: SOURCE_NAME, into: FILE}");
  TableMapping mapping;
  mapping.line = value.line();
  mapping.into = name_of(fields.required("into", "FILE"));
  mapping.table = name_of(fields.literal("table"));
  mapping.cypher = name_of(fields.optional("cypher"));
  mapping.avro_schema = name_of(fields.optional("avro_schema"));
  mapping.gora_mapping = name_of(fields.optional("gora_mapping"));
  mapping.compression = name_of(fields.optional("compression"));
  const bool is_records = !mapping.avro_schema.empty() && mapping.into.find(':') != std::string::npos;
  if (mapping.table.empty() && mapping.cypher.empty() && !is_records && !mapping.into.ends_with('/'))
    mapping.mode = Mode::mirror;
  mapping.names = read_names(fields.optional("names"));
  mapping.key = read_names(fields.optional("key"));
  if (const auto conflict = fields.optional("on_conflict"))
    mapping.on_conflict =
        static_cast<Conflict>(conflict->choice({"reject", "update", "replace"}).value_or(0));
  mapping.before = read_names(fields.optional("before"));
  mapping.after = read_names(fields.optional("after"));
  mapping.client = job::read_settings(fields.optional("client"));
  mapping.format = name_of(fields.optional("format"));
  mapping.encoding = name_of(fields.optional("encoding"));
  mapping.delimiter = read_sign(fields.optional("delimiter"));
  mapping.quote = read_quote(fields.optional("quote"));
  if (const auto text = fields.literal("null_value")) mapping.null_value = text->text().value_or("");
  if (const auto header = fields.optional("header")) mapping.has_header = header->boolean() != false;
  if (const auto guard = fields.optional("guard_formulas")) mapping.guard_formulas = guard->boolean() == true;
  read_mapping(fields, mapping, "columns");
  fields.finish();
  return mapping;
}

Rate read_rate(const Value& value) {
  Fields fields(value, "max_rate", "{rows: 1000} or {bytes: 1000000}");
  const Rate rate{read_number<double>(fields.optional("rows"), "a number of rows a second").value_or(0),
                  read_number<double>(fields.optional("bytes"), "a number of bytes a second").value_or(0)};
  fields.finish();
  return rate;
}

std::optional<int> read_shards(const std::optional<Value>& value) {
  const std::string expected = "a whole number from 1 to " + std::to_string(most_shards);
  const auto shards = read_number<int>(value, expected, 1);
  if (shards.value_or(1) <= most_shards) return shards;
  value->wrong(expected);
  return std::nullopt;
}

std::optional<Retention> read_retention(const Value& value) {
  try {
    const auto text = value.text();
    return text ? std::optional(parse_retention(*text)) : std::nullopt;
  } catch (const UsageError&) {
    value.wrong("a number of versions or a span of time", "write it as 100, 12h or 7d");
    return std::nullopt;
  }
}

std::vector<Value> mapping_list(const std::optional<Value>& value) {
  if (!value || value->is_absent()) return {};
  if (value->is_list()) return value->items();
  value->wrong("a list", value->key() == "traversals" ? "start each traversal with a dash, as in - name: NAME"
                         : value->key() == "tables" ? "start each table with a dash, as in - source: NAME"
                                                    : "start each mapping with a dash, as in - label: NAME");
  return {};
}

}  // namespace

Job parse_job(const std::string& yaml, const std::filesystem::path& file, const Variables& variables) {
  Job job{.file = file.string(), .folder = file.has_parent_path() ? file.parent_path() : "."};
  job::ReadingContext context{job.file, variables, job.mistakes, yaml};
  Fields fields(Value(context, job::parse_yaml(yaml, job.file), "job", 0), "the job", {});

  job.into = name_of(fields.optional("into"));
  job.client = job::read_settings(fields.optional("client"));
  if (const auto sources = fields.required("sources", "{NAME: {path: FILE}}")) {
    if (sources->is_map()) {
      for (const Value& source : sources->entries()) job.sources.push_back(read_source(source));
    } else {
      sources->wrong("a map of names", "write it as sources: {accounts: {path: accounts.csv}}");
    }
  }
  for (const Value& item : mapping_list(fields.optional("vertices"))) {
    job.vertices.push_back(read_vertex_mapping(item));
  }
  for (const Value& item : mapping_list(fields.optional("edges")))
    job.edges.push_back(read_edge_mapping(item));
  for (const Value& item : mapping_list(fields.optional("tables")))
    job.tables.push_back(read_table_mapping(item));
  if (const auto rate = fields.optional("max_rate")) job.max_rate = read_rate(*rate);
  job.max_rejects = read_reject_limit(fields.optional("max_rejects"));
  for (const Value& item : mapping_list(fields.optional("traversals")))
    job.traversals.push_back(job::read_traversal(item));
  if (const auto keep = fields.optional("keep")) job.keep = read_retention(*keep);
  job.shards = read_shards(fields.optional("shards"));
  fields.finish();

  std::ranges::stable_sort(job.mistakes, {}, &Problem::line);
  return job;
}

Job read_job(const std::filesystem::path& file, const Variables& variables) {
  return parse_job(
      read_small_file(file, "give a YAML job file; `edgemill init FILE...` writes one for your data files"),
      file, variables);
}

}  // namespace edgemill
