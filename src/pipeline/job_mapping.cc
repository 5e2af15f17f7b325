#include "pipeline/job_mapping.h"

#include <map>
#include <set>

#include <fmt/format.h>
#include <xxhash.h>

#include "connectors/sql/address.h"
#include "core/json_text.h"
#include "core/target.h"
#include "job/update_names.h"

namespace edgemill::pipeline {
namespace {

// One `key=["value",...]` line for each setting that is not at its default, so that a release with more
// settings still gives an old job its old definition.
class Definition {
 public:
  void add_list(std::string_view key, const std::vector<std::string>& values) {
    text_ += fmt::format("{}=[", key);
    for (const std::string& value : values) {
      if (&value != values.data()) text_ += ',';
      append_json_string(text_, value);
    }
    text_ += "]\n";
  }

  void add(std::string_view key, const std::vector<std::string>& values) {
    if (!values.empty()) add_list(key, values);
  }

  void add(std::string_view key, const std::string& value) {
    if (!value.empty()) add_list(key, {value});
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void add_source(Definition& definition, const SourceSpec& source) {
  definition.add("format", source.format);
  definition.add("encoding", source.encoding);
  definition.add("delimiter", source.delimiter);
  if (source.quote) definition.add_list("quote", {*source.quote});
  definition.add("comment", source.comment);
  if (source.skip_lines) definition.add("skip_lines", std::to_string(*source.skip_lines));
  definition.add("header", source.header);
  if (!source.has_header) definition.add("header", "false");
  if (!source.infers_types) definition.add("infer_types", "false");
  definition.add("table", source.table);
  definition.add("label", source.label);
  definition.add("from", source.from);
  definition.add("to", source.to);
  definition.add("skip_pattern", source.skip_pattern);
  definition.add("compression", source.compression);
  definition.add("avro_schema", source.avro_schema);
  definition.add("gora_mapping", source.gora_mapping);
  definition.add("query", source.query);
  definition.add("order_by", source.order_by);
  definition.add("cursor", source.cursor);
  const Spelling& spelling = source.spelling;
  definition.add("null_values", spelling.null_values);
  definition.add("date_format", spelling.date_format);
  definition.add("timestamp_format", spelling.timestamp_format);
  definition.add("time_zone", spelling.time_zone);
  definition.add("decimal_mark", spelling.decimal_mark);
  definition.add("thousands_mark", spelling.thousands_mark);
  definition.add("list_separator", spelling.list_separator);
  definition.add("blob_format", spelling.blob_format);
}

// A hash, since a variable may hold a secret.
void add_rule(Definition& definition, const Rule& rule) {
  std::string text = rule.text;
  for (const auto& [name, value] : rule.variables) text += fmt::format("\n{}={}", name, value);
  definition.add("rule", fmt::format("{:016x}", XXH3_64bits(text.data(), text.size())));
}

std::string label_of(const TableMapping& mapping) {
  if (!mapping.table.empty()) return mapping.table;
  // The rest of a URL may hold a password.
  if (const std::size_t colon = mapping.into.find(':'); colon != std::string::npos)
    return mapping.into.substr(0, colon);
  return mapping.into == "-" ? "output" : mapping.into;
}

}  // namespace

std::string JobMapping::definition() const {
  Definition definition;
  // A mirror is written whole every time, so no edit to it needs a reload.
  if (table != nullptr && table->mode == Mode::mirror) return "table mirror";
  definition.add(table != nullptr ? "table" : edge != nullptr ? "edges" : "vertices", label);
  if (table != nullptr) {
    definition.add("names", table->names);
    definition.add("cypher", table->cypher);
    definition.add("key", table->key);
  }
  for (const Rule& rule : spec->rules) add_rule(definition, rule);
  for (const VertexRef* end : ends) {
    if (edge != nullptr) definition.add("end", end->label);
    definition.add("id", names_of(end->id));
    definition.add("id_type", end->id_type);
  }
  if (edge != nullptr && edge->key) definition.add_list("key", names_of(*edge->key));
  if (edge != nullptr && edge->missing_vertex) {
    definition.add("missing_vertex",
                   std::array{"reject", "create", "allow"}[static_cast<int>(*edge->missing_vertex)]);
  }
  if (spec->properties) {
    std::vector<PropertySpec> properties = *spec->properties;
    std::ranges::sort(properties, {}, &PropertySpec::name);
    definition.add_list("properties", {});
    for (const PropertySpec& property : properties) {
      definition.add_list("property", {property.name, property.type, property.column});
    }
  }
  if (spec->mode != Mode::append) definition.add("mode", spec->mode == Mode::mirror ? "mirror" : "delete");
  std::map<std::string, Update> updates;
  for (const UpdateSpec& update : spec->updates) updates[update.property] = update.strategy;
  for (const auto& [property, strategy] : updates) {
    if (strategy != Update::last) definition.add_list("update", {property, job::update_name(strategy)});
  }
  if (spec->unfold) definition.add("unfold", spec->unfold->name);
  if (spec->optional) definition.add("optional", "true");
  if (source != nullptr) add_source(definition, *source);
  return definition.text();
}

bool JobMapping::doubles_rows() const {
  if (spec->mode != Mode::append) return false;
  if (table != nullptr)
    return table->key.empty() && (table->avro_schema.empty() || !sql::is_database_url(table->into)) &&
           table->on_conflict.value_or(Conflict::reject) == Conflict::reject;
  return edge != nullptr && !edge->key;
}

bool JobMapping::accumulates() const {
  return std::ranges::any_of(spec->updates, is_accumulating, &UpdateSpec::strategy);
}

std::vector<JobMapping> list_mappings(const Job& job) {
  constexpr std::size_t most_mappings = 10'000;
  if (job.vertices.size() + job.tables.size() + job.edges.size() > most_mappings) {
    throw UsageError(
        Problem{.file = job.file,
                .what = fmt::format("the job has more than {} mappings", most_mappings),
                .fix = "give one source many files with a folder or a pattern, or divide the job"});
  }
  std::vector<JobMapping> mappings;
  std::set<std::string> taken;
  std::map<std::string, int> repeats;  // by usual name
  const auto add = [&](const MappingSpec& spec, const std::string& label, const EdgeMapping* edge,
                       std::vector<const VertexRef*> ends) {
    const std::string usual = fmt::format("{}:{}", label, spec.source);
    std::string name = spec.name.empty() ? usual : spec.name;
    while (!taken.insert(name).second && spec.name.empty())
      name = fmt::format("{}#{}", usual, ++repeats[usual] + 1);
    mappings.push_back({name, label, &spec, edge, find_named(job.sources, spec.source), std::move(ends)});
  };
  for (const VertexMapping& mapping : job.vertices)
    add(mapping, mapping.vertex.label, nullptr, {&mapping.vertex});
  for (const TableMapping& mapping : job.tables) {
    add(mapping, label_of(mapping), nullptr, {});
    mappings.back().table = &mapping;
  }
  for (const EdgeMapping& mapping : job.edges)
    add(mapping, mapping.label, &mapping, {&mapping.from, &mapping.to});
  return mappings;
}

}  // namespace edgemill::pipeline
