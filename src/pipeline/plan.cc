#include "pipeline/plan.h"

#include <map>

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/source_opener.h"
#include "core/ids.h"
#include "core/names.h"
#include "pipeline/modes.h"
#include "pipeline/table_outputs.h"
#include "pipeline/targets.h"

namespace edgemill::pipeline {
namespace {

constexpr const char* reload_fix = "make them agree; to change what the graph has, load with --reload";

struct OpenSource {
  std::shared_ptr<Source> source;
  SourceDescription description;
};

std::vector<std::string> identifying_columns(const JobMapping& mapping) {
  std::vector<std::string> names;
  for (const VertexRef* end : mapping.ends) {
    for (const ColumnRef& column : end->id) names.push_back(column.name);
  }
  if (mapping.spec->unfold) names.push_back(mapping.spec->unfold->name);
  return names;
}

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

std::string describe(const IdType& type) {
  std::vector<const char*> parts;
  for (const IdPartType part : type) parts.push_back(id_part_name(part));
  return type.size() == 1 ? parts[0] : fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string describe_key(const std::optional<std::vector<Property>>& key) {
  if (!key) return "no key";
  std::vector<std::string> types;
  for (const Property& part : *key) types.push_back(type_name(*part.type));
  return fmt::format("a key of types [{}]", fmt::join(types, ", "));
}

class Planner {
 public:
  Planner(const Job& job, bool is_remote, Schema schema, const MappingStates& states,
          const SourceOptions& reading, Findings& findings)
      : job_(job),
        is_remote_(is_remote),
        states_(states),
        follows_(reading.follows),
        stop_(reading.stop),
        mappings_(list_mappings(job)),
        findings_(findings),
        plan_{std::move(schema)} {}

  Plan run() {
    if (mappings_.empty() && !findings_.has_mistakes()) {
      findings_.mistake(0, "the job has no mappings", "add `vertices:`, `edges:` or `tables:`");
    }
    for (const SourceSpec& source : job_.sources) describe_source(source);
    for (const JobMapping& mapping : mappings_) {
      for (const VertexRef* end : mapping.ends) declare_id_type(*end);
    }
    // Deletions last, since they define no label.
    plan_.mappings.resize(mappings_.size());
    for (const bool removes : {false, true}) {
      for (const JobMapping& mapping : mappings_) {
        if ((mapping.spec->mode == Mode::remove) == removes) plan_mapping(mapping);
      }
    }
    if (!unreadable_.empty() && !findings_.has_mistakes()) throw DataError(unreadable_);
    for (const Problem& problem : unreadable_) findings_.add(problem);
    return std::move(plan_);
  }

 private:
  // Runs a step whose UsageError is a mistake on that line of the job.
  template <class Action>
  bool attempt(int line, const std::string& subject, Action action) {
    try {
      action();
      return true;
    } catch (const UsageError& error) {
      for (const Problem& problem : error.problems()) {
        const std::string file = problem.file.empty() ? "" : problem.file + ": ";
        findings_.mistake(line, subject + file + problem.what, problem.fix);
      }
      return false;
    }
  }

  void describe_source(const SourceSpec& spec) {
    std::vector<std::string> expected;
    bool is_used = false;
    // Files may be moved away once they are loaded.
    SourceOptions options{.follows = follows_, .may_be_empty = true, .stop = stop_};
    for (const JobMapping& mapping : mappings_) {
      if (mapping.source != &spec) continue;
      is_used = true;
      if (!follows_ && !states_.contains(mapping.name) && mapping.spec->mode != Mode::remove)
        options.may_be_empty = false;
      std::ranges::copy(used_columns(mapping), std::back_inserter(expected));
      std::ranges::copy(columns_named_in(mapping.spec->rules), std::back_inserter(expected));
    }
    if (!is_used) return findings_.note(fmt::format("no mapping uses source {}", quote(spec.name)));
    if (spec.paths.empty() && spec.is_files() && !job_.mistakes.empty()) return;
    try {
      attempt(spec.line, fmt::format("source {}: ", quote(spec.name)), [&] {
        const std::shared_ptr<Source> source = opener_.open(spec, options);
        OpenSource opened{source, source->describe(expected)};
        for (SourceColumn& column : opened.description.columns) {
          if (column.inferred && !spec.infers_types) column = {column.name, arrow::utf8()};
        }
        for (const std::string& note : opened.description.notes) findings_.note(note);
        sources_.emplace(&spec, std::move(opened));
      });
    } catch (const DataError& error) {
      std::ranges::copy(error.problems(), std::back_inserter(unreadable_));
    }
  }

  void declare_id_type(const VertexRef& end) {
    if (end.id_type.empty() || end.id.empty()) return;
    if (end.id_type.size() != 1 && end.id_type.size() != end.id.size()) {
      return findings_.mistake(
          end.line, fmt::format("id_type has {} types for {} columns", end.id_type.size(), end.id.size()),
          "give one type for all columns, or one for each");
    }
    IdType type;
    for (const std::string& name : end.id_type) {
      if (name != "string" && name != "int64") {
        return findings_.mistake(end.line, quote(name) + " is not a type of id",
                                 suggest(name, {"string", "int64"}, "types"));
      }
      type.push_back(name == "int64" ? IdPartType::int64 : IdPartType::string);
    }
    type.resize(end.id.size(), type[0]);
    const VertexLabel* stored = find_named(plan_.schema.vertices, end.label);
    const IdType& earlier =
        stored != nullptr ? stored->id_type : declared_.try_emplace(end.label, type).first->second;
    if (earlier != type && earlier.size() == type.size()) {
      findings_.mistake(
          end.line,
          fmt::format("the id of {} is {} here, but {} {}", quote(end.label), describe(type),
                      describe(earlier), stored != nullptr ? "in the graph" : "earlier in the job"),
          reload_fix);
    }
  }

  void plan_mapping(const JobMapping& mapping) {
    const MappingSpec& spec = *mapping.spec;
    if (find_named(mappings_, mapping.name) != &mapping) {
      findings_.mistake(spec.line, "two mappings are named " + quote(mapping.name), "give each its own name");
    }
    if (mapping.source == nullptr && (!spec.source.empty() || job_.mistakes.empty())) {
      findings_.mistake(spec.line, "there is no source " + quote(spec.source),
                        suggest(spec.source, names_of(job_.sources), "sources"));
    }
    // Without its source, a mapping is still checked for all that does not depend on columns.
    const OpenSource& source = sources_.contains(mapping.source) ? sources_.at(mapping.source) : no_source_;
    current_ = &plan_.mappings[&mapping - mappings_.data()];
    *current_ = {mapping,
                 {.name = mapping.name,
                  .source = spec.source,
                  .label = mapping.label,
                  .mode = spec.mode,
                  .table = mapping.table},
                 source.source};
    current_->is_undescribed = follows_ && source.description.columns.empty();
    current_->described = names_of(source.description.columns);
    current_->is_remote = is_remote_ && mapping.table == nullptr;
    current_->shape.has_fixed_order = source.source && source.source->has_fixed_order();
    current_->shape.line = spec.line;
    // A server may have labels that our state has not heard of.
    if (spec.mode == Mode::remove && !is_remote_ && !has_labels(mapping)) return;
    if (spec.rules.empty()) {
      plan_elements(source.description);
    } else {
      const auto rules = std::make_shared<RuleStage>(mapping, source.description, findings_);
      plan_elements(rules->description());
      current_->request.columns = rules->bind(std::move(current_->request.columns));
      current_->rules = rules;
    }
    current_->shape.key_size = current_->key.size();
    check_mode(*current_, follows_, findings_);
    if (mapping.table != nullptr) check_table(*current_, job_.folder, findings_);
    if (mapping.source != nullptr && mapping.source->window && !mapping.source->window->column.empty()) {
      const ColumnRef time{mapping.source->window->column, mapping.source->line};
      use(time.name, find_column(time, ColumnFinder(source.description, {time.name})), timestamp_type());
    }
  }

  void plan_elements(const SourceDescription& source) {
    const JobMapping& mapping = current_->job;
    const MappingSpec& spec = *mapping.spec;
    ColumnFinder columns(source, used_columns(mapping));
    const bool unfolds =
        spec.unfold && attempt(spec.unfold->line, subject(), [&] { columns.unfold(spec.unfold->name); });

    for (const VertexRef* end : mapping.ends) plan_end(*end, columns);
    if (mapping.table != nullptr) {
      std::vector<Property> own;
      plan_properties(own, source, columns);
    } else if (spec.mode == Mode::remove) {
      const bool is_known = find_named(plan_.schema.edges, mapping.label) != nullptr;
      if (mapping.edge != nullptr) is_known ? plan_removed_key(columns) : plan_edges(source, columns);
    } else if (mapping.edge == nullptr) {
      plan_properties(find_named(plan_.schema.vertices, mapping.label)->properties, source, columns);
    } else {
      plan_edges(source, columns);
    }
    if (unfolds && !uses_entries_) {
      findings_.mistake(spec.unfold->line,
                        fmt::format("{} is unfolded, but nothing uses its entries", quote(spec.unfold->name)),
                        "name it as an id or a property");
    }
    uses_entries_ = false;
  }

  bool has_labels(const JobMapping& mapping) {
    const auto has = [&](const auto& labels, const std::string& name, const char* kind) {
      if (find_named(labels, name) != nullptr) return true;
      findings_.mistake(mapping.spec->line,
                        fmt::format("there is no {} label {} to delete from", kind, quote(name)),
                        suggest(name, names_of(labels), fmt::format("{} labels", kind)));
      return false;
    };
    return std::ranges::all_of(
               mapping.ends,
               [&](const VertexRef* end) { return has(plan_.schema.vertices, end->label, "vertex"); }) &&
           (mapping.edge == nullptr || has(plan_.schema.edges, mapping.label, "edge"));
  }

  // With no key, a row names all the edges between its ends.
  void plan_removed_key(const ColumnFinder& columns) {
    const EdgeMapping& edge = *current_->job.edge;
    const auto& stored = find_named(plan_.schema.edges, edge.label)->key;
    if (!edge.key || edge.key->empty()) return;
    if (!stored || stored->size() != edge.key->size()) {
      return findings_.mistake(edge.line,
                               fmt::format("the key has {} columns here, but {} has {}", edge.key->size(),
                                           quote(edge.label), describe_key(stored)),
                               "give the label's key, or none to delete all the edges between each pair");
    }
    for (std::size_t i = 0; i < stored->size(); ++i) {
      current_->key.push_back(
          use((*edge.key)[i].name, find_column((*edge.key)[i], columns), (*stored)[i].type));
    }
  }

  std::string subject() const { return fmt::format("source {}: ", quote(current_->shape.source)); }

  ColumnPath find_column(const ColumnRef& column, const ColumnFinder& columns) {
    ColumnPath path{{{Step::field, column.name}}};
    const bool found = attempt(column.line, subject(), [&] { path = columns.find(column.name); });
    uses_entries_ = uses_entries_ || !found || path.is_unfolded();
    if (found && path.column == nullptr && columns.has_columns()) {
      findings_.note(fmt::format("{}no sampled row has {}; it is null wherever it is absent", subject(),
                                 quote(column.name)));
    }
    return path;
  }

  ColumnUse use(const std::string& name, ColumnPath path, const Type& type) {
    auto& requests = current_->request.columns;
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
      const bool is_integer = path.type && arrow::is_integer(path.type->id()) && !path.column->inferred;
      natural.push_back(is_integer ? IdPartType::int64 : IdPartType::string);
    }
    const EdgeMapping* edge = current_->job.edge;
    auto& labels = plan_.schema.vertices;
    if (find_named(labels, end.label) == nullptr) {
      const std::string hint = suggest(end.label, names_of(labels), "");
      if (edge != nullptr && !edge->missing_vertex && hint.starts_with("did you mean")) {
        findings_.note(
            fmt::format("no mapping loads {} vertices, so edges create them; {}", quote(end.label), hint));
      }
      labels.push_back(
          {end.label, declared_.contains(end.label) ? declared_[end.label] : natural, {}, edge != nullptr});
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
    current_->shape.ends.push_back({end.label, create, may_dangle});
    auto& uses = current_->ends.emplace_back();
    for (std::size_t i = 0; i < paths.size(); ++i)
      uses.push_back(use(end.id[i].name, paths[i], arrow_type(label.id_type[i])));
  }

  std::vector<PropertySpec> other_columns(const SourceDescription& source) const {
    const ColumnFinder identifying(source, current_->job.table != nullptr
                                               ? std::vector<std::string>()
                                               : identifying_columns(current_->job));
    std::vector<PropertySpec> properties;
    for (const SourceColumn& column : source.columns) {
      if (!column.is_hidden && !identifying.is_used(column))
        properties.push_back({.name = column.name, .line = current_->job.spec->line});
    }
    return properties;
  }

  void plan_properties(std::vector<Property>& of_label, const SourceDescription& source,
                       const ColumnFinder& columns) {
    const auto& listed = current_->job.spec->properties;
    const TableMapping* table = current_->job.table;
    const auto by_schema =
        table != nullptr ? schema_types(*table, job_.folder) : std::map<std::string, Type>();
    for (const PropertySpec& spec : listed ? *listed : other_columns(source)) {
      const std::string& name = spec.name;
      const bool is_free =
          current_->job.edge != nullptr ? name == "_id" : name == "_from" || name == "_to" || name == "_key";
      if (is_reserved_property(name) && !is_free && current_->job.table == nullptr) {
        findings_.mistake(spec.line, quote(name) + " cannot name a property, as the graph uses it",
                          fmt::format("list the properties, and rename this one: {}: {{column: {}}}",
                                      name.substr(1), name));
      }
      if (find_named(current_->shape.properties, name) != nullptr) {
        findings_.mistake(spec.line, fmt::format("property {} is listed twice", quote(name)), "remove one");
      }
      const ColumnRef column{spec.column.empty() ? name : spec.column, spec.line};
      const ColumnPath path = find_column(column, columns);
      const Property* earlier = find_named(of_label, name);
      if (current_->is_undescribed && spec.type.empty() && earlier == nullptr) continue;
      Type type = earlier != nullptr ? earlier->type : path.type ? path.type : arrow::utf8();
      const bool is_guess = path.column == nullptr || path.column->inferred || source.open_ended;
      if (is_guess && by_schema.contains(fold_name(name))) type = by_schema.at(fold_name(name));
      if (!spec.type.empty() && !attempt(spec.line, "", [&] { type = parse_type(spec.type); })) continue;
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
                        quote(name), quote(current_->shape.label), type_name(*type),
                        type_name(*earlier->type)),
            reload_fix);
      }
      current_->shape.properties.push_back({name, type});
      current_->properties.push_back(use(column.name, path, type));
    }
  }

  // A key column is compared in its property's type, and otherwise as text.
  std::optional<std::vector<Property>> plan_key(const ColumnFinder& columns) {
    const auto& listed = current_->job.edge->key;
    if (!listed) return std::nullopt;
    const bool typed_by_job = current_->job.spec->properties.has_value();
    std::vector<Property> key;
    for (const ColumnRef& column : *listed) {
      const ColumnPath path = find_column(column, columns);
      const auto& uses = current_->properties;
      const auto same =
          std::ranges::find_if(uses, [&](const ColumnUse& other) { return other.path.steps == path.steps; });
      const Type type = typed_by_job && same != uses.end()
                            ? current_->shape.properties[same - uses.begin()].type
                            : arrow::utf8();
      // A server stores a key as a property, so it takes the name of the one that has its values, and of no
      // other.
      const bool is_taken = find_named(current_->shape.properties, column.name) != nullptr;
      key.push_back({same != uses.end() ? current_->shape.properties[same - uses.begin()].name
                     : is_taken         ? "_key_" + column.name
                                        : column.name,
                     type});
      current_->key.push_back(use(column.name, path, type));
    }
    return key;
  }

  void plan_edges(const SourceDescription& source, const ColumnFinder& columns) {
    const EdgeMapping& edge = *current_->job.edge;
    auto& labels = plan_.schema.edges;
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

  const Job& job_;
  bool is_remote_;
  const MappingStates& states_;
  bool follows_;
  std::stop_token stop_;
  std::vector<JobMapping> mappings_;
  Findings& findings_;
  Plan plan_;
  SourceOpener opener_{job_};
  std::map<const SourceSpec*, OpenSource> sources_;
  OpenSource no_source_;
  std::vector<Problem> unreadable_;
  std::map<std::string, IdType> declared_;
  MappingPlan* current_ = nullptr;
  bool uses_entries_ = false;
};

}  // namespace

Plan make_plan(const Job& job, Target* target, Schema schema, const MappingStates& states,
               const SourceOptions& reading, Findings& findings) {
  if (target != nullptr) target->add_outside_labels(schema);
  Plan plan =
      Planner(job, target != nullptr && target->is_remote(), std::move(schema), states, reading, findings)
          .run();
  for (MappingPlan& mapping : plan.mappings) {
    if (target != nullptr && mapping.shape.is_edges()) mapping.block_factor = target->edge_block_factor();
  }
  return plan;
}

Plan make_task_plan(const Job& job, const Schema& schema, const std::stop_token& stop, Findings& findings) {
  const MappingStates states;
  return Planner(job, is_url(job.into), schema, states, {.stop = stop}, findings).run();
}

void vet_plan(const Plan& plan, Target* target, bool is_reload, Findings& findings) {
  if (target == nullptr || findings.has_mistakes()) return;
  std::vector<MappingShape> shapes;
  for (const MappingPlan& mapping : plan.mappings) {
    if (!mapping.is_undescribed) shapes.push_back(mapping.shape);
  }
  for (const Problem& problem : target->vet(plan.schema, shapes, is_reload)) findings.add_to_job(problem);
}

}  // namespace edgemill::pipeline
