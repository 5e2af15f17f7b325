#include "query/listings.h"

#include <algorithm>
#include <set>
#include <utility>

#include <sqlite3.h>

#include "core/names.h"
#include "query/result_rows.h"
#include "query/statement_text.h"

namespace edgemill::query {
namespace {

class Words {
 public:
  explicit Words(std::span<const std::string_view> tokens) : rest_(tokens) {}

  bool take(std::string_view word) {
    const bool is_next = !rest_.empty() && fold_name(rest_[0]) == word;
    if (is_next) rest_ = rest_.subspan(1);
    return is_next;
  }

  std::string name() {
    if (rest_.empty()) refuse();
    std::string text = unquoted(std::exchange(rest_, rest_.subspan(1))[0]);
    while (!rest_.empty() && take(".") && !rest_.empty())
      text += '.' + unquoted(std::exchange(rest_, rest_.subspan(1))[0]);
    return text;
  }

  void end() {
    take(";");
    if (!rest_.empty()) refuse();
  }

  [[noreturn]] static void refuse() {
    throw UsageError(
        Problem{.what = "this is no SHOW or DESCRIBE that is known",
                .fix = "write SHOW TABLES [FROM SCHEMA] [LIKE 'PATTERN'], SHOW SCHEMAS or DESCRIBE TABLE"});
  }

 private:
  std::span<const std::string_view> rest_;
};

Table describe(Words& words, Tables& tables, const std::stop_token& stop) {
  const std::string name = words.name();
  words.end();
  const auto relation = tables.open(tables.find(name), stop);
  Read visible;
  ResultRows rows;
  for (const char* heading : {"column", "type", "comment"}) rows.add_column(heading);
  for (const Column& column : relation->columns) {
    if (column.is_hidden) continue;
    visible.columns.push_back(static_cast<int>(&column - relation->columns.data()));
    rows.add(column.name);
    rows.add(column.shown_type);
    column.comment.empty() ? rows.add(Value()) : rows.add(column.comment);
  }
  relation->check(visible);
  return std::move(rows).finish();
}

Table show_tables(Words& words, Tables& tables) {
  const std::string schema = words.take("from") || words.take("in") ? fold_name(words.name()) : "";
  const std::string pattern = words.take("like") ? words.name() : "%";
  words.end();
  std::set<std::string> schemas;
  ResultRows rows;
  rows.add_column("table");
  for (const TableName& table : tables.list()) {
    schemas.insert(table.schema);
    if ((schema.empty() || table.schema == schema) &&
        sqlite3_strlike(pattern.c_str(), table.name.c_str(), 0) == 0)
      rows.add(table.full());
  }
  // With no table at all, this says where they were looked for.
  if (schemas.empty()) tables.find("*");
  if (!schema.empty() && !schemas.contains(schema))
    throw UsageError(Problem{.what = "there is no schema " + quote(schema),
                             .fix = suggest(schema, {schemas.begin(), schemas.end()}, "schemas")});
  return std::move(rows).finish();
}

Table show_schemas(Words& words, Tables& tables) {
  words.end();
  std::set<std::string> seen;
  ResultRows rows;
  rows.add_column("schema");
  for (const TableName& table : tables.list()) {
    if (seen.insert(table.schema).second) rows.add(table.schema);
  }
  return std::move(rows).finish();
}

}  // namespace

Table answer_listing(const std::vector<std::string_view>& tokens, Tables& tables,
                     const std::stop_token& stop) {
  Words words(tokens);
  if (words.take("describe") || words.take("desc")) return describe(words, tables, stop);
  if (!words.take("show")) return nullptr;
  if (words.take("tables")) return show_tables(words, tables);
  if (words.take("schemas")) return show_schemas(words, tables);
  if (!words.take("columns") || !(words.take("from") || words.take("in"))) Words::refuse();
  return describe(words, tables, stop);
}

}  // namespace edgemill::query
