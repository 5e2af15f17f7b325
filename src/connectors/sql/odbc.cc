// Any other database, through its ODBC driver. Every cell is fetched as text or bytes.
#include <bit>
#include <mutex>

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sql.h>
#include <sqlext.h>

#include "connectors/sql/drivers.h"

namespace edgemill::sql {
namespace {

struct Handle {
  Handle(SQLSMALLINT of_kind, SQLHANDLE parent) : kind(of_kind) {
    if (!SQL_SUCCEEDED(SQLAllocHandle(kind, parent, &value)))
      throw IoError(Problem{.what = "ODBC cannot be started"});
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { SQLFreeHandle(kind, value); }

  SQLSMALLINT kind;
  SQLHANDLE value = nullptr;
};

// Null for an empty name, which ODBC then takes for any.
SQLCHAR* chars(const std::string& text) {
  return text.empty() ? nullptr : reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}

SQLPOINTER as_attribute(std::uintptr_t number) { return std::bit_cast<SQLPOINTER>(number); }

std::string in_braces(const std::string& text) {
  std::string out = "{";
  for (const char c : text) out.append(c == '}' ? 2 : 1, c);
  return out + '}';
}

void set_type(Column& column, SQLSMALLINT type, int size, int scale, bool is_unsigned) {
  switch (type) {
    case SQL_BIT: column.type = arrow::boolean(); break;
    case SQL_TINYINT:
    case SQL_SMALLINT: column.type = arrow::int32(); break;
    case SQL_INTEGER: column.type = is_unsigned ? arrow::int64() : arrow::int32(); break;
    case SQL_BIGINT: column.type = is_unsigned ? arrow::decimal128(20, 0) : arrow::int64(); break;
    case SQL_REAL: column.type = arrow::float32(); break;
    case SQL_FLOAT:
    case SQL_DOUBLE: column.type = arrow::float64(); break;
    case SQL_DECIMAL:
    case SQL_NUMERIC: set_decimal_type(column, size, scale); break;
    case SQL_TYPE_DATE: column.type = arrow::date32(); break;
    case SQL_TYPE_TIMESTAMP: column.type = timestamp_type(); break;
    case SQL_GUID: column.type = uuid_type(); break;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: column.type = arrow::binary(); break;
    default: column.type = arrow::utf8();
  }
  // Whether a backslash escapes in a literal depends on the database, so text cannot.
  column.can_resume = arrow::is_integer(column.type->id());
}

class Odbc final : public Connection {
 public:
  explicit Odbc(Address address) : address_(std::move(address)) {
    SQLSetEnvAttr(environment_.value, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
    link_ = std::make_unique<Handle>(SQL_HANDLE_DBC, environment_.value);
    std::string text = address_.get("database");
    for (const auto& [name, value] : address_.settings) {
      if (name == "database") continue;
      const bool is_plain = value.find_first_of(";{} ") == std::string::npos;
      text += fmt::format("{}{}={}", text.ends_with(';') ? "" : ";",
                          name == "user"       ? "UID"
                          : name == "password" ? "PWD"
                                               : name,
                          is_plain ? value : in_braces(value));
    }
    check(SQLDriverConnect(link_->value, nullptr, chars(text), SQL_NTS, nullptr, 0, nullptr,
                           SQL_DRIVER_NOPROMPT),
          *link_);
    std::array<char, 8> mark{};
    SQLGetInfo(link_->value, SQL_IDENTIFIER_QUOTE_CHAR, mark.data(), mark.size(), nullptr);
    dialect_ = {.quote_mark = mark[0] == '`' ? "`" : "\"",
                .commits_on_create = true,
                .takes_many_rows = false,
                .timestamp_literal = "{ts '{}'}",
                .date_literal = "{d '{}'}"};
  }
  Odbc(const Odbc&) = delete;
  Odbc& operator=(const Odbc&) = delete;

  ~Odbc() override {
    prepared_statement_.reset();
    SQLEndTran(SQL_HANDLE_DBC, link_->value, SQL_ROLLBACK);
    SQLDisconnect(link_->value);
  }

  void interrupt() override {
    const std::scoped_lock lock(running_mutex_);
    if (const auto running = running_.lock()) SQLCancel(running->value);
  }

  std::string begin_reading(const std::string& /*snapshot*/) override {
    // A driver that has no transactions refuses both, and can still be read.
    SQLSetConnectAttr(link_->value, SQL_ATTR_TXN_ISOLATION, as_attribute(SQL_TXN_REPEATABLE_READ), 0);
    SQLSetConnectAttr(link_->value, SQL_ATTR_AUTOCOMMIT, as_attribute(SQL_AUTOCOMMIT_OFF), 0);
    return "";
  }

  void begin_writing() override {
    check(SQLSetConnectAttr(link_->value, SQL_ATTR_AUTOCOMMIT, as_attribute(SQL_AUTOCOMMIT_OFF), 0), *link_);
  }
  void commit() override { check(SQLEndTran(SQL_HANDLE_DBC, link_->value, SQL_COMMIT), *link_); }

  void execute(const std::string& sql, std::span<const Parameter> parameters) override {
    if (std::exchange(prepared_, sql) != sql) prepared_statement_ = prepare(sql);
    const Handle& statement = *prepared_statement_;
    std::vector<SQLLEN> lengths(parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const auto& [kind, spelling] = parameters[i];
      const bool is_blob = kind == Parameter::blob;
      lengths[i] = kind == Parameter::null ? SQL_NULL_DATA : std::ssize(spelling);
      check(SQLBindParameter(statement.value, i + 1, SQL_PARAM_INPUT, is_blob ? SQL_C_BINARY : SQL_C_CHAR,
                             is_blob ? SQL_VARBINARY : SQL_VARCHAR, std::max<std::size_t>(spelling.size(), 1),
                             0, const_cast<char*>(spelling.data()), std::ssize(spelling), &lengths[i]),
            statement);
    }
    check(SQLExecute(statement.value), statement);
    SQLFreeStmt(statement.value, SQL_CLOSE);
  }

  std::vector<Column> describe(const std::string& select) override { return columns_of(*prepare(select)); }

  void stream(const std::string& select, RawRows& rows, const RowAdded& added) override {
    const auto statement = start();
    check(SQLExecDirect(statement->value, chars(select), SQL_NTS), *statement);
    fetch(*statement, rows, added);
  }

  std::vector<TableName> tables() override {
    const Lines lines = catalog([](SQLHANDLE statement) {
      return SQLTables(statement, nullptr, 0, chars("%"), SQL_NTS, chars("%"), SQL_NTS, chars("TABLE,VIEW"),
                       SQL_NTS);
    });
    std::vector<TableName> names;
    for (const auto& line : lines) {
      if (line[1] != "information_schema" && line[1] != "INFORMATION_SCHEMA" && line[1] != "sys")
        names.push_back({line[1], line[2], line[3] == "VIEW"});
    }
    return names;
  }

  std::vector<Key> unique_keys(const TableName& table) override {
    Lines lines = catalog([&](SQLHANDLE statement) {
      return SQLPrimaryKeys(statement, nullptr, 0, chars(table.schema), SQL_NTS, chars(table.name), SQL_NTS);
    });
    for (auto& line : lines) line = {line[1], line[3]};
    return group_keys(lines);
  }

  std::vector<ForeignKey> foreign_keys(const TableName& table) override {
    Lines lines = catalog([&](SQLHANDLE statement) {
      return SQLForeignKeys(statement, nullptr, 0, nullptr, 0, nullptr, 0, nullptr, 0, chars(table.schema),
                            SQL_NTS, chars(table.name), SQL_NTS);
    });
    for (auto& line : lines)
      line = {line[11] + line[2], line[7], TableName{line[1], line[2]}.text(), line[3]};
    std::ranges::stable_sort(lines, {}, [](const auto& line) { return line[0]; });
    return group_foreign_keys(lines);
  }

  std::string row_identity(const TableName& /*table*/, const std::vector<Column>& columns) override {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const Column& column : columns) names.push_back("t." + dialect_.quote(column.name));
    return fmt::format("ROW_NUMBER() OVER (ORDER BY {})", fmt::join(names, ", "));
  }

  std::string column_type(const arrow::DataType& type, bool is_key) override {
    Settings own = {{"string", is_key ? "VARCHAR(255)" : "VARCHAR(4000)"}};
    for (const auto& [name, code] : std::map<std::string, SQLSMALLINT>{{"bool", SQL_BIT},
                                                                       {"timestamp", SQL_TYPE_TIMESTAMP},
                                                                       {"blob", SQL_LONGVARBINARY},
                                                                       {"string", SQL_LONGVARCHAR}}) {
      const Lines offered = catalog([&](SQLHANDLE statement) { return SQLGetTypeInfo(statement, code); });
      if (!offered.empty() && !(is_key && own.contains(name))) own[name] = offered[0][0];
    }
    return standard_type(type, own);
  }

 private:
  void check(SQLRETURN status, const Handle& handle) const {
    if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA) return;
    std::array<SQLCHAR, 6> code{};
    std::array<SQLCHAR, 1024> message{};
    SQLGetDiagRec(handle.kind, handle.value, 1, code.data(), nullptr, message.data(), message.size(),
                  nullptr);
    const std::string kind(code.begin(), code.begin() + 2);
    const Failure::Cause cause = kind == "08" || kind == "57" || kind == "40" ? Failure::connection
                                 : kind == "22" || kind == "23"               ? Failure::value
                                 : kind == "28"                               ? Failure::login
                                                                              : Failure::statement;
    throw Failure(cause, address_, reinterpret_cast<const char*>(message.data()));
  }

  std::shared_ptr<Handle> start() {
    auto statement = std::make_shared<Handle>(SQL_HANDLE_STMT, link_->value);
    const std::scoped_lock lock(running_mutex_);
    running_ = statement;
    return statement;
  }

  std::shared_ptr<Handle> prepare(const std::string& sql) {
    auto statement = start();
    check(SQLPrepare(statement->value, chars(sql), SQL_NTS), *statement);
    return statement;
  }

  std::vector<Column> columns_of(const Handle& statement) const {
    SQLSMALLINT count = 0;
    check(SQLNumResultCols(statement.value, &count), statement);
    std::vector<Column> columns(count);
    for (std::size_t number = 1; number <= columns.size(); ++number) {
      std::array<SQLCHAR, 512> name{};
      SQLSMALLINT type = 0;
      SQLULEN size = 0;
      SQLSMALLINT scale = 0;
      SQLLEN is_unsigned = SQL_FALSE;
      check(SQLDescribeCol(statement.value, number, name.data(), name.size(), nullptr, &type, &size, &scale,
                           nullptr),
            statement);
      SQLColAttribute(statement.value, number, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned);
      columns[number - 1].name = reinterpret_cast<const char*>(name.data());
      set_type(columns[number - 1], type, static_cast<int>(size), scale, is_unsigned == SQL_TRUE);
    }
    return columns;
  }

  // A long value comes in pieces.
  std::string_view fetch_cell(const Handle& statement, int number, bool is_blob) {
    const std::size_t terminator = is_blob ? 0 : 1;
    for (std::size_t used = 0;; cell_.resize(2 * cell_.size())) {
      SQLLEN left = 0;
      const std::size_t room = cell_.size() - used;
      check(SQLGetData(statement.value, number, is_blob ? SQL_C_BINARY : SQL_C_CHAR, cell_.data() + used,
                       static_cast<SQLLEN>(room), &left),
            statement);
      if (left == SQL_NULL_DATA) return {};
      if (left != SQL_NO_TOTAL && std::cmp_less_equal(left, room - terminator))
        return {cell_.data(), used + left};
      used += room - terminator;
    }
  }

  void fetch(const Handle& statement, RawRows& rows, const RowAdded& added) {
    const std::vector<Column> columns = columns_of(statement);
    std::vector<SQLLEN> types(columns.size());
    for (std::size_t i = 0; i < types.size(); ++i)
      SQLColAttribute(statement.value, i + 1, SQL_DESC_CONCISE_TYPE, nullptr, 0, nullptr, &types[i]);
    for (SQLRETURN status = 0; (status = SQLFetch(statement.value)) != SQL_NO_DATA; added()) {
      check(status, statement);
      for (int i = 0; i < std::ssize(columns); ++i) {
        const std::string_view cell =
            fetch_cell(statement, i + 1, columns[i].type->id() == arrow::Type::BINARY);
        const bool is_padded = types[i] == SQL_CHAR || types[i] == SQL_WCHAR;
        rows.add_cell(is_padded ? cell.substr(0, cell.find_last_not_of(' ') + 1) : cell);
      }
      rows.end_row(static_cast<int>(columns.size()));
    }
  }

  Lines catalog(const std::function<SQLRETURN(SQLHANDLE)>& ask) {
    const auto statement = start();
    check(ask(statement->value), *statement);
    RawRows rows;
    fetch(*statement, rows, [] {});
    return lines_of(rows);
  }

  Address address_;
  Handle environment_{SQL_HANDLE_ENV, nullptr};
  std::unique_ptr<Handle> link_;
  std::shared_ptr<Handle> prepared_statement_;
  std::string prepared_;
  std::mutex running_mutex_;
  std::weak_ptr<Handle> running_;
  std::vector<char> cell_ = std::vector<char>(4096);
};

}  // namespace

std::unique_ptr<Connection> connect_odbc(const Address& address) { return std::make_unique<Odbc>(address); }

}  // namespace edgemill::sql
