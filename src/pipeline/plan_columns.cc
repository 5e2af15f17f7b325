#include "pipeline/plan_columns.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/ids.h"
#include "core/names.h"
#include "pipeline/table_outputs.h"

namespace edgemill::pipeline {
namespace {

std::vector<std::string> identifying_columns(const JobMapping& mapping) {
  std::vector<std::string> names;
  for (const VertexRef* end : mapping.ends) {
    for (const ColumnRef& column : end->id) names.push_back(column.name);
  }
  if (mapping.spec->unfold) names.push_back(mapping.spec->unfold->name);
  return names;
}

std::string describe_key(const std::optional<std::vector<Property>>& key) {
  if (!key) return "no key";
  std::vector<std::string> types;
  for (const Property& part : *key) types.push_back(type_name(*part.type));
  return fmt::format("a key of types [{}]", fmt::join(types, ", "));
}

class ColumnPlanner {
 public:
  ColumnPlanner(MappingPlan& mapping, const Planning& planning)
      : planned_(mapping),
        job_(planning.job),
        schema_(planning.schema),
        declared_(planning.declared_ids),
        findings_(planning.findings) {}

  void run(const SourceDescription& source) {
    const JobMapping& mapping = planned_.job;
    if (mapping.spec->rules.empty()) {
      plan_elements(source);
    } else {
      const auto rules = std::make_shared<RuleStage>(mapping, source, findings_);
      plan_elements(rules->description());
      planned_.request.columns = rules->bind(std::move(planned_.request.columns));
      planned_.rules = rules;
    }
    planned_.shape.key_size = planned_.key.size();
    if (mapping.source != nullptr && mapping.source->window && !mapping.source->window->column.empty()) {
      const ColumnRef time{mapping.source->window->column, mapping.source->line};
      use(time.name, find_column(time, ColumnFinder(source, {time.name})), timestamp_type());
    }
  }

 private:
  void plan_elements(const SourceDescription& source) {
    const JobMapping& mapping = planned_.job;
    const MappingSpec& spec = *mapping.spec;
    ColumnFinder columns(source, used_columns(mapping));
    const bool unfolds = spec.unfold && findings_.attempt(spec.unfold->line, subject(),
                                                          [&] { columns.unfold(spec.unfold->name); });

    for (const VertexRef* end : mapping.ends) plan_end(*end, columns);
    if (mapping.table != nullptr) {
      std::vector<Property> own;
      plan_properties(own, source, columns);
    } else if (spec.mode == Mode::remove) {
      const bool is_known = find_named(schema_.edges, mapping.label) != nullptr;
      if (mapping.edge != nullptr) is_known ? plan_removed_key(columns) : plan_edges(source, columns);
    } else if (mapping.edge == nullptr) {
      plan_properties(find_named(schema_.vertices, mapping.label)->properties, source, columns);
    } else {
      plan_edges(source, columns);
    }
    if (unfolds && !uses_entries_) {
      findings_.mistake(spec.unfold->line,
                        fmt::format("{} is unfolded, but nothing uses its entries", quote(spec.unfold->name)),
                        "name it as an id or a property");
    }
  }

  // With no key, a row names all the edges between its ends.
  void plan_removed_key(const ColumnFinder& columns) {
    const EdgeMapping& edge = *planned_.job.edge;
    const auto& stored = find_named(schema_.edges, edge.label)->key;
    if (!edge.key || edge.key->empty()) return;
    if (!stored || stored->size() != edge.key->size()) {
      return findings_.mistake(edge.line,
                               fmt::format("the key has {} columns here, but {} has {}", edge.key->size(),
                                           quote(edge.label), describe_key(stored)),
                               "give the label's key, or none to delete all the edges between each pair");
    }
    for (std::size_t i = 0; i < stored->size(); ++i) {
      planned_.key.push_back(
          use((*edge.key)[i].name, find_column((*edge.key)[i], columns), (*stored)[i].type));
    }
  }

  std::string subject() const { return fmt::format("source {}: ", quote(planned_.shape.source)); }

  ColumnPath find_column(const ColumnRef& column, const ColumnFinder& columns) {
    ColumnPath path{{{Step::field, column.name}}};
    const bool found = findings_.attempt(column.line, subject(), [&] { path = columns.find(column.name); });
    uses_entries_ = uses_entries_ || !found || path.is_unfolded();
    if (found && path.column == nullptr && columns.has_columns()) {
      findings_.note(fmt::format("{}no sampled row has {}; it is null wherever it is absent", subject(),
                                 quote(column.name)));
    }
    return path;
  }

  ColumnUse use(const std::string& name, ColumnPath path, const Type& type) {
    auto& requests = planned_.request.columns;
    requests.push_back(path.request(type));
    path.column = nullptr;  // The description does not outlive planning.
    return {name, std::move(path), static_cast<int>(requests.size() - 1)};
  }

  void plan_end(const VertexRef& end, const ColumnFinder& columns) {
    if ((end.label.empty() || end.id.empty()) && job_.mistakes.empty()) {
      findings_.mistake(end.line, "a label or its id is missing", "give both `label` and `id`");
    }
    std::vector<ColumnPath> paths;
    IdType natural;
    for (const ColumnRef& column : end.id) {
      const ColumnPath& path = paths.emplace_back(find_column(column, columns));
      if (path.type && path.type->num_fields() > 0) {
        findings_.note(fmt::format("{}{} holds {}, whose JSON becomes the id; {}", subject(),
                                   quote(column.name), type_name(*path.type),
                                   path.type->id() == arrow::Type::LIST
                                       ? "`unfold` gives one for each item"
                                       : fmt::format("{}.FIELD names a field", printable(column.name))));
      }
      const bool is_integer = path.type && arrow::is_integer(path.type->id()) && !path.column->inferred;
      natural.push_back(is_integer ? IdPartType::int64 : IdPartType::string);
    }
    const EdgeMapping* edge = planned_.job.edge;
    auto& labels = schema_.vertices;
    if (find_named(labels, end.label) == nullptr) {
      const std::string hint = suggest(end.label, names_of(labels), "");
      if (edge != nullptr && !edge->missing_vertex && hint.starts_with("did you mean")) {
        findings_.note(
            fmt::format("no mapping loads {} vertices, so edges create them; {}", quote(end.label), hint));
      }
      labels.push_back({end.label,
                        declared_.contains(end.label) ? declared_.at(end.label) : natural,
                        {},
                        edge != nullptr});
    }
    const VertexLabel& label = *find_named(labels, end.label);
    if (label.id_type.size() != end.id.size()) {
      if (end.id.empty() || label.id_type.empty()) return;
      return findings_.mistake(end.line,
                               fmt::format("the id of {} has {} parts elsewhere, but {} here",
                                           quote(end.label), label.id_type.size(), end.id.size()),
                               reload_fix);
    }
    const bool create =
        edge != nullptr &&
        (edge->missing_vertex ? edge->missing_vertex == MissingVertex::create : label.made_by_edges);
    const bool may_dangle = edge != nullptr && edge->missing_vertex == MissingVertex::allow;
    if (may_dangle && !job_.into.starts_with("hugegraph") && &end == &edge->from)
      findings_.mistake(edge->line, "only HugeGraph can store an edge without its ends",
                        "use missing_vertex: create or reject");
    planned_.shape.ends.push_back({end.label, create, may_dangle});
    auto& uses = planned_.ends.emplace_back();
    for (std::size_t i = 0; i < paths.size(); ++i)
      uses.push_back(use(end.id[i].name, paths[i], arrow_type(label.id_type[i])));
  }

  std::vector<PropertySpec> other_columns(const SourceDescription& source) const {
    const ColumnFinder identifying(source, planned_.job.table != nullptr ? std::vector<std::string>()
                                                                         : identifying_columns(planned_.job));
    std::vector<PropertySpec> properties;
    for (const SourceColumn& column : source.columns) {
      if (!column.is_hidden && !identifying.is_used(column))
        properties.push_back({.name = column.name, .line = planned_.job.spec->line});
    }
    return properties;
  }

  void plan_properties(std::vector<Property>& of_label, const SourceDescription& source,
                       const ColumnFinder& columns) {
    const auto& listed = planned_.job.spec->properties;
    const TableMapping* table = planned_.job.table;
    const auto by_schema =
        table != nullptr ? schema_types(*table, job_.folder) : std::map<std::string, Type>();
    for (const PropertySpec& spec : listed ? *listed : other_columns(source)) {
      const std::string& name = spec.name;
      const bool is_free =
          planned_.job.edge != nullptr ? name == "_id" : name == "_from" || name == "_to" || name == "_key";
      if (is_reserved_property(name) && !is_free && planned_.job.table == nullptr) {
        findings_.mistake(spec.line, quote(name) + " cannot name a property, as the graph uses it",
                          fmt::format("list the properties, and rename this one: {}: {{column: {}}}",
                                      name.substr(1), name));
      }
      if (find_named(planned_.shape.properties, name) != nullptr) {
        findings_.mistake(spec.line, fmt::format("property {} is listed twice", quote(name)), "remove one");
      }
      const ColumnRef column{spec.column.empty() ? name : spec.column, spec.line};
      const ColumnPath path = find_column(column, columns);
      const Property* earlier = find_named(of_label, name);
      if (planned_.is_undescribed && spec.type.empty() && earlier == nullptr) continue;
      Type type = earlier != nullptr ? earlier->type : path.type ? path.type : arrow::utf8();
      const bool is_guess = path.column == nullptr || path.column->inferred || source.open_ended;
      if (is_guess && by_schema.contains(fold_name(name))) type = by_schema.at(fold_name(name));
      if (!spec.type.empty() && !findings_.attempt(spec.line, "", [&] { type = parse_type(spec.type); }))
        continue;
      if (spec.type.empty() && earlier == nullptr && path.column != nullptr &&
          !path.column->ambiguity.empty()) {
        findings_.note(fmt::format("{}column {} is kept as a string: {}", subject(), quote(column.name),
                                   path.column->ambiguity));
      }
      if (earlier == nullptr) {
        of_label.push_back({name, type});
      } else if (type_name(*earlier->type) != type_name(*type)) {
        findings_.mistake(
            spec.line,
            fmt::format("property {} of {} is {} here, but {} in the graph or earlier in the job",
                        quote(name), quote(planned_.shape.label), type_name(*type),
                        type_name(*earlier->type)),
            reload_fix);
      }
      planned_.shape.properties.push_back({name, type});
      planned_.properties.push_back(use(column.name, path, type));
    }
  }

  // A key column is compared in its property's type, and otherwise as text.
  std::optional<std::vector<Property>> plan_key(const ColumnFinder& columns) {
    const auto& listed = planned_.job.edge->key;
    if (!listed) return std::nullopt;
    const bool typed_by_job = planned_.job.spec->properties.has_value();
    std::vector<Property> key;
    for (const ColumnRef& column : *listed) {
      const ColumnPath path = find_column(column, columns);
      const auto& uses = planned_.properties;
      const auto same =
          std::ranges::find_if(uses, [&](const ColumnUse& other) { return other.path.steps == path.steps; });
      const Type type = typed_by_job && same != uses.end()
                            ? planned_.shape.properties[same - uses.begin()].type
                            : arrow::utf8();
      // A server stores a key as a property, so it takes the name of the one that has its values, and of no
      // other.
      const bool is_taken = find_named(planned_.shape.properties, column.name) != nullptr;
      key.push_back({same != uses.end() ? planned_.shape.properties[same - uses.begin()].name
                     : is_taken         ? "_key_" + column.name
                                        : column.name,
                     type});
      planned_.key.push_back(use(column.name, path, type));
    }
    return key;
  }

  void plan_edges(const SourceDescription& source, const ColumnFinder& columns) {
    const EdgeMapping& edge = *planned_.job.edge;
    auto& labels = schema_.edges;
    const bool is_new = find_named(labels, edge.label) == nullptr;
    EdgeLabel& label = is_new ? labels.emplace_back(edge.label) : *find_named(labels, edge.label);
    if (const std::pair ends(edge.from.label, edge.to.label);
        std::ranges::find(label.ends, ends) == label.ends.end()) {
      label.ends.push_back(ends);
    }
    plan_properties(label.properties, source, columns);
    const auto key = plan_key(columns);
    if (is_new) {
      label.key = key;
    } else if (describe_key(key) != describe_key(label.key)) {
      findings_.mistake(edge.line,
                        fmt::format("{} has {} here, but {} in the graph or earlier in the job",
                                    quote(edge.label), describe_key(key), describe_key(label.key)),
                        reload_fix);
    }
  }

  MappingPlan& planned_;
  const Job& job_;
  Schema& schema_;
  const std::map<std::string, IdType>& declared_;
  Findings& findings_;
  bool uses_entries_ = false;
};

}  // namespace

std::vector<std::string> used_columns(const JobMapping& mapping) {
  std::vector<std::string> names = identifying_columns(mapping);
  if (mapping.edge != nullptr && mapping.edge->key) {
    for (const ColumnRef& column : *mapping.edge->key) names.push_back(column.name);
  }
  for (const PropertySpec& property : mapping.spec->properties.value_or(std::vector<PropertySpec>())) {
    names.push_back(property.column.empty() ? property.name : property.column);
  }
  return names;
}

void plan_columns(MappingPlan& mapping, const SourceDescription& source, const Planning& planning) {
  ColumnPlanner(mapping, planning).run(source);
}

}  // namespace edgemill::pipeline
