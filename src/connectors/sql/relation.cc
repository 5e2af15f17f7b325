#include "connectors/sql/relation.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"

namespace edgemill::sql {
namespace {

// Returns whether any had to change.
bool make_names_distinct(std::vector<Column>& columns) {
  std::multiset<std::string> taken;
  for (const Column& column : columns) taken.insert(column.name);
  std::set<std::string> seen;
  bool has_changed = false;
  for (Column& column : columns) {
    if (!column.name.empty() && seen.insert(column.name).second) continue;
    const std::string stem = column.name.empty() ? "column" : column.name;
    for (int n = 2; taken.contains(column.name); ++n) column.name = fmt::format("{}_{}", stem, n);
    taken.insert(column.name);
    has_changed = true;
  }
  return has_changed;
}

}  // namespace

Relation::Relation(Session& session, const SourceSpec& spec)
    : query_(spec.query.substr(0, spec.query.find_last_not_of("; \t\r\n") + 1)) {
  const Dialect& dialect = session.dialect();
  std::vector<Column> described;
  try {
    if (!spec.table.empty()) table_ = session.find_table(spec.table);
    from_ = table_ ? dialect.quote(*table_) + " q" : fmt::format("({}\n) q", query_);
    session.use([&](Connection& connection) {
      described = connection.describe(
          table_ ? fmt::format("SELECT {} FROM {} t", connection.all_columns(*table_), dialect.quote(*table_))
                 : query_);
    });
  } catch (const Failure& failure) {
    if (failure.cause == Failure::connection || failure.cause == Failure::login) throw;
    throw UsageError(failure.problems());
  }
  if (described.empty())
    throw UsageError(Problem{.what = "it has no columns", .fix = "give a table, or a SELECT statement"});
  const bool is_renamed = make_names_distinct(described);
  std::vector<std::string> names;
  for (Column& column : described) {
    names.push_back(dialect.quote(column.name));
    columns_.push_back({std::move(column), "q." + names.back()});
  }
  if (!is_renamed) return;
  with_ = fmt::format("WITH q({}) AS ({}\n) ", fmt::join(names, ", "), query_);
  from_ = "q";
}

const Selected& Relation::column(const std::string& name, std::string_view use) const {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const Selected& each : columns_) names.push_back(each.column.name);
  if (const auto found = find_name(names, name)) return columns_[*found];
  throw UsageError(Problem{.what = fmt::format("there is no column {} for {}", quote(name), use),
                           .fix = suggest(name, names, "columns")});
}

std::optional<std::string> Relation::plain_query() const {
  const bool needs_none = std::ranges::all_of(
      columns_, [](const Selected& each) { return each.column.conversion.empty() && !each.column.decode; });
  return !table_ && needs_none ? std::optional(query_) : std::nullopt;
}

std::string Relation::select(const std::vector<Selected>& wanted, const std::vector<std::string>& conditions,
                             const std::vector<std::string>& order) const {
  std::vector<std::string> cells(wanted.size());
  std::ranges::transform(wanted, cells.begin(), &Selected::fetched);
  std::string sql = fmt::format("{}SELECT {} FROM {}", with_, fmt::join(cells, ", "), from_);
  if (!conditions.empty()) sql += fmt::format(" WHERE ({})", fmt::join(conditions, ") AND ("));
  if (!order.empty()) sql += fmt::format(" ORDER BY {}", fmt::join(order, ", "));
  return sql;
}

}  // namespace edgemill::sql
