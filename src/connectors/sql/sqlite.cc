// SQLite. Any column may hold any value, so a declared type counts only if the first rows bear it out.
#include <charconv>
#include <cmath>
#include <set>

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/compile.h>
#include <re2/re2.h>
#include <sqlite3.h>

#include "connectors/sql/drivers.h"
#include "core/convert.h"
#include "core/names.h"

namespace edgemill::sql {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;
using Digits = std::array<char, 32>;

constexpr int patience_milliseconds = 10'000;

// Null where the declaration says nothing.
Type declared_type(const char* declaration) {
  static const RE2 decimal(R"((?:decimal|numeric)\s*\(\s*(\d\d?)\s*(?:,\s*(\d\d?)\s*)?\).*)");
  static const std::vector<std::pair<const char*, Type>> words = {
      {"bool", arrow::boolean()},     {"int", arrow::int64()},         {"char", arrow::utf8()},
      {"text", arrow::utf8()},        {"clob", arrow::utf8()},         {"blob", arrow::binary()},
      {"real", arrow::float64()},     {"floa", arrow::float64()},      {"doub", arrow::float64()},
      {"datetime", timestamp_type()}, {"timestamp", timestamp_type()}, {"date", arrow::date32()}};
  const std::string name = fold_name(declaration != nullptr ? declaration : "");
  int precision = 0;
  if (std::string scale; RE2::FullMatch(name, decimal, &precision, &scale)) {
    Column column;
    set_decimal_type(column, precision, scale.empty() ? 0 : std::stoi(scale));
    return column.doubt.empty() ? column.type : nullptr;
  }
  const auto found = std::ranges::find_if(
      words, [&](const auto& word) { return name.find(word.first) != std::string::npos; });
  return found == words.end() ? nullptr : found->second;
}

std::string_view cell_of(sqlite3_value* value, Digits& room) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER:
      return {room.begin(), std::to_chars(room.begin(), room.end(), sqlite3_value_int64(value)).ptr};
    case SQLITE_FLOAT:
      return {room.begin(), fmt::format_to(room.begin(), FMT_COMPILE("{}"), sqlite3_value_double(value))};
    case SQLITE_TEXT: {
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      return {text, static_cast<std::size_t>(sqlite3_value_bytes(value))};
    }
    default: {
      const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
      return {bytes != nullptr ? bytes : "", static_cast<std::size_t>(sqlite3_value_bytes(value))};
    }
  }
}

// What a sample says of one column.
struct Evidence {
  Type declared;
  bool is_untyped = false;
  std::set<int> classes;

  void add(sqlite3_value* value, const Converter& converter) {
    const int stored = sqlite3_value_type(value);
    if (stored == SQLITE_NULL) return;
    classes.insert(stored);
    Digits room;
    const bool is_text = declared && arrow::is_binary_like(declared->id());
    const bool is_misplaced = declared && stored == SQLITE_BLOB && declared->id() != arrow::Type::BINARY;
    if (is_misplaced || (declared && !is_text && !converter.accepts(cell_of(value, room), *declared)))
      declared = nullptr;
  }

  Type type() const {
    if (declared) return declared;
    if (classes.contains(SQLITE_BLOB)) return arrow::binary();
    if (classes.empty() || classes.contains(SQLITE_TEXT)) return arrow::utf8();
    return classes.contains(SQLITE_FLOAT) ? arrow::float64() : arrow::int64();
  }

  // A column that has a declared type stores 1 and '1' in one way.
  std::string doubt() const {
    const bool is_mixed = is_untyped && type()->id() == arrow::Type::STRING && classes.size() > 1;
    return is_mixed ? "it holds both numbers and text, and 1 and '1' are read alike; to keep them apart, "
                      "select its quote() in a query"
                    : "";
  }
};

class Sqlite final : public Connection {
 public:
  Sqlite(Address address, Access access) : address_(std::move(address)) {
    dialect_ = {.compares_loosely = true, .as_time = "strftime('%Y-%m-%d %H:%M:%f', {})"};
    if (address_.settings.size() > 1)
      throw UsageError(Problem{.what = "SQLite has no client settings", .fix = "remove client"});
    sqlite3* opened = nullptr;
    const int flags =
        access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    const int status =
        sqlite3_open_v2(address_.get("database").c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    if (status != SQLITE_OK) {
      throw UsageError(Problem{
          .file = address_.get("database"),
          .what = fmt::format("cannot open the database: {}", std::strerror(sqlite3_system_errno(opened))),
          .fix = "a path in a job starts at the job's folder"});
    }
    // A misspelt name in double quotes would otherwise be taken for text.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_busy_timeout(opened, patience_milliseconds);
  }

  void interrupt() override { sqlite3_interrupt(handle_.get()); }

  std::string begin_reading(const std::string& /*snapshot*/) override {
    execute("BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1", {});
    return "";
  }

  void begin_writing() override {
    execute("BEGIN IMMEDIATE", {});
    // While others read, pages stay in memory, and are not worth waiting for.
    sqlite3_busy_timeout(handle_.get(), 0);
  }

  void commit() override {
    sqlite3_busy_timeout(handle_.get(), patience_milliseconds);
    execute("COMMIT", {});
  }

  void execute(const std::string& sql, std::span<const Parameter> parameters) override {
    if (parameters.empty()) {
      check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
    } else {
      if (std::exchange(prepared_, sql) != sql) statement_ = prepare(sql);
      sqlite3_reset(statement_.get());
      for (int place = 1; const Parameter& parameter : parameters) check(bind(place++, parameter));
      step(statement_);
    }
    changed_rows_ = sqlite3_changes64(handle_.get());
  }

  std::vector<Column> describe(const std::string& select) override {
    constexpr int sample_rows = 10'000;
    const Statement statement = prepare(select);
    std::vector<Evidence> evidence(sqlite3_column_count(statement.get()));
    for (int i = 0; i < std::ssize(evidence); ++i) {
      const char* declaration = sqlite3_column_decltype(statement.get(), i);
      evidence[i].declared = declared_type(declaration);
      evidence[i].is_untyped = declaration == nullptr || fold_name(declaration) == "any";
    }
    const Converter converter({});
    for (int row = 0; row < sample_rows && !evidence.empty() && step(statement); ++row) {
      for (int i = 0; i < std::ssize(evidence); ++i)
        evidence[i].add(sqlite3_column_value(statement.get(), i), converter);
    }
    std::vector<Column> columns;
    columns.reserve(evidence.size());
    for (int i = 0; i < std::ssize(evidence); ++i)
      columns.push_back({.name = sqlite3_column_name(statement.get(), i),
                         .type = evidence[i].type(),
                         .doubt = evidence[i].doubt()});
    return columns;
  }

  void stream(const std::string& select, RawRows& rows, const RowAdded& added) override {
    const Statement statement = prepare(select);
    const int width = sqlite3_column_count(statement.get());
    for (Digits room; step(statement); added()) {
      for (int i = 0; i < width; ++i) rows.add_cell(cell_of(sqlite3_column_value(statement.get(), i), room));
      rows.end_row(width);
    }
  }

  std::vector<TableName> tables() override {
    std::vector<TableName> names;
    for (const auto& line :
         look_up(*this,
                 "SELECT name, type FROM pragma_table_list WHERE schema = 'main' AND type <> 'shadow' "
                 "AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name")) {
      names.push_back({"", line[0], line[1] != "table"});
    }
    return names;
  }

  std::vector<Key> unique_keys(const TableName& table) override {
    return group_keys(
        look_up(*this, fill("SELECT '', name, pk FROM pragma_table_info({}) WHERE pk > 0 UNION ALL "
                            "SELECT i.name, iif(c.\"notnull\", c.name, NULL), k.seqno FROM "
                            "pragma_index_list({}) i JOIN pragma_index_info(i.name) k "
                            "LEFT JOIN pragma_table_info({}) c ON c.cid = k.cid WHERE i.\"unique\" AND NOT "
                            "i.partial AND i.origin <> 'pk' ORDER BY 1, 3",
                            standard_literal(table.name))));
  }

  std::vector<ForeignKey> foreign_keys(const TableName& table) override {
    return group_foreign_keys(look_up(
        *this,
        fill(R"(SELECT id, "from", "table", "to" FROM pragma_foreign_key_list({}) ORDER BY id DESC, seq)",
             standard_literal(table.name))));
  }

  std::string row_identity(const TableName& table, const std::vector<Column>& /*columns*/) override {
    return table.is_view ? "row_number() OVER ()" : "t._rowid_";
  }

  std::string column_type(const arrow::DataType& type, bool /*is_key*/) override {
    constexpr int exact_digits = 15;
    if (type.id() == arrow::Type::DECIMAL128 &&
        static_cast<const arrow::DecimalType&>(type).precision() > exact_digits)
      return "TEXT";
    return standard_type(type, {{"int64", "INTEGER"}});
  }

 private:
  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE || status == SQLITE_ROW) return;
    const bool is_in_transaction = sqlite3_get_autocommit(handle_.get()) == 0;
    const bool is_value = is_in_transaction && (status == SQLITE_CONSTRAINT || status == SQLITE_MISMATCH ||
                                                status == SQLITE_TOOBIG);
    throw Failure(is_value                ? Failure::value
                  : status == SQLITE_BUSY ? Failure::connection
                                          : Failure::statement,
                  address_, sqlite3_errmsg(handle_.get()));
  }

  bool step(const Statement& statement) const {
    const int status = sqlite3_step(statement.get());
    check(status);
    return status == SQLITE_ROW;
  }

  Statement prepare(const std::string& sql) const {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
    return {statement, sqlite3_finalize};
  }

  int bind(int place, const Parameter& parameter) const {
    sqlite3_stmt* statement = statement_.get();
    const auto& [kind, text] = parameter;
    if (kind == Parameter::null) return sqlite3_bind_null(statement, place);
    if (kind == Parameter::blob)
      return sqlite3_bind_blob64(statement, place, text.data(), text.size(), SQLITE_STATIC);
    if (kind == Parameter::integer) return sqlite3_bind_int64(statement, place, std::stoll(text));
    // SQLite would store NaN as null.
    if (double real = 0; kind == Parameter::real &&
                         std::from_chars(text.data(), text.data() + text.size(), real).ec == std::errc() &&
                         !std::isnan(real))
      return sqlite3_bind_double(statement, place, real);
    return sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  }

  Address address_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> handle_{nullptr, sqlite3_close_v2};
  Statement statement_{nullptr, sqlite3_finalize};
  std::string prepared_;
};

}  // namespace

std::unique_ptr<Connection> connect_sqlite(const Address& address, Access access) {
  return std::make_unique<Sqlite>(address, access);
}

}  // namespace edgemill::sql
