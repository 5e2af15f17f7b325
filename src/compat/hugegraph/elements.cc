#include "compat/hugegraph/elements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/graph_server.h"
#include "core/names.h"
#include "core/parse.h"

namespace edgemill::compat {
namespace {

using hugegraph::Catalog;
using hugegraph::Label;
using hugegraph::Names;
using hugegraph::PropertyKey;

constexpr int longest_id = 128;

Label require_label(const Catalog& catalog, bool is_vertices, const std::string& name, const Config& place) {
  const std::vector<Label>& labels = is_vertices ? catalog.vertices : catalog.edges;
  const Label* label = find_named(labels, name);
  if (label != nullptr && is_vertices && label->id_strategy == "AUTOMATIC")
    place.refuse(fmt::format("uses {}, whose ids the server makes up", quote(name)),
                 "give the label primary keys or custom ids");
  if (label != nullptr) return *label;
  place.refuse(fmt::format("needs the label {}, which the schema lacks", quote(name)),
               labels.empty() ? "give the schema script with -s" : suggest(name, names_of(labels), "labels"));
}

std::string member(const std::string& column) { return fmt::format("record[{}]", rule_text(column)); }

class Translator {
 public:
  Translator(const Config& mapping, const LoaderInput& input, const Catalog& catalog, bool is_vertices)
      : mapping_(mapping),
        input_(input),
        catalog_(catalog),
        label_(require_label(catalog, is_vertices, mapping.required("label").text(), mapping)),
        renames_(mapping["field_mapping"] ? mapping["field_mapping"] : mapping["mapping"]),
        selected_(mapping["selected"].texts()),
        ignored_(mapping["ignored"].texts()),
        json_{{"label", label_.name}} {
    if (!selected_.empty() && !ignored_.empty()) mapping.refuse("has both selected and ignored", "keep one");
  }

  Json vertices() {
    const bool has_keys = label_.id_strategy == "PRIMARY_KEY";
    if (has_keys && mapping_["id"]) mapping_["id"].refuse("is not allowed, since the label has primary keys");
    Names columns = has_keys ? Names() : Names{mapping_.required("id").text()};
    for (const std::string& key : label_.keys) {
      if (columns_for(key).empty()) refuse_missing(key);
      columns.push_back(columns_for(key).back());
    }
    const bool unfolds = mapping_["unfold"].boolean(false);
    json_.update(end(label_, columns, "~~id", unfolds));
    if (unfolds) json_.update({{"unfold", "~~id"}, {"optional", true}});
    return finish(columns, unfolds ? columns[0] : "");
  }

  Json edges() {
    if (label_.links.size() != 1) mapping_["label"].refuse("does not link one pair of vertex labels");
    Names identifying;
    Names unfolded;
    for (const auto& [key, own, label] :
         {std::tuple("source", "from", label_.links[0].first), {"target", "to", label_.links[0].second}}) {
      const Label vertices = require_label(catalog_, true, label, mapping_);
      const Names columns = mapping_.required(key).texts();
      const auto is_key = [&](const std::string& column, const std::string& name) {
        return is_same(renamed(column), name);
      };
      if (vertices.keys.empty() ? columns.size() != 1 : !std::ranges::equal(columns, vertices.keys, is_key))
        mapping_[key].refuse(vertices.keys.empty()
                                 ? "must be one column"
                                 : fmt::format("must map to the primary keys of {}: {}", quote(label),
                                               fmt::join(vertices.keys, ", ")),
                             "check the header and field_mapping");
      const bool unfolds = mapping_[std::string("unfold_") + key].boolean(false);
      json_[own] = Json{{"label", label}};
      json_[own].update(end(vertices, columns, std::string("~~") + own, unfolds));
      if (unfolds) unfolded.push_back(std::string("~~") + own);
      identifying.insert(identifying.end(), columns.begin(), columns.end());
    }
    if (unfolded.size() == 2) {
      rules_.push_back(
          fmt::format("{} = hg.pairs({}, {});", member("~~pair"), member("~~from"), member("~~to")));
      json_["from"]["id"] = "~~pair.from";
      json_["to"]["id"] = "~~pair.to";
    }
    if (!unfolded.empty())
      json_.update({{"unfold", unfolded.size() == 2 ? "~~pair" : unfolded[0]}, {"optional", true}});
    json_["key"] = Json::array();
    for (const std::string& key : label_.keys) json_["key"].push_back('~' + key);
    return finish(identifying, "");
  }

 private:
  // Only tables and columnar files ignore the case of letters.
  bool is_same(const std::string& one, const std::string& other) const {
    return input_.cells == LoaderInput::typed || input_.is_sql ? fold_name(one) == fold_name(other)
                                                               : trim_blanks(one) == trim_blanks(other);
  }
  bool is_among(const Names& names, const std::string& name) const {
    return std::ranges::any_of(names, [&](const std::string& other) { return is_same(name, other); });
  }

  Config entry(const Config& map, const std::string& column) const {
    for (const std::string& key : map.keys()) {
      if (is_same(key, column)) return map[key];
    }
    return map[column];
  }

  std::string renamed(const std::string& column) const { return entry(renames_, column).text(column); }
  bool is_kept(const std::string& column) const {
    return selected_.empty() ? !is_among(ignored_, column) : is_among(selected_, column);
  }

  // A row of JSON may have a column that the first rows lack.
  Names columns_for(const std::string& property) const {
    Names columns = input_.columns;
    Names more = renames_.keys();
    more.push_back(property);
    for (const std::string& column : input_.cells == LoaderInput::json ? more : Names()) {
      if (!is_among(columns, column)) columns.insert(columns.begin(), column);
    }
    std::erase_if(columns, [&](const std::string& column) {
      return !is_kept(column) || !is_same(renamed(column), property);
    });
    return columns;
  }

  [[noreturn]] void refuse_missing(const std::string& property) const {
    mapping_.refuse(fmt::format("has no column for {}, which {} needs", quote(property), quote(label_.name)),
                    fmt::format("check the header, field_mapping and selected; the columns are {}",
                                fmt::join(input_.columns, ", ")));
  }

  std::string raw(const std::string& column) const {
    if (input_.cells != LoaderInput::json && !is_among(input_.columns, column))
      mapping_.refuse("names the column " + quote(column) + ", which the input lacks",
                      suggest(column, input_.columns, "columns"));
    return fmt::format("record.get({})", rule_text(column));
  }

  std::string replaced(const std::string& column, std::string value) const {
    const Config listed = entry(mapping_["value_mapping"], column);
    if (!listed) return value;
    Json replacements = Json::object();
    for (const std::string& from : listed.keys()) replacements[from] = listed[from].text();
    if (input_.is_sql && replacements.contains("NULL")) value = fmt::format("hg.raw({}) ?? 'NULL'", value);
    return fmt::format("hg.replace({}, {})", value, rule_text(replacements.dump()));
  }

  std::string split(const std::string& column, const std::string& value) const {
    return fmt::format("hg.split({}, {}, {})", value, rule_text(column),
                       rule_text(input_.list_format.dump()));
  }

  std::string converted(const std::string& column, const std::string& value, const PropertyKey& key) const {
    if (key.data_type == "BLOB") return value;
    if (key.data_type != "DATE")
      return fmt::format("hg.{}({}, {})", key.data_type == "OBJECT" ? "text" : lower_case(key.data_type),
                         value, rule_text(column));
    const bool is_milliseconds =
        is_among(input_.integer_columns, column) && !entry(mapping_["value_mapping"], column);
    return fmt::format("hg.date({}, {}, {}, {})", value, rule_text(column),
                       rule_text((is_milliseconds ? Json{"timestamp"} : input_.date_formats).dump()),
                       rule_text(input_.time_zone));
  }

  std::string require_value(const std::string& value, const std::string& name) const {
    return input_.cells == LoaderInput::text
               ? ""
               : fmt::format("if ({} == null) reject({});\n", value,
                             rule_text(quote(name) + " has no value, and is not nullable"));
  }

  // An empty key or string id drops the element.
  Json end(const Label& label, const Names& columns, const std::string& name, bool unfolds) {
    if (unfolds && columns.size() > 1)
      mapping_.refuse("unfolds an id of several columns, which is not possible");
    const std::vector<PropertyKey> keys = catalog_.id_keys(label);
    const bool has_keys = label.id_strategy == "PRIMARY_KEY";
    const Names ids = id_columns(name, columns.size());
    std::string dropping;
    std::string reading;
    Names sizes;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const bool is_text = keys[i].data_type == "TEXT";
      std::string value =
          replaced(columns[i], unfolds ? split(columns[i], raw(columns[i])) : raw(columns[i]));
      if ((has_keys || is_text) && unfolds) value = fmt::format("hg.filled({})", value);
      if ((has_keys || is_text) && !unfolds)
        dropping += fmt::format("if (hg.raw({}) === '') skip();\n", value);
      if (has_keys || !is_text) value = converted(columns[i], value, keys[i]);
      // An id is text, which a large float would not be cast to.
      if (is_text ? !has_keys : keys[i].data_type == "FLOAT" || keys[i].data_type == "DOUBLE")
        value = fmt::format("hg.raw({})", value);
      reading +=
          fmt::format("{} = {};\n{}", member(ids[i]), value, require_value(member(ids[i]), columns[i]));
      sizes.push_back(fmt::format("hg.size({}, '{}')", member(ids[i]), has_keys ? ":!" : ""));
    }
    if (std::ranges::count(keys, "TEXT", &PropertyKey::data_type) > 0) {
      reading += fmt::format("if ({} > {}) reject('the id has over {} bytes');\n", fmt::join(sizes, " + "),
                             longest_id - (has_keys ? std::to_string(label.id).size() + columns.size() : 0),
                             longest_id);
    }
    rules_.push_back(dropping + reading);
    Json types = Json::array();
    for (const IdPartType part : catalog_.id_type(label)) types.push_back(id_part_name(part));
    return {{"id", ids}, {"id_type", types}};
  }

  std::string property_value(const std::string& name, const std::string& column) const {
    const PropertyKey& key = catalog_.keys.at(name);
    std::string value = replaced(column, raw(column));
    value = converted(column, key.cardinality == "SINGLE" ? value : split(column, value), key);
    Names nulls;
    for (const Config& text : mapping_["null_values"].items()) {
      if (text) nulls.push_back(rule_text(text.text()));
    }
    if (!mapping_["null_values"]) nulls = {"''"};
    if (label_.needs(name) || nulls.empty()) return value;
    return fmt::format("(hg.raw({}) =~ [{}] ? null : {})", raw(column), fmt::join(nulls, ", "), value);
  }

  // Every property is listed, since a row replaces the whole element.
  Json finish(const Names& identifying, const std::string& unfolded) {
    for (const std::string& column : input_.columns) {
      if (is_kept(column) && !is_among(identifying, column) && !is_among(label_.properties, renamed(column)))
        mapping_.refuse(fmt::format("keeps the column {}, but {} has no property {}", quote(column),
                                    quote(label_.name), quote(renamed(column))),
                        "add it to `ignored`, or rename it in field_mapping");
    }
    json_["properties"] = Json::object();
    Names properties = label_.properties;
    std::ranges::sort(properties);
    for (const std::string& name : properties) {
      const Names columns = columns_for(name);
      const bool is_unfolded = !unfolded.empty() && is_among(columns, unfolded);
      json_["properties"][name] = {{"type", type_name(*catalog_.keys.at(name).type())},
                                   {"column", is_unfolded ? "~~id" : '~' + name}};
      if (is_unfolded) continue;
      if (columns.empty() && label_.needs(name)) refuse_missing(name);
      Names values;
      for (const std::string& column : columns) values.insert(values.begin(), property_value(name, column));
      if (values.empty()) values = {"null"};
      rules_.push_back(fmt::format("{} = {};\n{}", member('~' + name), fmt::join(values, " ?? "),
                                   label_.needs(name) ? require_value(member('~' + name), name) : ""));
    }
    static const std::map<std::string, std::string> strategies = {
        {"bigger", "max"}, {"smaller", "min"}, {"override", "coalesce"}};
    for (const std::string& name : mapping_["update_strategies"].keys()) {
      const std::string word = mapping_["update_strategies"][name].choice(
          {"SUM", "BIGGER", "SMALLER", "UNION", "INTERSECTION", "APPEND", "ELIMINATE", "OVERRIDE"});
      json_["update"][name] = strategies.contains(word) ? strategies.at(word) : word;
    }
    json_["rules"] = rules_;
    return std::move(json_);
  }

  const Config& mapping_;
  const LoaderInput& input_;
  const Catalog& catalog_;
  Label label_;
  Config renames_;
  Names selected_;
  Names ignored_;
  Json json_;
  Names rules_;
};

}  // namespace

Json translate_vertices(const Config& mapping, const LoaderInput& input, const Catalog& catalog) {
  return Translator(mapping, input, catalog, true).vertices();
}

Json translate_edges(const Config& mapping, const LoaderInput& input, const Catalog& catalog) {
  return Translator(mapping, input, catalog, false).edges();
}

}  // namespace edgemill::compat
