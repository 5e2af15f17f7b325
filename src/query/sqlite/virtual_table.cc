#include "query/sqlite/virtual_table.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <set>
#include <utility>

#include <arrow/type.h>
#include <fmt/format.h>

#include "core/names.h"
#include "query/tables.h"

namespace edgemill::query {
namespace {

struct Cursor;

struct VirtualTable : sqlite3_vtab {
  Host& host;
  std::shared_ptr<Relation> relation;
  // SQLite replaces a cursor, as for each run of a subquery, by opening the new one and then closing the old.
  Cursor* just_opened = nullptr;
};

struct Cursor : sqlite3_vtab_cursor {
  RowCursor rows;
  const char* plan_text = nullptr;
  Plan plan;
};

VirtualTable& table_of(sqlite3_vtab* table) { return *static_cast<VirtualTable*>(table); }
RowCursor& rows_of(sqlite3_vtab_cursor* cursor) { return static_cast<Cursor*>(cursor)->rows; }

// No exception may pass through SQLite.
template <class Work>
int guarded(Host& host, char*& message, Work work) {
  try {
    work();
    return SQLITE_OK;
  } catch (const std::exception& error) {
    host.failure = std::current_exception();
    sqlite3_free(message);
    message = sqlite3_mprintf("%s", error.what());
    return SQLITE_ERROR;
  }
}

template <class Work>
int guarded(sqlite3_vtab* table, Work work) {
  return guarded(table_of(table).host, table->zErrMsg, work);
}

// SQLite ignores the case of names, so of two that differ only in that, the second gets a number.
std::string create_statement(const Relation& relation) {
  std::string text;
  std::set<std::string> taken;
  for (const Column& column : relation.columns) {
    std::string name = column.name;
    for (int n = 1; !taken.insert(fold_name(name)).second; ++n) name = fmt::format("{}:{}", column.name, n);
    text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", sql_name(name),
                        column.is_hidden ? "HIDDEN " : "", declaration(*column.type));
  }
  return "CREATE TABLE t(" + text + ')';
}

int connect(sqlite3* connection, void* shared, int count, const char* const* words, sqlite3_vtab** made,
            char** message) {
  constexpr int names_before_arguments = 3;
  Host& host = *static_cast<Host*>(shared);
  return guarded(host, *message, [&] {
    auto relation = host.open({words + names_before_arguments, words + count});
    if (sqlite3_declare_vtab(connection, create_statement(*relation).c_str()) != SQLITE_OK)
      throw UsageError(Problem{.file = relation->name, .what = sqlite3_errmsg(connection)});
    // So that a view or a trigger in a file from elsewhere cannot read through it.
    sqlite3_vtab_config(connection, SQLITE_VTAB_DIRECTONLY);
    *made = new VirtualTable{{}, host, std::move(relation)};
  });
}

// Were this the same function as connect(), SQLite would also offer a table with no arguments.
int create(sqlite3* connection, void* shared, int count, const char* const* words, sqlite3_vtab** made,
           char** message) {
  return connect(connection, shared, count, words, made, message);
}

int disconnect(sqlite3_vtab* table) {
  delete &table_of(table);
  return SQLITE_OK;
}

std::optional<Value> constant_of(sqlite3_index_info& offer, int constraint) {
  sqlite3_value* value = nullptr;
  return sqlite3_vtab_rhs_value(&offer, constraint, &value) == SQLITE_OK ? std::optional(from_sqlite(value))
                                                                         : std::nullopt;
}

std::optional<std::int64_t> limit_of(sqlite3_index_info& offer) {
  constexpr std::int64_t most_worth_knowing = 100'000;
  std::optional<std::int64_t> rows;
  for (int i = 0; i < offer.nConstraint; ++i) {
    const int test = offer.aConstraint[i].op;
    if (test != SQLITE_INDEX_CONSTRAINT_LIMIT && test != SQLITE_INDEX_CONSTRAINT_OFFSET) continue;
    const auto count = constant_of(offer, i);
    if (offer.nOrderBy > 0 || !count || count->whole < 0 || count->whole > most_worth_knowing)
      return std::nullopt;
    rows = rows.value_or(0) + count->whole;
  }
  return rows;
}

void choose(const VirtualTable& table, sqlite3_index_info& offer) {
  const Relation& relation = *table.relation;
  Read read{.pushes_down = table.host.pushes_down};
  // The last bit stands for all the columns from there on.
  for (int column = 0; column < std::ssize(relation.columns); ++column) {
    if ((offer.colUsed >> std::min(column, 63) & 1) != 0) read.columns.push_back(column);
  }
  relation.check(read);
  std::vector<Condition> conditions;
  std::vector<int> constraints;
  for (int i = 0; read.pushes_down && i < offer.nConstraint; ++i) {
    const auto& constraint = offer.aConstraint[i];
    const bool is_equality =
        constraint.op == SQLITE_INDEX_CONSTRAINT_EQ || constraint.op == SQLITE_INDEX_CONSTRAINT_IS;
    const bool is_like = constraint.op == SQLITE_INDEX_CONSTRAINT_LIKE;
    if (constraint.usable == 0 || constraint.iColumn < 0 ||
        !(is_equality || is_like || constraint.op == SQLITE_INDEX_CONSTRAINT_GLOB))
      continue;
    const Condition::Test test = !is_equality ? (is_like ? Condition::like : Condition::glob)
                                 : sqlite3_vtab_in(&offer, i, -1) != 0         ? Condition::is_in
                                 : constraint.op == SQLITE_INDEX_CONSTRAINT_IS ? Condition::is
                                                                               : Condition::equals;
    if (test == Condition::is_in && !table.host.takes_lists) continue;
    conditions.push_back(
        {constraint.iColumn, test, find_collation(sqlite3_vtab_collation(&offer, i)), constant_of(offer, i)});
    constraints.push_back(i);
  }
  if (read.pushes_down) read.limit = limit_of(offer);
  const Choice choice = choose_plan(relation, std::move(read), conditions);
  for (int place = 0; const std::size_t condition : choice.conditions)
    offer.aConstraintUsage[constraints[condition]].argvIndex = ++place;
  if (choice.plan.is_list) sqlite3_vtab_in(&offer, constraints[choice.conditions[0]], 1);
  offer.idxStr = sqlite3_mprintf("%s", to_text(choice.plan, relation).c_str());
  if (offer.idxStr == nullptr) throw std::bad_alloc();
  offer.needToFreeIdxStr = 1;
  offer.estimatedCost = choice.cost;
  offer.estimatedRows = static_cast<sqlite3_int64>(choice.rows);
}

int best_index(sqlite3_vtab* table, sqlite3_index_info* offer) {
  return guarded(table, [&] { choose(table_of(table), *offer); });
}

void reload(VirtualTable& table) {
  auto relation = table.relation->reloaded();
  if (!relation) return;
  const auto keys = [](const Relation& r) { return r.columns | std::views::transform(&Column::is_key); };
  if (create_statement(*relation) != create_statement(*table.relation) ||
      !std::ranges::equal(keys(*relation), keys(*table.relation)))
    throw UsageError(
        Problem{.what = fmt::format("the columns of {} have changed", relation->name),
                .fix = "in the extension, drop the table and create it again; else run the query again"});
  table.relation = std::move(relation);
}

int open_cursor(sqlite3_vtab* base, sqlite3_vtab_cursor** made) {
  return guarded(base, [&] {
    VirtualTable& table = table_of(base);
    if (table.host.workplace.cursors.empty()) reload(table);
    *made = table.just_opened = new Cursor{{}, {table.relation, table.host.workplace}};
  });
}

int close_cursor(sqlite3_vtab_cursor* base) {
  auto* cursor = static_cast<Cursor*>(base);
  Cursor* heir = std::exchange(table_of(base->pVtab).just_opened, nullptr);
  if (heir != nullptr && heir != cursor) heir->rows.inherit(cursor->rows);
  delete cursor;
  return SQLITE_OK;
}

int filter(sqlite3_vtab_cursor* base, int /*number*/, const char* plan_text, int count,
           sqlite3_value** arguments) {
  return guarded(base->pVtab, [&] {
    Cursor& cursor = *static_cast<Cursor*>(base);
    table_of(base->pVtab).just_opened = nullptr;
    if (cursor.plan_text != plan_text) cursor.plan = parse_plan(plan_text);
    cursor.plan_text = plan_text;
    std::vector<Value> values(cursor.plan.is_list ? 0 : count);
    std::transform(arguments, arguments + values.size(), values.begin(), from_sqlite);
    if (!cursor.plan.is_list) return cursor.rows.start(cursor.plan, values);
    std::deque<std::string> texts;
    sqlite3_value* item = nullptr;
    int code = sqlite3_vtab_in_first(arguments[0], &item);
    for (; code == SQLITE_OK; code = sqlite3_vtab_in_next(arguments[0], &item)) {
      Value& value = values.emplace_back(from_sqlite(item));
      value.bytes = texts.emplace_back(value.bytes);
    }
    if (code != SQLITE_DONE) throw IoError(Problem{.what = sqlite3_errstr(code)});
    cursor.rows.start(cursor.plan, values);
  });
}

int column(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int index) {
  return guarded(cursor->pVtab, [&] {
    const Value value = rows_of(cursor).value(index);
    const char* bytes = value.bytes.empty() ? "" : value.bytes.data();
    switch (value.kind) {
      case Value::null: return;
      case Value::integer: return sqlite3_result_int64(result, value.whole);
      case Value::real: return sqlite3_result_double(result, value.number);
      case Value::text:
        return sqlite3_result_text64(result, bytes, value.bytes.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
      case Value::blob: return sqlite3_result_blob64(result, bytes, value.bytes.size(), SQLITE_TRANSIENT);
    }
  });
}

template <int (*compare)(std::string_view, std::string_view)>
int collate(void* /*shared*/, int left_size, const void* left, int right_size, const void* right) {
  return compare({static_cast<const char*>(left), static_cast<std::size_t>(left_size)},
                 {static_cast<const char*>(right), static_cast<std::size_t>(right_size)});
}

}  // namespace

Value from_sqlite(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return {.kind = Value::integer, .whole = sqlite3_value_int64(value)};
  if (type == SQLITE_FLOAT) return {.kind = Value::real, .number = sqlite3_value_double(value)};
  const void* bytes = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
  return {.kind = type == SQLITE_TEXT ? Value::text : Value::blob,
          .bytes = {static_cast<const char*>(bytes), static_cast<std::size_t>(sqlite3_value_bytes(value))}};
}

int add_module(sqlite3* connection, Host& host) {
  static constexpr sqlite3_module calls = {
      .xCreate = create,
      .xConnect = connect,
      .xBestIndex = best_index,
      .xDisconnect = disconnect,
      .xDestroy = disconnect,
      .xOpen = open_cursor,
      .xClose = close_cursor,
      .xFilter = filter,
      .xNext =
          [](sqlite3_vtab_cursor* cursor) { return guarded(cursor->pVtab, [&] { rows_of(cursor).next(); }); },
      .xEof = [](sqlite3_vtab_cursor* cursor) { return rows_of(cursor).is_at_end() ? 1 : 0; },
      .xColumn = column,
      .xRowid =
          [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
            *id = rows_of(cursor).id();
            return SQLITE_OK;
          },
  };
  int code = sqlite3_create_collation(connection, instant_collation, SQLITE_UTF8, nullptr,
                                      collate<compare_instants>);
  if (code == SQLITE_OK)
    code = sqlite3_create_collation(connection, decimal_collation, SQLITE_UTF8, nullptr,
                                    collate<compare_decimals>);
  return code == SQLITE_OK ? sqlite3_create_module(connection, "edgemill", &calls, &host) : code;
}

}  // namespace edgemill::query
