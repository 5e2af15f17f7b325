#include "pipeline/rule_stage.h"

#include <arrow/api.h>
#include <re2/re2.h>

#include "core/names.h"
#include "core/schema.h"
#include "formats/json_values.h"

namespace edgemill::pipeline {
namespace {

std::optional<std::size_t> find_output(const rules::Program& program, const std::string& name) {
  return find_name(names_of(program.outputs()), name);
}

// The types that the mapping gives to columns, by their names after the rules.
std::vector<Property> declared_types(const JobMapping& mapping) {
  std::vector<Property> declared;
  const auto add = [&](const std::string& column, const std::string& type) {
    try {
      if (!type.empty()) declared.push_back({column, parse_type(type)});
    } catch (const UsageError&) {
      return;  // The planner reports it.
    }
  };
  for (const VertexRef* end : mapping.ends) {
    for (std::size_t i = 0; i < end->id.size() && !end->id_type.empty(); ++i)
      add(end->id[i].name, end->id_type[std::min(i, end->id_type.size() - 1)]);
  }
  for (const PropertySpec& property : mapping.spec->properties.value_or(std::vector<PropertySpec>()))
    add(property.column.empty() ? property.name : property.column, property.type);
  return declared;
}

// A column that the rules only read has its declared type. Of one that they assign, the declaration tells
// the outcome, so it can only show that a guess from the sample was too narrow.
void follow_declaration(rules::Input& input, const Type& declared, bool is_assigned) {
  const arrow::Type::type guess = input.type->id();
  const arrow::Type::type type = declared->id();
  const bool is_number = guess == arrow::Type::INT64 || guess == arrow::Type::DOUBLE;
  if (!is_assigned || (input.is_guess && type == arrow::Type::STRING)) {
    input.type = declared;
    input.is_guess = input.is_guess && type != arrow::Type::STRING;
  } else if (input.is_guess && is_number && arrow::is_floating(type)) {
    input.type = arrow::float64();
  } else if (input.is_guess && is_number && type == arrow::Type::DECIMAL128) {
    const int scale = static_cast<const arrow::DecimalType&>(*declared).scale();
    input.type = arrow::decimal128(38, std::max(scale, 18));
    input.least_scale = scale;
  }
}

rules::Program compile(const JobMapping& mapping, const SourceDescription& source) {
  rules::Record record{.is_open_ended = source.open_ended || source.columns.empty()};
  for (const SourceColumn& column : source.columns)
    record.columns.push_back({column.name, column.type, column.inferred});
  const rules::Program draft(mapping.spec->rules, record);
  for (const auto& [name, type] : declared_types(mapping)) {
    const auto found = find_output(draft, name);
    if (!found || (mapping.spec->unfold && mapping.spec->unfold->name == name)) continue;
    const rules::Output& output = draft.outputs()[*found];
    if (output.origin.empty()) continue;
    rules::Input* input = find_named(record.columns, output.origin);
    if (input == nullptr && source.columns.empty()) continue;
    if (input == nullptr) input = &record.columns.emplace_back(output.origin, arrow::utf8());
    follow_declaration(*input, type, output.is_computed);
  }
  return {mapping.spec->rules, record};
}

Spelling spelling_of(const JobMapping& mapping) {
  const bool is_sound = mapping.source != nullptr && check_spelling(mapping.source->spelling).empty();
  return is_sound ? mapping.source->spelling : Spelling();
}

}  // namespace

std::vector<std::string> columns_named_in(const std::vector<Rule>& rules) {
  static const RE2 column(R"(\brecord\.(\w+)\s*(?:$|[^\w(\s]))");
  std::vector<std::string> names;
  for (const Rule& rule : rules) {
    std::string_view rest = rule.text;
    for (std::string name; RE2::FindAndConsume(&rest, column, &name);) names.push_back(name);
  }
  return names;
}

// Past the wanted columns, a fault's `request` counts one for the rules and then the source's requests.
class RuleStage::RuledRows final : public Rows {
 public:
  RuledRows(const RuleStage& stage, std::shared_ptr<Rows> source, std::vector<std::int64_t>& skipped)
      : routes_(stage.routes_), source_(std::move(source)) {
    count = source_->count;
    const int by_rules = static_cast<int>(routes_.size());
    // A bad cell that no rule reads does not keep the rules from skipping its row.
    std::vector<std::uint8_t> live(count, 1);
    for (const RowFault& fault : source_->faults) {
      if (fault.request < std::ssize(stage.program_.reads())) live[fault.row] = 0;
    }
    rules::Outcome outcome = stage.program_.run(source_->columns, live);
    skipped = std::move(outcome.skipped);
    std::ranges::sort(skipped);
    for (const RowFault& fault : source_->faults) {
      if (std::ranges::binary_search(skipped, fault.row)) continue;
      faults.push_back(fault);
      if (fault.request >= 0) faults.back().request += by_rules + 1;
    }
    for (RowFault& fault : outcome.faults) faults.emplace_back(std::move(fault)).request = by_rules;
    for (const auto& [wanted, output, request] : routes_) {
      if (output < 0) {
        columns.push_back(source_->columns[request]);
        continue;
      }
      const Caster& caster = stage.program_.outputs()[output].is_spelt ? stage.iso_caster_ : stage.caster_;
      columns.push_back(
          caster.cast(outcome.columns[output], wanted.type, static_cast<int>(columns.size()), faults));
    }
    keep_first_faults(faults);
  }

  Problem locate(std::int64_t row, int request) override {
    const int wanted = static_cast<int>(routes_.size());
    if (request < 0 || request >= wanted) return source_->locate(row, std::max(request - wanted - 1, -1));
    Problem problem = source_->locate(row, routes_[request].request);
    if (routes_[request].output >= 0) problem.column_name = routes_[request].wanted.name;
    return problem;
  }

  std::string layout() const override { return source_->layout(); }

 private:
  const std::vector<Route>& routes_;
  std::shared_ptr<Rows> source_;
};

RuleStage::RuleStage(const JobMapping& mapping, const SourceDescription& source, Findings& findings)
    : program_(compile(mapping, source)),
      description_{.open_ended = source.open_ended},
      caster_(Converter(spelling_of(mapping)), convert_json),
      iso_caster_(Converter({.blob_format = "base64"}), convert_json) {
  for (const Problem& mistake : program_.mistakes()) findings.add_to_job(mistake);
  // With no columns, no name in the mapping is a mistake.
  if (!program_.is_understood() || source.columns.empty()) return;
  for (const rules::Output& output : program_.outputs()) {
    const SourceColumn* origin = find_named(source.columns, output.origin);
    if (output.is_computed) {
      description_.columns.push_back(
          {output.name, output.type ? output.type : arrow::utf8(), false, output.doubt});
      // So that an id has the same type with a rule as without.
      description_.columns.back().inferred = origin != nullptr && origin->inferred;
    } else {
      description_.columns.push_back(origin != nullptr ? *origin : SourceColumn{.type = arrow::utf8()});
      description_.columns.back().name = output.name;
      description_.columns.back().is_hidden &= output.name == output.origin;
    }
  }
}

std::vector<ColumnRequest> RuleStage::bind(std::vector<ColumnRequest> wanted) {
  std::vector<ColumnRequest> requests;
  for (const auto& [name, type] : program_.reads()) requests.push_back({name, type});
  for (ColumnRequest& column : wanted) {
    Route& route = routes_.emplace_back(column);
    const rules::Output* output = find_named(program_.outputs(), column.name);
    if (output != nullptr && output->is_computed) {
      route.output = static_cast<int>(output - program_.outputs().data());
      continue;
    }
    if (output != nullptr) column.name = output->origin;
    const auto same = std::ranges::find_if(requests, [&](const ColumnRequest& other) {
      return other.name == column.name && other.type->Equals(column.type) && column.type->num_fields() == 0;
    });
    route.request = static_cast<int>(same - requests.begin());
    if (same == requests.end()) requests.push_back(std::move(column));
  }
  return requests;
}

std::shared_ptr<Rows> RuleStage::apply(const std::shared_ptr<Rows>& rows,
                                       std::vector<std::int64_t>& skipped) const {
  return std::make_shared<RuledRows>(*this, rows, skipped);
}

}  // namespace edgemill::pipeline
