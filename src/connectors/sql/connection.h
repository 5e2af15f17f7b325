// What a driver gives: one connection to a database, and the ways in which its SQL differs.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "connectors/sql/address.h"
#include "connectors/sql/raw_rows.h"
#include "core/source.h"
#include "core/types.h"
#include "edgemill/error.h"

namespace edgemill::sql {

class Failure : public IoError {
 public:
  enum Cause {
    connection,  // trying again may help
    login,
    statement,  // the SQL is wrong or not allowed
    value,      // a row does not fit its table
  };

  Failure(Cause why, const Address& address, std::string_view message, std::string fix = {});

  Cause cause;
};

// How a column's cells are spelt.
enum class Wire {
  text,        // ISO 8601 for times, which have no zone; JSON for lists; the bytes of a blob
  utc_text,    // a time in UTC
  comma_list,  // MySQL's SET
  binary,      // as PostgreSQL sends it, for a time with no zone too
  utc_binary,
};

struct Column {
  std::string name;
  Type type;
  Wire wire = Wire::text;
  std::string conversion;  // SQL that gives the cell, with {} for the column; empty: the column itself
  // Whether a cell, written as a literal, compares with the column just as the column sorts.
  bool can_resume = false;
  std::string doubt;  // as SourceColumn::ambiguity
  // Set where the cells stand for other values, as those of a record store do.
  Type decoded_type;
  std::function<std::shared_ptr<arrow::Array>(const Column&, std::span<const std::string_view> cells,
                                              int request, std::vector<RowFault>&)>
      decode;
};

struct TableName {
  std::string schema;  // empty where the name alone finds it
  std::string name;
  bool is_view = false;

  std::string text() const { return schema.empty() ? name : schema + '.' + name; }
};

using Key = std::vector<std::string>;

struct ForeignKey {
  Key columns;
  std::string parent;  // as TableName::text
  Key parent_columns;  // empty: its primary key
};

struct Parameter {
  enum Kind : std::uint8_t { null, text, integer, real, blob };
  Kind kind = null;
  std::string spelling;
};

struct Dialect {
  std::string quote_mark = "\"";
  bool shares_snapshots = false;    // between connections
  bool commits_on_create = false;   // a CREATE TABLE ends the transaction
  bool compares_loosely = false;    // a foreign key of text may differ from its parent in case or padding
  bool takes_many_rows = true;      // in one INSERT
  bool numbers_parameters = false;  // $1, not ?
  // Each has {} for its operand.
  std::string as_text = "{}";
  std::string as_time = "{}";  // makes any stored time comparable
  std::string timestamp_literal = "'{}'";
  std::string date_literal = "'{}'";

  std::string quote(std::string_view name) const;
  std::string quote(const TableName& table) const;
};

// In single quotes, as standard SQL has it.
std::string standard_literal(std::string_view text);

// Use it from one thread at a time. Everything may throw Failure; unless that is over a value, the
// connection is then only fit to be destroyed.
class Connection {
 public:
  virtual ~Connection() = default;

  const Dialect& dialect() const { return dialect_; }
  // Any thread may call this, to make the present statement fail.
  virtual void interrupt() = 0;
  // For the cell of a column that can_resume.
  virtual std::string literal(std::string_view text) { return standard_literal(text); }

  // Starts a transaction in which all reads see the same rows. With Dialect::shares_snapshots it sees those
  // of `snapshot`, or if that is empty returns the name of its own.
  virtual std::string begin_reading(const std::string& snapshot) = 0;
  virtual void begin_writing() = 0;
  virtual void commit() { execute("COMMIT", {}); }

  // A statement that fails over a value has no effect, and the transaction goes on.
  virtual void execute(const std::string& sql, std::span<const Parameter> parameters) = 0;
  // By the latest execute(). ODBC does not tell.
  std::int64_t changed_rows() const { return changed_rows_; }
  // Inserts rows in bulk. False, with no effect, if one is refused or the database has no such way.
  virtual bool copy_in(const TableName& /*table*/, const Key& /*columns*/,
                       std::span<const Parameter> /*cells*/) {
    return false;
  }
  virtual std::vector<Column> describe(const std::string& select) = 0;
  virtual void stream(const std::string& select, RawRows& rows, const RowAdded& added) = 0;

  virtual std::vector<TableName> tables() = 0;
  // What selects every column of the table when it is called `t`, invisible ones too.
  virtual std::string all_columns(const TableName& /*table*/) { return "t.*"; }
  // Whether its name also stands for the rows of other tables that are listed.
  virtual bool has_heirs(const TableName& /*table*/) { return false; }
  // Those whose columns are never null, the primary key first.
  virtual std::vector<Key> unique_keys(const TableName& table) = 0;
  virtual std::vector<ForeignKey> foreign_keys(const TableName& table) = 0;
  // 0 if that is not known.
  virtual std::int64_t stored_bytes(const TableName& /*table*/) { return 0; }
  // SQL that tells apart the rows of a table `t` that has no key, and lasts as long as it can.
  virtual std::string row_identity(const TableName& table, const std::vector<Column>& columns) = 0;
  virtual std::string column_type(const arrow::DataType& type, bool is_key) = 0;

 protected:
  Dialect dialect_;
  std::int64_t changed_rows_ = 0;
};

enum class Access { read, write };

std::unique_ptr<Connection> connect(const Address& address, Access access);

// The pattern with the operand in place of each {}.
std::string fill(std::string pattern, std::string_view operand);

// A small result whose columns are all text. A null is empty.
using Lines = std::vector<std::vector<std::string>>;
Lines look_up(Connection& connection, const std::string& select);

}  // namespace edgemill::sql
