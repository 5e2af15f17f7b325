#include "algorithms/algorithms.h"

#include <fmt/format.h>

#include "core/names.h"
#include "core/span_of_time.h"
#include "traversal/edge_filter.h"

namespace edgemill::algorithms {
namespace {

using traversal::ValueKind;

std::vector<std::string> given_options(const RunOptions& options) {
  const std::pair<const char*, bool> all[] = {
      {"from", !options.from.empty()},           {"to", options.to.has_value()},
      {"weight", options.weight.has_value()},    {"time", options.time.has_value()},
      {"span", options.span.has_value()},        {"iterations", options.iterations.has_value()},
      {"hops", options.hops.has_value()},        {"damping", options.damping.has_value()},
      {"requests", options.requests != nullptr}, {"start", options.from_touched},
      {"param", !options.parameters.empty()},
  };
  std::vector<std::string> given;
  for (const auto& [name, is_given] : all) {
    if (is_given) given.emplace_back(name);
  }
  return given;
}

void check_fit(const Algorithm& algorithm, const RunOptions& options, std::vector<Problem>& problems) {
  static const std::map<std::string, std::string> examples = {
      {"from", "give --from ID or --from LABEL:ID"},
      {"to", "give --to ID or --to LABEL:ID"},
      {"weight", "give --weight PROPERTY, or run bfs to count hops"}};
  const std::vector<std::string> given = given_options(options);
  for (const std::string& name : algorithm.needs) {
    if (std::ranges::count(given, name) > 0) continue;
    problems.push_back(
        {.what = fmt::format("{} needs --{}", algorithm.name, name), .fix = examples.at(name)});
  }
  for (const std::string& name : given) {
    if (std::ranges::count(algorithm.needs, name) + std::ranges::count(algorithm.takes, name) > 0) continue;
    problems.push_back(
        {.what = fmt::format("{} does not take --{}", algorithm.name, name), .fix = "leave it out"});
  }
  if (options.from.size() > 1)
    problems.push_back({.what = algorithm.name + " starts from one vertex", .fix = "give --from once"});
  if (options.span && !options.time)
    problems.push_back({.what = "--span needs --time", .fix = "give --time PROPERTY"});
}

void check_ranges(const RunOptions& options, std::int64_t least_iterations, std::vector<Problem>& problems) {
  const auto at_least = [&](const char* name, std::optional<std::int64_t> value, std::int64_t least) {
    if (value.value_or(least) >= least) return;
    problems.push_back({.what = fmt::format("--{} cannot be {}", name, *value),
                        .fix = fmt::format("give {} or more", least)});
  };
  at_least("iterations", options.iterations, least_iterations);
  at_least("hops", options.hops, 0);
  at_least("top", options.top, 0);
  at_least("limit", options.limit, 0);
  if (options.damping && !(*options.damping >= 0 && *options.damping <= 1)) {
    problems.push_back(
        {.what = fmt::format("--damping cannot be {}", *options.damping), .fix = "give 0 to 1"});
  }
}

}  // namespace

const std::vector<Algorithm>& built_in() {
  static const std::vector<Algorithm> all = {
      {"bfs", {"from"}, {"hops"}, bfs},
      {"sssp", {"from", "weight"}, {}, sssp, nullptr, ValueKind::real},
      {"wcc", {}, {}, wcc},
      {"pagerank", {}, {"iterations", "damping"}, pagerank, nullptr, ValueKind::real},
      {"cdlp", {}, {"iterations"}, cdlp, nullptr, ValueKind::vertex},
      {"lcc", {}, {}, lcc, nullptr, ValueKind::real},
      {"triangles", {}, {}, triangles},
      {"kcore", {}, {}, kcore},
      {"khop", {"from"}, {"hops"}, khop},
      {"path", {"from", "to"}, {"weight"}, nullptr, path},
      {"cycles", {}, {"from", "hops", "time", "span"}, nullptr, cycles},
  };
  return all;
}

const Algorithm& find_algorithm(const std::string& name) {
  if (const Algorithm* found = find_named(built_in(), name)) return *found;
  throw UsageError(Problem{.what = "there is no algorithm " + quote(name),
                           .fix = suggest(name, names_of(built_in()), "algorithms")});
}

void check_options(const Algorithm* algorithm, const RunOptions& options, const Schema* schema) {
  std::vector<Problem> problems;
  check_ranges(options, algorithm != nullptr ? 0 : 1, problems);
  for (const std::string& label : options.edges) {
    if (schema == nullptr || find_named(schema->edges, label) != nullptr) continue;
    problems.push_back({.what = "the graph has no edge label " + quote(label),
                        .fix = suggest(label, names_of(schema->edges), "edge labels")});
  }
  if (algorithm != nullptr) check_fit(*algorithm, options, problems);
  if (!problems.empty()) throw UsageError(std::move(problems));
  if (schema != nullptr) traversal::check_edge_filter(*schema, options);
  if (algorithm == nullptr) return;
  if (options.span) parse_span(*options.span);
  if (schema == nullptr) return;
  if (options.weight)
    traversal::check_edge_property(*schema, {options.edges}, *options.weight, traversal::EdgeUse::weight);
  if (options.time)
    traversal::check_edge_property(*schema, {options.edges}, *options.time, traversal::EdgeUse::time);
}

}  // namespace edgemill::algorithms
