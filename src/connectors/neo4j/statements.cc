#include "connectors/neo4j/statements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/neo4j/bolt.h"

namespace edgemill::neo4j {
namespace {

std::string updated(Update strategy, bool keeps_set, const std::string& old, const std::string& given) {
  const auto both = [&](const std::string& combined) {
    return fmt::format("coalesce({}, {}, {})", combined, old, given);
  };
  const auto when = [&](const char* order) {
    return both(fmt::format("CASE WHEN {0} {2} {1} THEN {0} END", given, old, order));
  };
  switch (strategy == Update::append && keeps_set ? Update::set_union : strategy) {
    case Update::first: return fmt::format("coalesce({}, {})", old, given);
    case Update::coalesce: return fmt::format("coalesce({}, {})", given, old);
    case Update::min: return when("<");
    case Update::max: return when(">");
    case Update::sum:
    case Update::append: return both(fmt::format("{} + {}", old, given));
    case Update::set_union:
      return both(
          fmt::format("reduce(u = [], x IN {} + {} | CASE WHEN x IN u THEN u ELSE u + [x] END)", old, given));
    case Update::intersection:
      return both(fmt::format("CASE WHEN {1} IS NOT NULL THEN [x IN {0} WHERE x IN {1}] END", old, given));
    case Update::eliminate:
      return both(
          fmt::format("CASE WHEN {1} IS NOT NULL THEN [x IN {0} WHERE NOT x IN {1}] END", old, given));
    default: return given;
  }
}

}  // namespace

std::string Statements::node(std::size_t end) const {
  return fmt::format("({}:{} {{{}: r[{}]}})",
                     !mapping_.is_edges() ? 'e'
                     : end == 0           ? 'a'
                                          : 'b',
                     escape(mapping_.ends[end].label), escape(id_), end);
}

// Matches come first, so that a row that lacks one end creates no other.
std::string Statements::ends(const char* verb) const {
  std::string matched;
  std::string merged;
  for (std::size_t end = 0; mapping_.is_edges() && end < 2; ++end) {
    mapping_.ends[end].create&& verb != std::string_view("MATCH") ? merged += "MERGE " + node(end) + ' '
                                                                  : matched += "MATCH " + node(end) + ' ';
  }
  return fmt::format("UNWIND $rows AS r {}{}{} {}", matched, merged, verb,
                     element(verb == std::string_view("CREATE")));
}

std::string Statements::element(bool with_properties) const {
  if (!mapping_.is_edges()) return node(0);
  std::vector<std::string> key;
  key.reserve(mapping_.key.size());
  for (const Property& part : mapping_.key)
    key.push_back(fmt::format("{}: r[{}]", escape(part.name), 2 + key.size()));
  for (const Property& property : with_properties ? mapping_.properties : std::vector<Property>())
    key.push_back(fmt::format("{}: r[{}]", escape(property.name), 2 + key.size()));
  return fmt::format("(a)-[e:{} {{{}}}]->(b)", escape(mapping_.label), fmt::join(key, ", "));
}

std::string Statements::assignments() const {
  std::string text;
  for (std::size_t place = mapping_.ends.size() + mapping_.key.size();
       const auto& [name, type] : mapping_.properties) {
    const std::string given = fmt::format("r[{}]", place++);
    if (find_named(mapping_.key, name) != nullptr || (!mapping_.is_edges() && name == id_)) continue;
    const Update strategy = mapping_.updates.contains(name) ? mapping_.updates.at(name) : Update::last;
    text += fmt::format("{} e.{} = {}", text.empty() ? " SET" : ",", escape(name),
                        updated(strategy, is_set(*type), "e." + escape(name), given));
  }
  return text;
}

std::string Statements::write(bool is_new) const {
  if (mapping_.mode == Mode::remove) return ends("MATCH") + " DETACH DELETE e";
  return (is_new ? ends("CREATE") : ends("MERGE") + assignments()) + " RETURN count(*)";
}

std::string Statements::find_missing() const {
  const auto has = [&](std::size_t end) {
    return mapping_.ends[end].create ? "true" : fmt::format("EXISTS {{ MATCH {} }}", node(end));
  };
  return fmt::format(
      "UNWIND range(0, size($rows) - 1) AS i WITH i, $rows[i] AS r WITH i, {} AS has_from, {} AS has_to "
      "WHERE NOT (has_from AND has_to) RETURN i, CASE WHEN has_from THEN 1 ELSE 0 END",
      has(0), has(1));
}

std::string Statements::save() const {
  std::vector<std::string> values;
  for (const auto& [name, strategy] : mapping_.updates) {
    if (strategy == Update::sum || strategy == Update::append)
      values.push_back(fmt::format("{0}: e.{0}", escape(name)));
  }
  const std::string pattern =
      mapping_.is_edges() ? fmt::format("{}, {}, {}", node(0), node(1), element()) : element();
  return fmt::format(
      "UNWIND range(0, size($rows) - 1) AS i WITH i, $rows[i] AS r OPTIONAL MATCH {} RETURN i, {{{}}}",
      pattern, fmt::join(values, ", "));
}

std::string Statements::restore() const { return ends("MATCH") + " SET e += r[-1]"; }

}  // namespace edgemill::neo4j
