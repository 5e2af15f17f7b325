#include "connectors/redis/description.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include <arrow/type.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "core/names.h"
#include "formats/json_config.h"

namespace edgemill::redis {
namespace {

[[noreturn]] void refuse(const std::string& what, const std::string& fix = "") {
  throw UsageError(Problem{.what = what, .fix = fix});
}

// Sets the field's types, and returns its kind of time, if any.
std::optional<TimeKind> read_type(const Config& written, Field& field) {
  static const std::map<std::string, int> integers = {
      {"tinyint", 8}, {"smallint", 16}, {"integer", 32}, {"int", 32}, {"bigint", 64}};
  static const std::map<std::string, Type> plain = {
      {"boolean", arrow::boolean()}, {"double", arrow::float64()},   {"real", arrow::float64()},
      {"varchar", arrow::utf8()},    {"varbinary", arrow::binary()}, {"double precision", arrow::float64()}};
  std::string name = fold_name(written.text());
  RE2::GlobalReplace(&name, R"(\s+)", " ");
  field.sql_type = name;
  RE2::GlobalReplace(&name, R"( ?([(),]) ?)", R"(\1)");
  std::string word;
  std::string zone;
  if (plain.contains(name)) {
    field.type = plain.at(name);
  } else if (integers.contains(name)) {
    field.integer_bits = integers.at(name);
    field.type = field.integer_bits == 64 ? arrow::int64() : arrow::int32();
  } else if (RE2::FullMatch(name, R"((?:var)?char\((\d+)\))", &field.most_characters)) {
    field.type = arrow::utf8();
  } else if (RE2::FullMatch(name, R"(decimal\(\d+,\d+\))")) {
    field.type = parse_type(name);
  } else if (RE2::FullMatch(name, R"((?:array|map)[(<].*[)>])")) {
    field.type = arrow::utf8();
    field.is_nested = true;
  } else if (name == "date") {
    field.type = arrow::date32();
    return TimeKind::date;
  } else if (RE2::FullMatch(name, R"((time|timestamp)(?:\(\d+\))? ?(?:(with time zone)|without time zone)?)",
                            &word, &zone)) {
    field.type = word == "time" ? arrow::utf8() : timestamp_type();
    if (word == "time") return zone.empty() ? TimeKind::time : TimeKind::zoned_time;
    return zone.empty() ? TimeKind::timestamp : TimeKind::zoned_timestamp;
  } else {
    refuse(quote(written.text()) + " is no type",
           suggest(name,
                   {"bigint", "integer", "smallint", "tinyint", "double", "boolean", "varchar", "varbinary",
                    "date", "time", "timestamp", "decimal(12,2)"},
                   "types"));
  }
  return std::nullopt;
}

void read_raw_mapping(const Config& written, Field& field) {
  static const std::map<std::string, int> widths = {{"byte", 1}, {"short", 2}, {"int", 4},
                                                    {"long", 8}, {"float", 4}, {"double", 8}};
  const std::string mapping = written["mapping"].text("0");
  std::optional<std::uint32_t> end;
  std::uint32_t start = 0;
  if (!RE2::FullMatch(mapping, R"((\d+)(?::(\d+))?)", &start, &end) || end.value_or(start) < start)
    refuse(fmt::format("the mapping {} is no range of bytes", quote(mapping)),
           "write it as START or START:END");
  field.start = start;
  field.end = end;
  const std::string format = fold_name(written["dataFormat"].text("byte"));
  if (!widths.contains(format))
    refuse(quote(format) + " is no dataFormat of raw", "use BYTE, SHORT, INT, LONG, FLOAT or DOUBLE");
  const std::size_t width = widths.at(format);
  const arrow::Type::type id = field.type->id();
  const bool is_text = (id == arrow::Type::STRING || id == arrow::Type::BINARY) && !field.is_nested;
  field.is_stored_as_float = format == "float" || format == "double";
  const bool fits = field.is_stored_as_float ? id == arrow::Type::DOUBLE
                    : is_text ? width == 1
                              : id == arrow::Type::BOOL || std::cmp_less_equal(8 * width, field.integer_bits);
  if (!fits)
    refuse(fmt::format("raw cannot read a {} as {}", format, field.sql_type),
           "change the type or the dataFormat");
  if (is_text) return;
  if (end && *end != start + width)
    refuse(fmt::format("the mapping {} is not the {} bytes of a {}", quote(mapping), width, format),
           "give the dataFormat of that width, or leave out the end");
  field.end = start + width;
}

void read_mapping(const Config& written, Format format, std::optional<TimeKind> time, Field& field) {
  const std::string mapping = written["mapping"].text();
  const std::string data_format = written["dataFormat"].text();
  if (format == Format::dummy)
    refuse("the dummy format decodes nothing", "give its group another dataFormat");
  if (time && (format == Format::raw || format == Format::avro))
    refuse("raw and avro have no dates or times", "read the number, as a bigint");
  if (format == Format::raw) return read_raw_mapping(written, field);
  if (!written["mapping"])
    refuse("it has no mapping", format == Format::csv
                                    ? R"(add "mapping": "0" for the first cell)"
                                    : fmt::format(R"(add "mapping": {})", quote(field.name)));
  if (time) {
    field.time.emplace(*time, data_format, written["formatHint"].text(), format != Format::json);
  } else if (format != Format::hash && !data_format.empty() && data_format != "_default") {
    refuse(fmt::format("the dataFormat {} does not apply to {}", quote(data_format), field.sql_type),
           "remove it");
  }
  if (format == Format::csv) {
    if (!RE2::FullMatch(mapping, R"(\s*(\d{1,9})\s*)", &field.start))
      refuse(fmt::format("the mapping {} is no position", quote(mapping)), "count the cells from 0");
  } else if (format == Format::hash) {
    field.path = {mapping};
  } else {
    for (const auto step : std::views::split(mapping, '/')) {
      if (!step.empty()) field.path.emplace_back(step.begin(), step.end());
    }
  }
}

class DescriptionReader {
 public:
  DescriptionReader(const std::filesystem::path& file, Table& table) : file_(file), table_(table) {}

  Group read_group(const Config& written, Origin origin) {
    // In the order of Format.
    std::vector<std::string> formats = {"dummy", "raw", "csv", "json", "avro", "hash", "zset"};
    if (!written) return {};
    const std::string name = written.required("dataFormat").text();
    Group group{static_cast<Format>(std::ranges::find(formats, name) - formats.begin())};
    std::erase(formats, origin == Origin::key_field ? "hash" : "zset");
    if (std::ranges::count(formats, name) == 0) {
      table_.mistake = {.file = file_,
                        .what = fmt::format("{} is no dataFormat for a {}", quote(name),
                                            origin == Origin::key_field ? "key" : "value"),
                        .fix = suggest(name, formats, "formats")};
      group.format = Format::dummy;
    }
    if (group.format == Format::zset) {
      table_.sorted_set = written.required("name").text();
      return group;
    }
    if (group.format == Format::avro) read_reader_schema(written["dataSchema"], group);
    if (group.format != Format::dummy && !written["fields"])
      written["fields"].refuse("is missing", "list the columns");
    for (const Config& field : written["fields"].items()) read_field(field, group.format, origin);
    return group;
  }

 private:
  void read_reader_schema(const Config& written, Group& group) {
    if (!written) return;
    try {
      std::string path = written.text();
      RE2::Replace(&path, "^file:(//)?", "");
      group.schema = avro::read_schema(find_beside(file_, ".", path));
    } catch (const UsageError& error) {
      table_.mistake = error.problems()[0];
    }
  }

  void read_field(const Config& written, Format format, Origin origin) {
    Field& field =
        table_.fields.emplace_back(Field{.name = written.required("name").text(), .origin = origin});
    field.is_hidden = written["hidden"].boolean(false);
    field.comment = written["comment"].text();
    const Config type = written.required("type");
    try {
      read_mapping(written, format, read_type(type, field), field);
    } catch (const UsageError& error) {
      field.mistake = error.problems()[0];
      field.mistake->file = file_;
      field.mistake->column_name = field.name;
      if (!field.type) field.type = arrow::utf8();
    }
  }

  const std::filesystem::path& file_;
  Table& table_;
};

Table start_table(const std::string& schema, const std::string& name, const Settings& settings) {
  Table table{fold_name(schema), fold_name(name)};
  if (settings.has_key_prefixes)
    table.prefix = (table.schema == "default" ? "" : table.schema + settings.delimiter) + table.name +
                   settings.delimiter;
  return table;
}

void add_internal_columns(Table& table, const Settings& settings) {
  const std::vector<std::tuple<const char*, const char*, Type, const char*>> columns = {
      {"_key", "varchar", arrow::utf8(), "The whole key"},
      {"_value", "varchar", arrow::utf8(), "The whole value, if it is a string"},
      {"_value_corrupt", "boolean", arrow::boolean(), "Whether the value cannot be parsed"},
      {"_value_length", "bigint", arrow::int64(), "The bytes of _value"},
      {"_key_corrupt", "boolean", arrow::boolean(), "Whether the key cannot be parsed"},
      {"_key_length", "bigint", arrow::int64(), "The bytes of _key"}};
  for (int origin = 0; const auto& [name, sql_type, type, comment] : columns) {
    table.fields.push_back({.name = name,
                            .origin = static_cast<Origin>(origin++),
                            .sql_type = sql_type,
                            .type = type,
                            .integer_bits = type->id() == arrow::Type::INT64 ? 64 : 0,
                            .is_hidden = settings.hides_internal_columns,
                            .comment = comment});
  }
}

}  // namespace

void Table::check(const std::vector<int>& used) const {
  if (mistake) throw UsageError(*mistake);
  std::vector<Problem> problems;
  for (const int field : used) {
    if (fields[field].mistake) problems.push_back(*fields[field].mistake);
  }
  if (!problems.empty()) throw UsageError(std::move(problems));
}

Table parse_description(const std::string& json, const std::filesystem::path& file,
                        const Settings& settings) {
  const Config written(file, json);
  Table table = start_table(written["schemaName"].text(settings.default_schema),
                            written.required("tableName").text(), settings);
  if (table.name.empty()) written["tableName"].refuse("is empty");
  DescriptionReader reader(file, table);
  table.key = reader.read_group(written["key"], Origin::key_field);
  table.value = reader.read_group(written["value"], Origin::value_field);
  table.prefix = table.key.format == Format::zset ? "" : written["key"]["prefix"].text(table.prefix);
  add_internal_columns(table, settings);
  std::set<std::string> names;
  for (const Field& field : table.fields) {
    if (!names.insert(fold_name(field.name)).second)
      throw UsageError(
          Problem{.file = file, .what = "two columns are named " + quote(field.name), .fix = "rename one"});
  }
  return table;
}

Table dummy_table(const std::string& name, const Settings& settings) {
  const std::size_t dot = name.find('.');
  Table table = start_table(dot == std::string::npos ? settings.default_schema : name.substr(0, dot),
                            name.substr(dot + 1), settings);
  add_internal_columns(table, settings);
  return table;
}

}  // namespace edgemill::redis
