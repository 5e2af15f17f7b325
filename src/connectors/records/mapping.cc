#include "connectors/records/mapping.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/records/web_page.h"
#include "core/names.h"
#include "core/schema.h"
#include "formats/xml_file.h"

namespace edgemill::records {
namespace {

class MappingFile : XmlFile {
 public:
  explicit MappingFile(const std::filesystem::path& file) : XmlFile(file) {}

  void read(Mapping& mapping) const {
    const avro::Node& record = mapping.schema.root();
    const pugi::xml_node element = find_class(record.name);
    const std::string key_class = element.attribute("keyClass").as_string("java.lang.String");
    mapping.has_integer_key = RE2::FullMatch(key_class, R"((java\.lang\.)?(Long|Integer|Short))");
    if (!mapping.has_integer_key && !RE2::FullMatch(key_class, R"(.*(String|Utf8))"))
      refuse(element.offset_debug(), quote(key_class) + " cannot be a key",
             "use java.lang.String or java.lang.Long");
    mapping.table = element.attribute("table").as_string(mapping.table.c_str());
    if (!element.child("primarykey"))
      refuse(element.offset_debug(), "the class has no primarykey", R"(add <primarykey column="id"/>)");
    mapping.columns = {read_column(element.child("primarykey"), nullptr)};
    std::set<std::string> names = {fold_name(mapping.columns[0].name)};
    for (const pugi::xml_node field : element.children("field")) {
      const std::string name = field.attribute("name").as_string();
      const avro::Field* found = find_named(record.fields, name);
      if (found == nullptr)
        refuse(field.offset_debug(), fmt::format("{} has no field {}", record.name, quote(name)),
               suggest(name, names_of(record.fields), "fields"));
      const bool is_repeated = std::ranges::count(mapping.columns, found, &MappedColumn::field) > 0;
      if (is_repeated ||
          !names.insert(fold_name(mapping.columns.emplace_back(read_column(field, found)).name)).second)
        refuse(field.offset_debug(), "this field or its column is mapped twice", "remove one");
    }
    std::ranges::sort(mapping.columns.begin() + 1, mapping.columns.end(), {}, &MappedColumn::field);
  }

 private:
  pugi::xml_node find_class(const std::string& name) const {
    std::vector<std::string> names;
    for (const pugi::xml_node element : root().children("class")) {
      if (names.emplace_back(element.attribute("name").as_string()) == name) return element;
    }
    refuse(0, "no class is named " + quote(name), suggest(name, names, "classes"));
  }

  MappedColumn read_column(const pugi::xml_node& element, const avro::Field* field) const {
    MappedColumn column{field, element.attribute("column").as_string(), 0,
                        element.attribute("jdbc-type").as_string()};
    for (const char* size : {"scale", "length"}) {
      int number = 0;
      if (!RE2::FullMatch(element.attribute(size).as_string("0"), R"(\s*(-?\d+)\s*)", &number))
        refuse(element.offset_debug(), fmt::format("the {} is no whole number", size));
      if (number > 0) column.length = number;
    }
    if (RE2::FullMatch(column.sql_type, R"((?i)varchar ?\((\d+)\))", &column.length))
      column.sql_type = "VARCHAR";
    if (column.name.empty()) refuse(element.offset_debug(), "this has no column", R"(add column="NAME")");
    if (!RE2::FullMatch(column.sql_type, R"([\w ]*(\(\d+(, ?\d+)?\))?[\w ]*)"))
      refuse(element.offset_debug(), quote(column.sql_type) + " is no type of SQL");
    return column;
  }
};

}  // namespace

std::string key_name(const Mapping& mapping) {
  std::string name = mapping.columns.empty() ? "id" : mapping.columns[0].name;
  while (find_name(names_of(mapping.schema.root().fields), name)) name.insert(0, "_");
  return name;
}

Mapping read_mapping(const RecordStoreOptions& options, const std::filesystem::path& folder) {
  Mapping mapping{options.schema == nutch_schema ? web_page_schema()
                                                 : avro::read_schema(folder / options.schema)};
  const avro::Node& record = mapping.schema.root();
  if (record.fields.empty())
    throw UsageError(
        Problem{.file = options.schema, .what = "this is not the schema of a record with fields"});
  mapping.table = mapping.is_of_pages() ? "webpage" : avro::short_name(record);
  if (!options.mapping.empty()) {
    MappingFile((folder / options.mapping).lexically_normal()).read(mapping);
  } else {
    mapping.columns = {{.name = key_name(mapping)}};
    for (const avro::Field& field : record.fields) mapping.columns.push_back({&field, field.name});
    if (mapping.is_of_pages()) size_page_columns(mapping.columns);
  }
  if (!options.table.empty()) mapping.table = options.table;
  if (options.crawl_id.find('.') != std::string::npos)
    throw UsageError(
        Problem{.what = "a crawl id cannot have a dot", .fix = "give a schema as part of the table's name"});
  if (!options.crawl_id.empty()) mapping.table.insert(mapping.table.rfind('.') + 1, options.crawl_id + '_');
  return mapping;
}

}  // namespace edgemill::records
