// PostgreSQL, through libpq. Rows come by binary COPY; the server spells the types that we do not decode.
#include <sys/socket.h>

#include <arrow/type.h>
#include <fmt/format.h>
#include <libpq-fe.h>

#include "connectors/sql/drivers.h"

namespace edgemill::sql {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr Oid numeric_oid = 1700;
constexpr Oid money_oid = 790;
constexpr Oid inet_oid = 869;

Column column_of(Oid type, int modifier) {
  static const std::map<Oid, Column> known = {
      {16, {.type = arrow::boolean(), .wire = Wire::binary}},
      {17, {.type = arrow::binary()}},
      {20, {.type = arrow::int64(), .wire = Wire::binary, .can_resume = true}},
      {21, {.type = arrow::int32(), .wire = Wire::binary, .can_resume = true}},
      {23, {.type = arrow::int32(), .wire = Wire::binary, .can_resume = true}},
      {25, {.type = arrow::utf8(), .can_resume = true}},
      {700, {.type = arrow::float32(), .wire = Wire::binary}},
      {701, {.type = arrow::float64(), .wire = Wire::binary}},
      {1042, {.type = arrow::utf8(), .conversion = "{}::text", .can_resume = true}},
      {1043, {.type = arrow::utf8(), .can_resume = true}},
      {1082, {.type = arrow::date32(), .wire = Wire::binary, .can_resume = true}},
      {1114, {.type = timestamp_type(), .wire = Wire::binary, .can_resume = true}},
      {1184, {.type = timestamp_type(), .wire = Wire::utc_binary, .can_resume = true}},
      {2950, {.type = uuid_type(), .wire = Wire::binary, .can_resume = true}},
  };
  if (known.contains(type)) return known.at(type);
  Column column{.type = arrow::utf8(), .conversion = "{}::text"};
  if (type == numeric_oid) {
    // After four for its header, a precision and an 11-bit signed scale.
    const int packed = std::max(modifier - 4, 0);
    set_decimal_type(column, packed >> 16, ((packed & 0x7FF) ^ 0x400) - 0x400);
    column.can_resume = true;
  } else if (type == money_oid) {
    column = {.type = arrow::decimal128(19, 2), .conversion = "{}::numeric::text"};
  } else if (type == inet_oid) {
    column.conversion = "abbrev({})";  // A cast would add /32.
  }
  return column;
}

std::string& append_for_copy(std::string& text, const Parameter& cell) {
  constexpr std::string_view digits = "0123456789abcdef";
  if (cell.kind == Parameter::null) return text += "\\N";
  if (cell.kind == Parameter::blob) text += "\\\\x";
  for (const unsigned char c : cell.spelling) {
    if (cell.kind == Parameter::blob) {
      (text += digits[c >> 4]) += digits[c & 15];
    } else if (c == '\\' || c < ' ') {
      text += fmt::format("\\{:03o}", c);
    } else {
      text += static_cast<char>(c);
    }
  }
  return text;
}

// The name alone, where the search path finds the table `c` in the schema `n` by it.
constexpr const char* schema_unless_visible =
    "CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE n.nspname::text END";

class Postgresql final : public Connection {
 public:
  explicit Postgresql(Address address) : address_(std::move(address)) {
    dialect_ = {.shares_snapshots = true,
                .numbers_parameters = true,
                .as_text = "({})::text",
                .timestamp_literal = "'{}+00'"};
    Settings settings = address_.settings;
    if (auto database = settings.extract("database")) settings["dbname"] = database.mapped();
    settings.merge(Settings{
        {"connect_timeout", "15"}, {"keepalives_idle", "30"}, {"fallback_application_name", "edgemill"}});
    settings["client_encoding"] = "UTF8";
    std::vector<const char*> names;
    std::vector<const char*> values;
    for (const auto& [name, value] : settings) {
      names.push_back(name.c_str());
      values.push_back(value.c_str());
    }
    names.push_back(nullptr);
    values.push_back(nullptr);
    handle_.reset(PQconnectdbParams(names.data(), values.data(), 0));
    if (PQstatus(handle_.get()) != CONNECTION_OK) fail_to_connect();
    socket_ = PQsocket(handle_.get());
    PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
    run("SET DateStyle = ISO; SET extra_float_digits = 3; SET standard_conforming_strings = on");
  }

  void interrupt() override { shutdown(socket_, SHUT_RDWR); }

  std::string begin_reading(const std::string& snapshot) override {
    run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    if (!snapshot.empty()) run("SET TRANSACTION SNAPSHOT " + standard_literal(snapshot));
    run("SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL synchronize_seqscans = off");
    return snapshot.empty() ? look_up(*this, "SELECT pg_export_snapshot()").at(0).at(0) : snapshot;
  }

  void begin_writing() override { run("BEGIN"); }

  void execute(const std::string& sql, std::span<const Parameter> parameters) override {
    if (parameters.empty()) return count_changes(run(sql));
    std::vector<const char*> values;
    std::vector<int> lengths;
    std::vector<int> are_binary;
    for (const auto& [kind, spelling] : parameters) {
      if (kind == Parameter::text && spelling.find('\0') != std::string::npos)
        throw Failure(Failure::value, address_, "PostgreSQL's text cannot hold a NUL character");
      values.push_back(kind == Parameter::null ? nullptr : spelling.c_str());
      lengths.push_back(static_cast<int>(spelling.size()));
      are_binary.push_back(kind == Parameter::blob ? 1 : 0);
    }
    run("SAVEPOINT rows");
    try {
      if (std::exchange(prepared_, sql) != sql) {
        run("DEALLOCATE ALL");
        check(PQprepare(handle_.get(), "insert", sql.c_str(), 0, nullptr));
      }
      count_changes(check(PQexecPrepared(handle_.get(), "insert", static_cast<int>(values.size()),
                                         values.data(), lengths.data(), are_binary.data(), 0)));
    } catch (const Failure& failure) {
      if (failure.cause == Failure::value) run("ROLLBACK TO rows; RELEASE rows");
      throw;
    }
    run("RELEASE rows");
  }

  bool copy_in(const TableName& table, const Key& columns, std::span<const Parameter> cells) override {
    std::string text;
    for (std::size_t i = 0; i < cells.size(); ++i)
      append_for_copy(text, cells[i]).push_back((i + 1) % columns.size() == 0 ? '\n' : '\t');
    std::string names;
    for (const std::string& column : columns) names += (names.empty() ? "" : ", ") + dialect_.quote(column);
    try {
      run(fmt::format("SAVEPOINT rows; COPY {} ({}) FROM STDIN", dialect_.quote(table), names));
      PQputCopyData(handle_.get(), text.data(), static_cast<int>(text.size()));
      PQputCopyEnd(handle_.get(), nullptr);
      check(PQgetResult(handle_.get()));
    } catch (const Failure& failure) {
      if (failure.cause == Failure::connection) throw;
      run("ROLLBACK TO rows; RELEASE rows");
      return false;
    }
    run("RELEASE rows");
    return true;
  }

  std::vector<Column> describe(const std::string& select) override {
    check(PQprepare(handle_.get(), "", select.c_str(), 0, nullptr));
    const Result result = check(PQdescribePrepared(handle_.get(), ""));
    std::vector<Column> columns;
    for (int i = 0; i < PQnfields(result.get()); ++i) {
      const Oid type = PQftype(result.get(), i);
      Column column = column_of(type, PQfmod(result.get(), i));
      if (!column.conversion.empty() && column.type->id() == arrow::Type::STRING && type != numeric_oid)
        describe_array(type, PQfmod(result.get(), i), column);
      column.name = PQfname(result.get(), i);
      columns.push_back(std::move(column));
    }
    return columns;
  }

  void stream(const std::string& select, RawRows& rows, const RowAdded& added) override {
    constexpr std::size_t signature_and_flags = 15;
    run(fmt::format("COPY ({}\n) TO STDOUT (FORMAT binary)", select));
    // A message has one row, and the first has the header too.
    for (bool is_first = true;; is_first = false) {
      char* buffer = nullptr;
      const int size = PQgetCopyData(handle_.get(), &buffer, 0);
      if (size == -1) break;
      if (size < 0) throw Failure(Failure::connection, address_, PQerrorMessage(handle_.get()));
      const std::unique_ptr<char, decltype(&PQfreemem)> owner(buffer, PQfreemem);
      std::string_view message(buffer, size);
      if (is_first)
        message.remove_prefix(signature_and_flags + 4 +
                              read_big_endian<std::uint32_t>(buffer + signature_and_flags));
      const auto width = read_big_endian<std::int16_t>(message.data());
      if (width < 0) continue;
      rows.add_cells(message.substr(sizeof width));
      rows.end_row(width);
      added();
    }
    while (PGresult* result = PQgetResult(handle_.get())) check(result);
  }

  std::vector<TableName> tables() override {
    std::vector<TableName> names;
    for (const auto& line :
         look_up(*this, fmt::format("SELECT {}, c.relname::text, c.relkind::text FROM pg_class c JOIN "
                                    "pg_namespace n ON n.oid = c.relnamespace "
                                    "WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition "
                                    "AND n.nspname <> 'information_schema' "
                                    "AND n.nspname NOT LIKE 'pg\\_%' ORDER BY 1, 2",
                                    schema_unless_visible))) {
      names.push_back({line[0], line[1], line[2] == "v" || line[2] == "m"});
    }
    return names;
  }

  bool has_heirs(const TableName& table) override {
    return !look_up(*this, fmt::format("SELECT '' FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid "
                                       "WHERE NOT c.relispartition AND inhparent = {} LIMIT 1",
                                       oid_of(table)))
                .empty();
  }

  std::vector<Key> unique_keys(const TableName& table) override {
    return group_keys(look_up(
        *this,
        fmt::format(
            "SELECT i.indexrelid::text, CASE WHEN a.attnotnull THEN a.attname::text END FROM pg_index i "
            "CROSS JOIN unnest(i.indkey::int2[]) WITH ORDINALITY k(number, place) "
            "LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number "
            "WHERE i.indrelid = {} AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND k.place <= "
            "i.indnkeyatts "
            "ORDER BY i.indisprimary DESC, i.indexrelid, k.place",
            oid_of(table))));
  }

  std::vector<ForeignKey> foreign_keys(const TableName& table) override {
    return group_foreign_keys(look_up(
        *this,
        fmt::format("SELECT f.oid::text, own.attname::text, concat_ws('.', nullif({}, ''), c.relname), "
                    "other.attname::text FROM pg_constraint f "
                    "CROSS JOIN unnest(f.conkey, f.confkey) WITH ORDINALITY k(own, other, place) "
                    "JOIN pg_class c ON c.oid = f.confrelid JOIN pg_namespace n ON n.oid = c.relnamespace "
                    "JOIN pg_attribute own ON own.attrelid = f.conrelid AND own.attnum = k.own "
                    "JOIN pg_attribute other ON other.attrelid = f.confrelid AND other.attnum = k.other "
                    "WHERE f.contype = 'f' AND f.conrelid = {} AND NOT c.relispartition ORDER BY f.conkey, "
                    "f.oid, k.place",
                    schema_unless_visible, oid_of(table))));
  }

  std::int64_t stored_bytes(const TableName& table) override {
    return std::stoll(
        look_up(*this, fmt::format("SELECT pg_table_size({})::text", oid_of(table))).at(0).at(0));
  }

  std::string row_identity(const TableName& /*table*/, const std::vector<Column>& /*columns*/) override {
    return "md5(ROW(t.*)::text) || '-' || row_number() OVER (PARTITION BY md5(ROW(t.*)::text))";
  }

  std::string column_type(const arrow::DataType& type, bool /*is_key*/) override {
    return standard_type(
        type, {{"timestamp", "TIMESTAMPTZ"}, {"blob", "BYTEA"}, {"uuid", "UUID"}, {"nested", "JSONB"}});
  }

 private:
  [[noreturn]] void fail_to_connect() const {
    const std::string_view message = PQerrorMessage(handle_.get());
    if (message.starts_with("invalid "))
      throw UsageError(Failure(Failure::statement, address_, message).problems());
    // libpq has no code for these, which can also strike once the password is sent.
    const bool may_pass = std::ranges::any_of(
        std::array{"the database system is", "too many", "connection slots", "SSL error", "SSL SYSCALL",
                   "closed the connection", "could not receive", "could not send", "timeout expired"},
        [&](const char* words) { return message.find(words) != std::string_view::npos; });
    if (may_pass || PQconnectionUsedPassword(handle_.get()) == 0)
      throw Failure(Failure::connection, address_, message);
    throw Failure(Failure::login, address_, message,
                  "check the user and the database; a password comes from PGPASSWORD, ~/.pgpass or client: "
                  "{password: ...}");
  }

  void count_changes(const Result& result) {
    changed_rows_ = std::strtoll(PQcmdTuples(result.get()), nullptr, 10);
  }

  Result run(const std::string& sql) { return check(PQexec(handle_.get(), sql.c_str())); }

  Result check(PGresult* raw) {
    Result result(raw, PQclear);
    const ExecStatusType status = PQresultStatus(raw);
    if (status != PGRES_FATAL_ERROR && status != PGRES_BAD_RESPONSE) return result;
    const auto field = [&](int code) -> std::string {
      const char* text = PQresultErrorField(raw, code);
      return text != nullptr ? text : "";
    };
    const std::string state = field(PG_DIAG_SQLSTATE);
    if (state.empty()) throw Failure(Failure::connection, address_, PQerrorMessage(handle_.get()));
    const auto is_in = [&](std::initializer_list<const char*> classes) {
      return std::ranges::any_of(classes, [&](const char* start) { return state.starts_with(start); });
    };
    const Failure::Cause cause = is_in({"08", "57P", "40", "53300"})           ? Failure::connection
                                 : is_in({"21", "22", "23", "54000", "P0001"}) ? Failure::value
                                                                               : Failure::statement;
    throw Failure(cause, address_, field(PG_DIAG_MESSAGE_PRIMARY), field(PG_DIAG_MESSAGE_HINT));
  }

  std::string oid_of(const TableName& table) const {
    return standard_literal(dialect_.quote(table)) + "::regclass";
  }

  void describe_array(Oid type, int modifier, Column& column) {
    const Lines items = look_up(
        *this, fmt::format("SELECT typelem::text FROM pg_type WHERE oid = {} AND typcategory = 'A'", type));
    if (items.empty()) return;
    const auto item_oid = static_cast<Oid>(std::stoul(items[0][0]));
    const Type item = column_of(item_oid, modifier).type;
    // JSON has these as the server displays them.
    const bool is_text = item->id() == arrow::Type::BINARY || item_oid == money_oid;
    column = {.type = arrow::list(is_text ? arrow::utf8() : item), .conversion = "to_json({})::text"};
  }

  Address address_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, PQfinish};
  int socket_ = -1;
  std::string prepared_;
};

}  // namespace

std::unique_ptr<Connection> connect_postgresql(const Address& address) {
  return std::make_unique<Postgresql>(address);
}

}  // namespace edgemill::sql
