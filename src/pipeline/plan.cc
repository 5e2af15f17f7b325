#include "pipeline/plan.h"

#include <map>

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/source_opener.h"
#include "core/ids.h"
#include "core/names.h"
#include "pipeline/modes.h"
#include "pipeline/plan_columns.h"
#include "pipeline/table_outputs.h"
#include "pipeline/targets.h"

namespace edgemill::pipeline {
namespace {

struct OpenSource {
  std::shared_ptr<Source> source;
  SourceDescription description;
};

std::string describe(const IdType& type) {
  std::vector<const char*> parts;
  for (const IdPartType part : type) parts.push_back(id_part_name(part));
  return type.size() == 1 ? parts[0] : fmt::format("[{}]", fmt::join(parts, ", "));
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
      findings_.attempt(spec.line, fmt::format("source {}: ", quote(spec.name)), [&] {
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
    MappingPlan& planned = plan_.mappings[&mapping - mappings_.data()];
    planned = {mapping,
               {.name = mapping.name,
                .source = spec.source,
                .label = mapping.label,
                .mode = spec.mode,
                .table = mapping.table},
               source.source};
    planned.is_undescribed = follows_ && source.description.columns.empty();
    planned.described = names_of(source.description.columns);
    planned.is_remote = is_remote_ && mapping.table == nullptr;
    planned.shape.has_fixed_order = source.source && source.source->has_fixed_order();
    planned.shape.line = spec.line;
    // A server may have labels that our state has not heard of.
    if (spec.mode == Mode::remove && !is_remote_ && !has_labels(mapping)) return;
    plan_columns(planned, source.description, {job_, plan_.schema, declared_, findings_});
    check_mode(planned, follows_, findings_);
    if (mapping.table != nullptr) check_table(planned, job_.folder, findings_);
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
    // A block costs something for each column, so wide rows come in larger ones.
    const int for_width = std::min(static_cast<int>(mapping.request.columns.size() / 150), 8);
    mapping.block_factor = std::max(mapping.block_factor, for_width);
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
