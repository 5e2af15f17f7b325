#include "pipeline/reload.h"

#include <sstream>

#include <fmt/format.h>

#include "core/names.h"
#include "pipeline/targets.h"

namespace edgemill::pipeline {
namespace {

std::string without_leniencies(const std::string& definition) {
  static const std::set<std::string> lenient = {"null_values",  "date_format",    "timestamp_format",
                                                "decimal_mark", "thousands_mark", "list_separator",
                                                "blob_format",  "optional",       "missing_vertex"};
  std::istringstream lines(definition);
  std::string rest;
  for (std::string line; std::getline(lines, line);) {
    if (!lenient.contains(line.substr(0, line.find('=')))) rest += line + '\n';
  }
  return rest;
}

}  // namespace

std::string job_identity(const Job& job, const LoadOptions* options) {
  std::error_code ignored;
  return job.file.empty() ? ""
                          : std::filesystem::proximate(
                                job.file, std::filesystem::absolute(state_folder(job, options)), ignored)
                                .string();
}

std::vector<JobMapping> edited_mappings(const Job& job, const MappingStates& states, bool for_retry) {
  std::vector<JobMapping> mappings = list_mappings(job);
  std::erase_if(mappings, [&](const JobMapping& mapping) {
    if (!states.contains(mapping.name)) return true;
    const std::string& stored = states.at(mapping.name).definition;
    return for_retry ? without_leniencies(stored) == without_leniencies(mapping.definition())
                     : stored == mapping.definition();
  });
  return mappings;
}

Reset plan_reload(const Job& job, const std::string& identity, const MappingStates& states, Schema& schema,
                  Findings& findings) {
  const std::vector<JobMapping> mappings = list_mappings(job);
  Reset reset;
  // By whether they are edges, and their name.
  std::set<std::pair<bool, std::string>> own_labels;
  std::set<std::pair<bool, std::string>> other_labels;
  for (const auto& [name, state] : states) {
    const bool is_own = find_named(mappings, name) != nullptr || (!identity.empty() && state.job == identity);
    if (is_own) reset.mappings.insert(name);
    (is_own ? own_labels : other_labels).emplace(state.is_edges, state.label);
  }
  for (const TraversalSpec& traversal : job.traversals) reset.mappings.insert(edits_mapping(traversal.name));
  reset.everything = other_labels.empty();
  if (reset.everything) {
    schema = {};
    return reset;
  }
  const auto is_only_own = [&](bool is_edges, const std::string& label) {
    return own_labels.contains({is_edges, label}) && !other_labels.contains({is_edges, label});
  };
  std::set<std::string> ends_in_use;
  std::erase_if(schema.edges, [&](const EdgeLabel& label) {
    if (is_only_own(true, label.name)) return reset.edge_labels.insert(label.name).second;
    for (const auto& [from, to] : label.ends) ends_in_use.insert({from, to});
    return false;
  });
  std::erase_if(schema.vertices, [&](const VertexLabel& label) {
    const bool is_own = is_only_own(false, label.name) ||
                        (label.made_by_edges && !other_labels.contains({false, label.name}));
    if (is_own)
      (ends_in_use.contains(label.name) ? reset.vertex_properties : reset.vertex_labels).insert(label.name);
    return reset.vertex_labels.contains(label.name);
  });
  for (VertexLabel& label : schema.vertices) {
    if (reset.vertex_properties.contains(label.name)) label.properties.clear();
  }
  for (const JobMapping& mapping : mappings) {
    if (!states.contains(mapping.name) || !mapping.accumulates() ||
        !other_labels.contains({mapping.edge != nullptr, mapping.label}))
      continue;
    findings.mistake(mapping.spec->line,
                     fmt::format("reloading {} would count its rows twice, since another job also writes {}",
                                 quote(mapping.name), quote(mapping.label)),
                     "load all the jobs again into a new folder");
  }
  return reset;
}

}  // namespace edgemill::pipeline
