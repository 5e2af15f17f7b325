// From YAML to a Job. Only the shape is checked here; check() judges what the job means.
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "core/names.h"
#include "edgemill/job.h"
#include "job/yaml_text.h"
#include "job/yaml_value.h"

namespace edgemill {
namespace {

using job::Fields;
using job::Value;

constexpr std::size_t max_job_bytes = 4 << 20;

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number >= 0 ? std::optional(number) : std::nullopt;
}

std::string name_of(const std::optional<Value>& value) { return value ? value->name() : ""; }

// One name or a list of them. Empty if any is spoilt, so that the rest is not mistaken for the whole.
std::vector<std::string> read_names(const std::optional<Value>& value) {
  std::vector<std::string> names;
  if (!value) return names;
  for (const Value& item : value->items()) names.push_back(item.name());
  if (names.empty()) value->mistake(quote(value->key()) + " is an empty list", "list at least one");
  if (std::ranges::any_of(names, &std::string::empty)) names.clear();
  return names;
}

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
  if (text->ends_with('%')) {
    const auto percentage = parse_number<double>(fold_name(text->substr(0, text->size() - 1)));
    if (percentage && *percentage <= 100) return RejectLimit{*percentage, true};
  } else if (const auto count = parse_number<std::int64_t>(*text)) {
    return RejectLimit{static_cast<double>(*count), false};
  }
  value->wrong("a number of rows or a percentage", "write it as 100 or 5%");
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

std::vector<std::string> read_header(const Value& value) {
  if (value.is_list()) return read_names(value);
  if (const auto text = value.text(); text && fold_name(*text) != "true") {
    value.wrong("a list of column names",
                "for a file with no header row write header: [src, dst]; for any other, leave it out");
  }
  return {};
}

SourceSpec read_source(const Value& value) {
  SourceSpec source{.name = value.key(), .line = value.line()};
  if (!value.is_map() && !value.is_absent()) {
    source.paths = read_names(value);
    return source;
  }
  Fields fields(value, "source " + quote(source.name), "{path: accounts.csv}");
  const bool is_remote = fields.unsupported({"url", "catalog", "query", "table"});
  fields.unsupported({"window", "cursor", "lookback", "order_by"});
  source.paths = read_names(is_remote ? fields.literal("path") : fields.required("path", "FILE"));
  source.format = name_of(fields.optional("format"));
  source.encoding = name_of(fields.optional("encoding"));
  source.delimiter = read_sign(fields.optional("delimiter"));
  if (const auto sign = fields.optional("quote")) source.quote = sign->text();
  if (source.quote == "none") source.quote = "";
  source.comment = name_of(fields.optional("comment"));
  if (const auto lines = fields.optional("skip_lines")) {
    const auto text = lines->text();
    if (text) source.skip_lines = parse_number<int>(*text);
    if (text && !source.skip_lines) lines->wrong("a number of lines");
  }
  if (const auto header = fields.optional("header")) source.header = read_header(*header);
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

void read_mode(const Value& value) {
  const auto mode = value.text();
  if (!mode || fold_name(*mode) == "append") return;
  if (find_name({"mirror", "delete"}, *mode)) {
    value.mistake(fmt::format("mode {} is not supported in this release", quote(*mode)), {});
  } else {
    value.wrong("append");
  }
}

void read_mapping(Fields& fields, MappingSpec& mapping) {
  mapping.source = name_of(fields.required("source", "SOURCE_NAME"));
  mapping.name = name_of(fields.optional("name"));
  if (const auto properties = fields.optional("properties"))
    mapping.properties = read_properties(*properties);
  if (const auto unfold = fields.literal("unfold")) {
    if (std::string name = unfold->name(); !name.empty()) mapping.unfold = {std::move(name), unfold->line()};
  }
  if (const auto optional = fields.optional("optional")) mapping.optional = optional->boolean() == true;
  mapping.max_rejects = read_reject_limit(fields.optional("max_rejects"));
  if (const auto mode = fields.optional("mode")) read_mode(*mode);
  fields.unsupported({"rules", "update"});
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
    if (const auto index = missing->choice({"create", "reject"})) {
      mapping.missing_vertex = *index == 0 ? MissingVertex::create : MissingVertex::reject;
    }
  }
  read_mapping(fields, mapping);
  fields.finish();
  return mapping;
}

std::vector<Value> mapping_list(const std::optional<Value>& value) {
  if (!value || value->is_absent()) return {};
  if (value->is_list()) return value->items();
  value->wrong("a list", "start each mapping with a dash, as in - label: NAME");
  return {};
}

}  // namespace

Job parse_job(const std::string& yaml, const std::filesystem::path& file, const Variables& variables) {
  Job job{.file = file.string(), .folder = file.has_parent_path() ? file.parent_path() : "."};
  job::ReadingContext context{job.file, variables, job.mistakes};
  Fields fields(Value(context, job::parse_yaml(yaml, job.file), "job", 0), "the job", {});

  job.into = name_of(fields.optional("into"));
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
  job.max_rejects = read_reject_limit(fields.optional("max_rejects"));
  fields.unsupported({"traversals", "schema", "tables"});
  fields.finish();

  std::ranges::stable_sort(job.mistakes, {}, &Problem::line);
  return job;
}

Job read_job(const std::filesystem::path& file, const Variables& variables) {
  const std::string fix = "give a YAML job file; `edgemill init FILE...` writes one for your data files";
  std::ifstream input(file, std::ios::binary);
  std::string yaml(max_job_bytes + 1, '\0');
  input.read(yaml.data(), std::ssize(yaml));
  if (!input && !input.eof()) {
    throw UsageError(Problem{.file = file.string(),
                             .what = fmt::format("cannot read the job: {}", std::strerror(errno)),
                             .fix = fix});
  }
  yaml.resize(input.gcount());
  if (yaml.size() > max_job_bytes) {
    throw UsageError(Problem{.file = file.string(),
                             .what = fmt::format("a job may have at most {} MiB", max_job_bytes >> 20),
                             .fix = fix});
  }
  return parse_job(yaml, file, variables);
}

}  // namespace edgemill
