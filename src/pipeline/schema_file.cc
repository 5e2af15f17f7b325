// A graph's schema as YAML and as XML.
#include <sstream>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "core/names.h"
#include "core/small_file.h"
#include "core/types.h"
#include "edgemill/schema.h"
#include "formats/xml_file.h"
#include "job/read_values.h"
#include "job/yaml_text.h"
#include "pipeline/draft_yaml.h"

namespace edgemill {
namespace {

using draft::scalar;

template <class Label>
std::string yaml_of(const Label& label, const std::string& own) {
  std::string text = fmt::format("  - label: {}\n", scalar(label.label));
  if (label.count) text += fmt::format("    count: {}\n", *label.count);
  text += own + (label.properties.empty() ? "    properties: {}\n" : "    properties:\n");
  for (const auto& [name, type] : label.properties)
    text += fmt::format("      {}: {}\n", scalar(name), scalar(type));
  return text;
}

template <class Label>
pugi::xml_node add_xml(pugi::xml_node root, const char* kind, const Label& label) {
  pugi::xml_node node = root.append_child(kind);
  node.append_attribute("label") = label.label.c_str();
  if (label.count) node.append_attribute("count") = *label.count;
  for (const auto& [name, type] : label.properties) {
    pugi::xml_node property = node.append_child("property");
    property.append_attribute("name") = name.c_str();
    property.append_attribute("type") = type.c_str();
  }
  return node;
}

template <class Label>
Label read_label(job::Fields& fields) {
  Label label{job::name_of(fields.required("label", "NAME")),
              job::read_number<std::int64_t>(fields.optional("count"), "a number")};
  for (const job::Value& entry : job::read_entries(fields.optional("properties"), "{NAME: TYPE}"))
    label.properties.push_back({entry.key(), entry.name()});
  return label;
}

std::vector<job::Value> items_of(const std::optional<job::Value>& list) {
  return list && !list->is_absent() ? list->items() : std::vector<job::Value>();
}

GraphSchema read_yaml(const std::string& text, const std::string& file) {
  std::vector<Problem> mistakes;
  const Variables none;
  job::ReadingContext context{file, none, mistakes, text};
  job::Fields root(job::Value(context, job::parse_yaml(text, file), "schema", 0), "the schema",
                   "{vertices: [...], edges: [...]}");
  GraphSchema schema{.source = job::name_of(root.optional("source"))};
  if (const auto sampled = root.optional("sampled")) schema.is_sampled = sampled->boolean() == true;
  for (const job::Value& item : items_of(root.optional("vertices"))) {
    job::Fields fields(item, "a vertex label", "{label: NAME}");
    schema.vertices.emplace_back(read_label<VertexSchema>(fields)).id_type =
        job::read_names(fields.optional("id_type"));
    fields.finish();
  }
  for (const job::Value& item : items_of(root.optional("edges"))) {
    job::Fields fields(item, "an edge label", "{label: NAME, ends: [{from: LABEL, to: LABEL}]}");
    EdgeSchema& label = schema.edges.emplace_back(read_label<EdgeSchema>(fields));
    for (const job::Value& pair : items_of(fields.required("ends", "[{from: LABEL, to: LABEL}]"))) {
      job::Fields ends(pair, "a pair of ends", "{from: LABEL, to: LABEL}");
      label.ends.push_back(
          {job::name_of(ends.required("from", "LABEL")), job::name_of(ends.required("to", "LABEL"))});
      ends.finish();
    }
    if (const auto key = fields.optional("key"))
      label.key = key->items().empty() ? std::vector<std::string>() : job::read_names(key);
    fields.finish();
  }
  root.finish();
  if (!mistakes.empty()) throw UsageError(std::move(mistakes));
  return schema;
}

class XmlReader {
 public:
  explicit XmlReader(const std::filesystem::path& file) : file_(file) {}

  GraphSchema read() const {
    const pugi::xml_node root = children(file_.root().parent(), {"schema"}).at(0);
    GraphSchema schema{.source = root.attribute("source").value(),
                       .is_sampled = root.attribute("sampled").as_bool()};
    for (const pugi::xml_node node : children(root, {"vertex", "edge"})) {
      if (node.name() == std::string_view("vertex")) {
        VertexSchema& label =
            schema.vertices.emplace_back(read_label<VertexSchema>(node, {"property", "id"}));
        for (const pugi::xml_node part : node.children("id")) label.id_type.push_back(required(part, "type"));
        continue;
      }
      EdgeSchema& label =
          schema.edges.emplace_back(read_label<EdgeSchema>(node, {"property", "ends", "key"}));
      for (const pugi::xml_node pair : node.children("ends"))
        label.ends.emplace_back(required(pair, "from"), required(pair, "to"));
      if (node.child("key").empty()) continue;
      auto& key = label.key.emplace();
      for (const pugi::xml_node part : children(node.child("key"), {"part"}))
        key.push_back(required(part, "property"));
    }
    return schema;
  }

 private:
  std::vector<pugi::xml_node> children(pugi::xml_node parent, const std::vector<std::string>& known) const {
    for (const pugi::xml_node child : parent) {
      if (std::ranges::count(known, child.name()) == 0)
        file_.refuse(child.offset_debug(), fmt::format("<{}> does not belong here", child.name()),
                     suggest(child.name(), known, "elements"));
    }
    return {parent.begin(), parent.end()};
  }

  std::string required(pugi::xml_node node, const char* name) const {
    if (*node.attribute(name).value() == '\0')
      file_.refuse(node.offset_debug(), fmt::format("<{}> has no {}", node.name(), name));
    return node.attribute(name).value();
  }

  template <class Label>
  Label read_label(pugi::xml_node node, const std::vector<std::string>& known) const {
    children(node, known);
    Label label{required(node, "label")};
    if (!node.attribute("count").empty()) label.count = node.attribute("count").as_llong();
    for (const pugi::xml_node property : node.children("property"))
      label.properties.push_back({required(property, "name"), required(property, "type")});
    return label;
  }

  XmlFile file_;
};

}  // namespace

std::string to_yaml(const GraphSchema& schema) {
  std::string text = schema.source.empty() ? "" : fmt::format("source: {}\n", scalar(schema.source));
  text += fmt::format("sampled: {}\nvertices:{}\n", schema.is_sampled, schema.vertices.empty() ? " []" : "");
  for (const VertexSchema& label : schema.vertices)
    text += yaml_of(label, fmt::format("    id_type: {}\n", draft::one_or_list(label.id_type)));
  text += schema.edges.empty() ? "edges: []\n" : "edges:\n";
  for (const EdgeSchema& label : schema.edges) {
    std::string own = "    ends:\n";
    for (const auto& [from, to] : label.ends)
      own += fmt::format("      - {{from: {}, to: {}}}\n", scalar(from), scalar(to));
    if (label.key) own += fmt::format("    key: {}\n", draft::list(*label.key));
    text += yaml_of(label, own);
  }
  return text;
}

std::string to_xml(const GraphSchema& schema) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("schema");
  root.append_attribute("source") = schema.source.c_str();
  root.append_attribute("sampled") = schema.is_sampled;
  for (const VertexSchema& label : schema.vertices) {
    pugi::xml_node node = add_xml(root, "vertex", label);
    for (const std::string& part : label.id_type)
      node.append_child("id").append_attribute("type") = part.c_str();
  }
  for (const EdgeSchema& label : schema.edges) {
    pugi::xml_node node = add_xml(root, "edge", label);
    for (const auto& [from, to] : label.ends) {
      pugi::xml_node pair = node.append_child("ends");
      pair.append_attribute("from") = from.c_str();
      pair.append_attribute("to") = to.c_str();
    }
    if (!label.key) continue;
    pugi::xml_node key = node.append_child("key");
    for (const std::string& part : *label.key)
      key.append_child("part").append_attribute("property") = part.c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

GraphSchema read_schema(const std::filesystem::path& file) {
  const std::string text = read_small_file(file);
  const std::size_t start = text.find_first_not_of(" \t\r\n\uFEFF");
  GraphSchema schema =
      start != std::string::npos && text[start] == '<' ? XmlReader(file).read() : read_yaml(text, file);
  std::vector<Problem> mistakes;
  const auto check_types = [&](const auto& label) {
    for (const auto& [name, type] : label.properties) {
      try {
        parse_type(type);
      } catch (const UsageError& error) {
        mistakes.push_back({.file = file,
                            .what = fmt::format("property {} of {}: {}", quote(name), quote(label.label),
                                                error.problems()[0].what),
                            .fix = error.problems()[0].fix});
      }
    }
  };
  std::ranges::for_each(schema.vertices, check_types);
  std::ranges::for_each(schema.edges, check_types);
  for (VertexSchema& label : schema.vertices) {
    if (label.id_type.empty()) label.id_type = {"string"};
    for (const std::string& part : label.id_type) {
      if (part != "string" && part != "int64")
        mistakes.push_back({.file = file,
                            .what = fmt::format("the id of {} cannot be {}", quote(label.label), quote(part)),
                            .fix = "write string or int64"});
    }
  }
  if (!mistakes.empty()) throw UsageError(std::move(mistakes));
  return schema;
}

}  // namespace edgemill
