#include "query/plan.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdjson.h>
#include <nlohmann/json.hpp>

namespace edgemill::query {
namespace {

// SQLite may be built to fold the case of any letter, so for LIKE only ASCII counts.
std::optional<Prefix> prefix_of(const Condition& condition) {
  if (!condition.constant || condition.constant->kind != Value::text) return std::nullopt;
  const bool is_like = condition.test == Condition::like;
  const std::string_view pattern = condition.constant->bytes;
  const std::string text(pattern.begin(), std::ranges::find_if(pattern, [&](char c) {
                           return c == '\0' || (is_like ? c == '%' || c == '_' || (c & 0x80) != 0
                                                        : c == '*' || c == '?' || c == '[');
                         }));
  if (text.empty() || !simdjson::validate_utf8(text)) return std::nullopt;
  return Prefix{condition.column, text, is_like};
}

bool is_looked_up(const Plan& plan, const Relation& relation) {
  return plan.access != Plan::scan && relation.columns[plan.column].is_key &&
         plan.collation == Collation::binary;
}

}  // namespace

// SQLite has no cost for building an index on our rows. With costs that go by the square of a table's size,
// it scans the larger table of a join and has us hold the smaller, and it prefers any lookup to both.
Choice choose_plan(const Relation& relation, Read read, const std::vector<Condition>& conditions) {
  constexpr double rows_of_a_match = 10;
  double rows = std::max(relation.likely_rows, 100.0);
  for (const Condition& condition : conditions) {
    if (condition.test < Condition::like || !relation.columns[condition.column].takes_prefix) continue;
    const auto prefix = prefix_of(condition);
    if (prefix && (!read.prefix || read.prefix->text.size() < prefix->text.size())) read.prefix = prefix;
  }
  if (read.prefix) rows /= 10;
  Choice best{.plan = {read}, .cost = rows * rows, .rows = rows};
  read.limit.reset();
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const Condition& condition = conditions[i];
    if (condition.test > Condition::is_in || !condition.collation) continue;
    if (condition.test == Condition::is && condition.constant) continue;
    const bool is_list = condition.test == Condition::is_in;
    const Plan plan{read, is_list || condition.constant ? Plan::keys : Plan::join, condition.column,
                    *condition.collation, is_list};
    if (!is_looked_up(plan, relation) && plan.access == Plan::keys) continue;
    const double cost = !is_looked_up(plan, relation) ? rows * rows / 2
                        : is_list                     ? 20
                        : plan.access == Plan::keys   ? 5
                                                      : 10;
    if (cost < best.cost) best = {plan, {i}, cost, is_list ? 2 * rows_of_a_match : rows_of_a_match};
  }
  if (best.plan.access != Plan::join) return best;
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const Condition& condition = conditions[i];
    if (condition.test > Condition::is || !condition.collation || condition.constant) continue;
    best.plan.matches_null |= condition.test == Condition::is;
    if (i == best.conditions[0]) continue;
    best.conditions.push_back(i);
    best.plan.more.emplace_back(condition.column, *condition.collation);
  }
  return best;
}

std::string to_text(const Plan& plan, const Relation& relation) {
  const Read& read = plan.read;
  const std::string& column = relation.columns[plan.column].name;
  std::string does =
      relation.explain(read, is_looked_up(plan, relation) ? std::optional(plan.column) : std::nullopt);
  if (is_looked_up(plan, relation)) {
    does = fmt::format("look up {} {}: {}", column,
                       plan.is_list                ? "IN a list"
                       : plan.access == Plan::join ? "= a value, in batches"
                                                   : "= a constant",
                       does);
  } else if (plan.access == Plan::join) {
    does += fmt::format("; held and indexed by {}", column);
    for (const auto& [other, collation] : plan.more) does += " and " + relation.columns[other].name;
  }
  if (read.limit) does += fmt::format("; LIMIT {}", *read.limit);
  std::vector<std::string> names;
  names.reserve(read.columns.size());
  for (const int index : read.columns) names.push_back(relation.columns[index].name);
  does += fmt::format("; columns: {}", names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
  nlohmann::ordered_json json = {{"does", does},
                                 {"read", read.columns},
                                 {"by",
                                  {plan.access, plan.column, plan.collation, plan.is_list, read.pushes_down,
                                   plan.more, plan.matches_null}}};
  if (read.prefix) json["prefix"] = {read.prefix->column, read.prefix->text, read.prefix->ignores_case};
  if (read.limit) json["limit"] = *read.limit;
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Plan parse_plan(std::string_view text) {
  const auto json = nlohmann::json::parse(text);
  const auto& by = json["by"];
  Plan plan{{.columns = json["read"], .pushes_down = by[4]}, by[0], by[1], by[2], by[3], by[5], by[6]};
  if (json.contains("prefix")) plan.read.prefix = {json["prefix"][0], json["prefix"][1], json["prefix"][2]};
  if (json.contains("limit")) plan.read.limit = json["limit"].get<std::int64_t>();
  return plan;
}

std::string explain_plan(std::string_view text) { return nlohmann::json::parse(text)["does"]; }

}  // namespace edgemill::query
