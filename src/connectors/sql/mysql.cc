// MySQL and MariaDB, through MariaDB's client library. Results are text, and never buffered.
#include <sys/socket.h>

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/sql/drivers.h"
#include "connectors/sql/mysql_login.h"

namespace edgemill::sql {
namespace {

using MysqlResult = std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)>;
using MysqlStatement = std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)>;

constexpr unsigned binary_character_set = 63;

Column column_of_field(const MYSQL_FIELD& field, bool is_utc) {
  const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
  const auto whole = [](Type type) { return Column{.type = std::move(type), .can_resume = true}; };
  if ((field.flags & SET_FLAG) != 0) return {.type = set_type(arrow::utf8()), .wire = Wire::comma_list};
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_YEAR: return whole(arrow::int32());
    case MYSQL_TYPE_LONG: return whole(is_unsigned ? arrow::int64() : arrow::int32());
    case MYSQL_TYPE_LONGLONG: return whole(is_unsigned ? arrow::decimal128(20, 0) : arrow::int64());
    case MYSQL_TYPE_BIT:
      return {.type = field.length == 1   ? arrow::boolean()
                      : field.length < 64 ? arrow::int64()
                                          : arrow::decimal128(20, 0),
              .conversion = "{} + 0"};
    // As text a FLOAT has only six digits.
    case MYSQL_TYPE_FLOAT: return {.type = arrow::float32(), .conversion = "{} + 0e0"};
    case MYSQL_TYPE_DOUBLE: return {.type = arrow::float64()};
    case MYSQL_TYPE_NEWDECIMAL: {
      Column column;
      const int scale = static_cast<int>(field.decimals);
      set_decimal_type(column, static_cast<int>(field.length) - (scale > 0 ? 1 : 0) - (is_unsigned ? 0 : 1),
                       scale);
      return column;
    }
    case MYSQL_TYPE_DATE: return {.type = arrow::date32(), .can_resume = true};
    case MYSQL_TYPE_DATETIME: return {.type = timestamp_type(), .can_resume = true};
    case MYSQL_TYPE_TIMESTAMP:
      return {.type = timestamp_type(), .wire = is_utc ? Wire::utc_text : Wire::text, .can_resume = is_utc};
    case MYSQL_TYPE_GEOMETRY: return {.type = arrow::utf8(), .conversion = "ST_AsText({})"};
    case MYSQL_TYPE_NULL:
    case MYSQL_TYPE_TIME:
    case MYSQL_TYPE_JSON: return {.type = arrow::utf8()};
    default:
      if (field.charsetnr == binary_character_set) return {.type = arrow::binary()};
      return {.type = arrow::utf8(), .can_resume = (field.flags & (ENUM_FLAG | BLOB_FLAG)) == 0};
  }
}

class Mysql final : public Connection {
 public:
  explicit Mysql(Address address)
      : address_(std::move(address)),
        handle_(log_in_to_mysql(address_)),
        socket_(mysql_get_socket(handle_.get())) {
    dialect_ = {.quote_mark = "`", .commits_on_create = true, .compares_loosely = true};
    const std::string zone = address_.get("time_zone");
    // The server gives up on a client that reads slowly, as we do while a target is busy.
    run(fmt::format("SET NAMES utf8mb4, net_write_timeout = 86400, time_zone = {}",
                    zone == "default" ? "DEFAULT" : quoted(zone.empty() ? "+00:00" : zone)));
  }

  void interrupt() override { shutdown(socket_, SHUT_RDWR); }
  std::string literal(std::string_view text) override { return quoted(text); }

  std::string begin_reading(const std::string& /*snapshot*/) override {
    run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    run("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
    return "";
  }

  void begin_writing() override {
    // A lasting snapshot could not use a table that was created after it.
    run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    run("SET autocommit = 0, sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')");
  }

  void execute(const std::string& sql, std::span<const Parameter> parameters) override {
    if (parameters.empty()) return run(sql);
    if (std::exchange(prepared_, sql) != sql) statement_ = prepare(sql);
    std::vector<MYSQL_BIND> bindings(parameters.size());
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      const auto& [kind, spelling] = parameters[i];
      // A BIT column would take text for its bytes.
      bindings[i].buffer_type = kind == Parameter::null      ? MYSQL_TYPE_NULL
                                : kind == Parameter::blob    ? MYSQL_TYPE_BLOB
                                : kind == Parameter::integer ? MYSQL_TYPE_NEWDECIMAL
                                                             : MYSQL_TYPE_STRING;
      bindings[i].buffer = const_cast<char*>(spelling.data());
      bindings[i].buffer_length = spelling.size();
    }
    if (mysql_stmt_bind_param(statement_.get(), bindings.data()) != 0 ||
        mysql_stmt_execute(statement_.get()) != 0)
      fail(statement_.get());
    changed_rows_ = static_cast<std::int64_t>(mysql_stmt_affected_rows(statement_.get()));
  }

  std::vector<Column> describe(const std::string& select) override {
    std::vector<Column> columns;
    std::vector<Column*> tiny;
    {
      const MysqlStatement statement = prepare(select);
      const MysqlResult result(mysql_stmt_result_metadata(statement.get()), mysql_free_result);
      if (!result) return columns;
      const std::span fields(mysql_fetch_fields(result.get()), mysql_num_fields(result.get()));
      columns.reserve(fields.size());
      for (const MYSQL_FIELD& field : fields) {
        columns.emplace_back(column_of_field(field, address_.get("time_zone").empty())).name = field.name;
        if (field.type == MYSQL_TYPE_TINY && field.length == 1 && address_.get("tinyint_is_bool") != "false")
          tiny.push_back(&columns.back());
      }
    }
    // BOOLEAN is only a name for TINYINT(1), in which people also keep small numbers.
    const bool can_nest = std::ranges::all_of(columns, [&](const Column& column) {
      return std::ranges::count(columns, column.name, &Column::name) == 1;
    });
    for (Column* column : can_nest ? tiny : std::vector<Column*>()) {
      const std::string others = fmt::format(
          "SELECT 1 FROM (SELECT {0} FROM ({1}\n) q LIMIT 10000) q WHERE {0} NOT IN (0, 1) LIMIT 1",
          dialect_.quote(column->name), select);
      if (look_up(*this, others).empty()) column->type = arrow::boolean();
    }
    return columns;
  }

  void stream(const std::string& select, RawRows& rows, const RowAdded& added) override {
    send(select);
    const MysqlResult result(mysql_use_result(handle_.get()), mysql_free_result);
    if (!result) fail();
    const int width = static_cast<int>(mysql_num_fields(result.get()));
    try {
      while (char* const* cells = mysql_fetch_row(result.get())) {
        const unsigned long* lengths = mysql_fetch_lengths(result.get());
        for (int i = 0; i < width; ++i) rows.add_cell({cells[i], lengths[i]});
        rows.end_row(width);
        added();
      }
    } catch (...) {
      interrupt();  // or freeing the result would read it to its end
      throw;
    }
    if (mysql_errno(handle_.get()) != 0) fail();
  }

  std::vector<TableName> tables() override {
    std::vector<TableName> names;
    for (const auto& line : look_up(*this, "SHOW FULL TABLES"))
      names.push_back({"", line[0], line[1] == "VIEW"});
    return names;
  }

  std::string all_columns(const TableName& table) override {
    std::string cells = "t.*";
    for (const auto& line :
         look_up(*this, fmt::format("SELECT column_name FROM information_schema.columns WHERE {} "
                                    "AND extra LIKE '%INVISIBLE%' ORDER BY ordinal_position",
                                    is_about(table))))
      cells += ", t." + dialect_.quote(line[0]);
    return cells;
  }

  std::vector<Key> unique_keys(const TableName& table) override {
    return group_keys(
        look_up(*this, fmt::format("SELECT index_name, IF(nullable = 'YES', NULL, column_name) FROM "
                                   "information_schema.statistics WHERE {} AND non_unique = 0 "
                                   "ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index",
                                   is_about(table))));
  }

  std::vector<ForeignKey> foreign_keys(const TableName& table) override {
    return group_foreign_keys(
        look_up(*this, fmt::format("SELECT constraint_name, column_name, CONCAT_WS('.', "
                                   "NULLIF(referenced_table_schema, DATABASE()), referenced_table_name), "
                                   "referenced_column_name FROM information_schema.key_column_usage WHERE {} "
                                   "AND referenced_table_name IS NOT NULL "
                                   "ORDER BY constraint_name, ordinal_position",
                                   is_about(table))));
  }

  std::string row_identity(const TableName& /*table*/, const std::vector<Column>& columns) override {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const Column& column : columns)
      cells.push_back(fmt::format("IFNULL(SHA2(t.{}, 224), '')", dialect_.quote(column.name)));
    return fmt::format("CONCAT({0}, '-', ROW_NUMBER() OVER (PARTITION BY {0}))",
                       fmt::format("LEFT(SHA2(CONCAT_WS(',', {}), 224), 32)", fmt::join(cells, ", ")));
  }

  std::string column_type(const arrow::DataType& type, bool is_key) override {
    // utf8mb4_bin, all that older servers have, takes "a" and "a " for one key.
    const char* key_text = mariadb_connection(handle_.get()) != 0 ? "VARCHAR(255) COLLATE utf8mb4_nopad_bin"
                           : mysql_get_server_version(handle_.get()) >= 80017
                               ? "VARCHAR(255) COLLATE utf8mb4_0900_bin"
                               : "VARCHAR(255) COLLATE utf8mb4_bin";
    return standard_type(type, {{"float32", "FLOAT"},
                                {"timestamp", "DATETIME(6)"},
                                {"nested", "JSON"},
                                {"blob", is_key ? "VARBINARY(255)" : "LONGBLOB"},
                                {"string", is_key ? key_text : "LONGTEXT CHARACTER SET utf8mb4"}});
  }

 private:
  [[noreturn]] void fail() const {
    throw mysql_failure(address_, mysql_errno(handle_.get()), mysql_sqlstate(handle_.get()),
                        mysql_error(handle_.get()));
  }
  [[noreturn]] void fail(MYSQL_STMT* statement) const {
    throw mysql_failure(address_, mysql_stmt_errno(statement), mysql_stmt_sqlstate(statement),
                        mysql_stmt_error(statement));
  }

  void send(const std::string& sql) {
    if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0) fail();
  }

  void run(const std::string& sql) {
    send(sql);
    changed_rows_ = static_cast<std::int64_t>(mysql_affected_rows(handle_.get()));
    int more = 0;
    for (; more == 0; more = mysql_next_result(handle_.get()))
      mysql_free_result(mysql_store_result(handle_.get()));
    if (more > 0) fail();
  }

  MysqlStatement prepare(const std::string& sql) {
    MysqlStatement statement(mysql_stmt_init(handle_.get()), mysql_stmt_close);
    if (mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) != 0) fail(statement.get());
    return statement;
  }

  std::string quoted(std::string_view text) const {
    std::string escaped(2 * text.size() + 1, '\0');
    escaped.resize(mysql_real_escape_string(handle_.get(), escaped.data(), text.data(), text.size()));
    return '\'' + escaped + '\'';
  }

  std::string is_about(const TableName& table) const {
    return fmt::format("table_schema = {} AND table_name = {}",
                       table.schema.empty() ? "DATABASE()" : quoted(table.schema), quoted(table.name));
  }

  Address address_;
  MysqlHandle handle_;
  int socket_;
  MysqlStatement statement_{nullptr, mysql_stmt_close};
  std::string prepared_;
};

}  // namespace

std::unique_ptr<Connection> connect_mysql(const Address& address) { return std::make_unique<Mysql>(address); }

}  // namespace edgemill::sql
