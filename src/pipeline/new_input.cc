#include "pipeline/new_input.h"

#include <set>

#include <fmt/format.h>

#include "core/names.h"

namespace edgemill::pipeline {

std::vector<JobMapping> edited_mappings(const Job& job, const MappingStates& states) {
  std::vector<JobMapping> mappings = list_mappings(job);
  std::erase_if(mappings, [&](const JobMapping& mapping) {
    return !states.contains(mapping.name) || states.at(mapping.name).definition == mapping.definition();
  });
  return mappings;
}

std::vector<std::shared_ptr<Split>> new_splits(const MappingPlan& mapping, const MappingStates& states,
                                               Findings& findings) {
  auto splits = mapping.source->splits();
  const auto state = states.find(mapping.shape.name);
  if (state == states.end()) return splits;
  std::set<std::string> names;
  std::map<std::int64_t, std::set<std::string>> hashes_by_size;
  for (const auto& [name, position] : state->second.inputs) {
    names.insert(name);
    hashes_by_size[position.bytes].insert(position.hash);
  }
  std::erase_if(splits, [&](const auto& split) {
    const auto same_size = hashes_by_size.find(split->bytes());
    return same_size != hashes_by_size.end() && same_size->second.contains(split->end_position().hash);
  });
  for (const auto& split : splits) {
    if (mapping.job.edge == nullptr || mapping.job.edge->key || !names.contains(split->name())) continue;
    findings.mistake(
        mapping.job.spec->line,
        fmt::format("{} has changed since it was loaded, and reading it again would double the edges of {}",
                    quote(split->name()), quote(mapping.shape.label)),
        "load with --reload to start afresh, or put new rows in a new file");
  }
  return splits;
}

}  // namespace edgemill::pipeline
