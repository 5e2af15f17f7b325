#include "connectors/hugegraph/declaration.h"

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/ids.h"
#include "core/names.h"

namespace edgemill::hugegraph {
namespace {

class Declarer {
 public:
  Declarer(Catalog catalog, const Schema& schema, const std::vector<ServerMapping>& mappings)
      : catalog_(std::move(catalog)), schema_(schema), mappings_(mappings) {}

  Declaration run() {
    for (const bool is_edges : {false, true}) {
      for (const ServerMapping& mapping : mappings_) {
        if (mapping.is_edges() != is_edges || mapping.mode == Mode::remove) continue;
        line_ = mapping.line;
        for (const EndShape& end : mapping.ends) add_vertex_label(end, !is_edges);
        if (is_edges) add_edge_label(mapping);
        add_properties(*find_named(is_edges ? catalog_.edges : catalog_.vertices, mapping.label), mapping);
      }
    }
    return std::move(declaration_);
  }

 private:
  void refuse(std::string what, std::string fix) {
    declaration_.problems.push_back({.line = line_, .what = std::move(what), .fix = std::move(fix)});
  }

  // A label's name is also part of routes.
  void check_name(const std::string& name, bool is_label = true) {
    if (name.starts_with('~') || name.ends_with(' ') ||
        name.find_first_of(is_label ? "#>:!/\\" : "#>:!") != std::string::npos)
      refuse(fmt::format("HugeGraph cannot have the name {}", quote(name)),
             "rename it: it cannot start with ~, end in a space, or have any of # > : ! / \\");
  }

  // A name has one type in the whole graph, so the widest that the job gives it.
  PropertyKey widest(const Property& property) const {
    PropertyKey key = PropertyKey::of(*property.type);
    for (const ServerMapping& mapping : mappings_) {
      const Property* other = find_named(mapping.properties, property.name);
      const std::string type = other != nullptr ? PropertyKey::of(*other->type).data_type : "";
      if ((key.data_type == "INT" && type == "LONG") || (key.data_type == "FLOAT" && type == "DOUBLE"))
        key.data_type = type;
    }
    return key;
  }

  void add_key(const Property& property) {
    const auto [place, is_new] = catalog_.keys.try_emplace(property.name, widest(property));
    const PropertyKey& key = place->second;
    if (is_new) {
      check_name(property.name, false);
      declaration_.changes.push_back({"POST",
                                      "/schema/propertykeys",
                                      {{"name", property.name},
                                       {"data_type", key.data_type},
                                       {"cardinality", key.cardinality},
                                       {"check_exist", false}}});
      if (key.data_type == "DATE")
        declaration_.changes.back().body["user_data"][made_at_key] = std::time(nullptr);
    } else if (!key.can_hold(PropertyKey::of(*property.type))) {
      refuse(fmt::format("property {} is {} here, but HugeGraph has one type for a name, and that is {}",
                         quote(property.name), type_name(*property.type), key.text()),
             "give it that type, or another name");
    }
  }

  void add_vertex_label(const EndShape& end, bool is_written) {
    if (const Label* known = find_named(catalog_.vertices, end.label)) {
      if (known->id_strategy == "AUTOMATIC" && (is_written || end.create))
        refuse(fmt::format("the server makes up the ids of {}, so a second try would double its vertices",
                           quote(end.label)),
               "use a label that has primary keys or custom ids");
      return;
    }
    check_name(end.label);
    // Primary keys, since custom ids are shared by all labels.
    Label& label = catalog_.vertices.emplace_back(Label{.name = end.label, .id_strategy = "PRIMARY_KEY"});
    const IdType& type = find_named(schema_.vertices, end.label)->id_type;
    label.keys = id_columns("_id", type.size());
    for (std::size_t part = 0; part < type.size(); ++part)
      add_key({label.keys[part] += type[part] == IdPartType::int64 ? "_long" : "", arrow_type(type[part])});
    label.properties = label.keys;
    declaration_.changes.push_back({"POST",
                                    "/schema/vertexlabels",
                                    {{"name", label.name},
                                     {"id_strategy", label.id_strategy},
                                     {"properties", label.keys},
                                     {"primary_keys", label.keys},
                                     {"check_exist", false}}});
  }

  void add_edge_label(const ServerMapping& mapping) {
    const std::pair ends(mapping.ends[0].label, mapping.ends[1].label);
    const Names keys = names_of(mapping.key);
    if (const Label* known = find_named(catalog_.edges, mapping.label)) {
      if (std::ranges::count(known->links, ends) == 0)
        refuse(fmt::format("in HugeGraph {} joins other vertex labels, and it can join only one pair",
                           quote(mapping.label)),
               "give these edges a label of their own");
      if (!std::ranges::is_permutation(keys, known->keys))
        refuse(fmt::format("in HugeGraph {} has the sort keys [{}]", quote(mapping.label),
                           fmt::join(known->keys, ", ")),
               known->keys == Names{serial_key} ? "remove `key`" : "list those properties' columns as `key`");
      return;
    }
    check_name(mapping.label);
    for (const Property& part : mapping.key) {
      add_key(part);
      if (catalog_.keys[part.name].cardinality != "SINGLE")
        refuse("HugeGraph cannot have a list in a key", "make it a string");
    }
    catalog_.edges.push_back({.name = mapping.label, .properties = keys, .keys = keys, .links = {ends}});
    declaration_.changes.push_back({"POST",
                                    "/schema/edgelabels",
                                    {{"name", mapping.label},
                                     {"source_label", ends.first},
                                     {"target_label", ends.second},
                                     {"frequency", keys.empty() ? "SINGLE" : "MULTIPLE"},
                                     {"properties", keys},
                                     {"sort_keys", keys},
                                     {"check_exist", false}}});
  }

  void add_properties(Label& label, const ServerMapping& mapping) {
    Names added;
    const auto known_types = label.own_types;
    for (const Property& property : mapping.properties) {
      const bool is_ours = !label.has(property.name) || find_named(mapping.key, property.name) != nullptr;
      add_key(property);
      if (is_ours && type_name(*catalog_.keys[property.name].type()) != type_name(*property.type))
        label.own_types[property.name] = type_name(*property.type);
      if (!label.has(property.name)) added.push_back(label.properties.emplace_back(property.name));
    }
    label.nullable.insert(label.nullable.end(), added.begin(), added.end());
    if (!added.empty() || label.own_types != known_types) {
      declaration_.changes.push_back({"PUT",
                                      fmt::format("/schema/{}labels/{}?action=append",
                                                  mapping.is_edges() ? "edge" : "vertex", escape(label.name)),
                                      {{"name", label.name},
                                       {"properties", added},
                                       {"nullable_keys", added},
                                       {"user_data", {{own_types_key, Json(label.own_types).dump()}}}}});
    }
    for (const auto& [name, strategy] : mapping.updates) {
      const PropertyKey& key = catalog_.keys[name];
      const bool takes_it = strategy == Update::coalesce || key.cardinality != "SINGLE" ||
                            (key.data_type != "TEXT" && key.data_type != "BOOLEAN");
      if (strategy_name(strategy) == nullptr || !takes_it)
        refuse(fmt::format("HugeGraph cannot update {}, which it holds as {}, in that way", quote(name),
                           key.text()),
               "give it another type, or combine its values in a query");
    }
  }

  Catalog catalog_;
  const Schema& schema_;
  const std::vector<ServerMapping>& mappings_;
  Declaration declaration_;
  int line_ = 0;
};

}  // namespace

Declaration declare(Catalog catalog, const Schema& schema, const std::vector<ServerMapping>& mappings) {
  return Declarer(std::move(catalog), schema, mappings).run();
}

const char* strategy_name(Update strategy) {
  switch (strategy) {
    case Update::coalesce: return "OVERRIDE";
    case Update::sum: return "SUM";
    case Update::min: return "SMALLER";
    case Update::max: return "BIGGER";
    case Update::set_union: return "UNION";
    case Update::intersection: return "INTERSECTION";
    case Update::append: return "APPEND";
    case Update::eliminate: return "ELIMINATE";
    default: return nullptr;
  }
}

}  // namespace edgemill::hugegraph
