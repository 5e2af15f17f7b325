// The table behind a mapping, as it really is.
#pragma once

#include "connectors/records/mapping.h"
#include "connectors/sql/destination.h"

namespace edgemill::records {

struct StoredColumn {
  const avro::Field* field = nullptr;  // null for the key
  sql::Column column;
  std::size_t most_characters = SIZE_MAX;
  std::size_t most_bytes = SIZE_MAX;
};

// Rows that all set the same columns, of which the first is the key.
struct RowGroup {
  std::vector<int> columns;
  std::vector<sql::Parameter> cells;  // row by row

  std::size_t rows() const { return cells.size() / columns.size(); }
};

enum class Existing { update, keep, refuse };

// The const calls are thread-safe.
class RecordTable {
 public:
  // Throws UsageError if it cannot hold the records. A missing table is made by `creator`, if any.
  RecordTable(Mapping mapping, sql::Brand brand, sql::Connection& connection, sql::Connection* creator);

  const Mapping& mapping() const { return mapping_; }
  const sql::TableName& name() const { return name_; }
  // The key, and the fields that are mapped to a column that is there.
  const std::vector<StoredColumn>& columns() const { return columns_; }
  const std::vector<std::string>& notes() const { return notes_; }
  // Throws UsageError.
  int column_of(const std::string& field) const;

  // Both throw DataError for what the column would refuse or cut.
  sql::Parameter key_cell(std::string key) const;
  void check(int column, const sql::Parameter& cell) const;

  // Within a transaction, in their order. Returns how many were inserted, if existing ones are kept.
  std::int64_t write(sql::Connection& connection, const RowGroup& rows, Existing existing,
                     const std::function<void(std::size_t row, const sql::Failure&)>& on_refusal);

 private:
  void create(sql::Connection& connection);
  void read_limits(sql::Connection& connection);

  Mapping mapping_;
  sql::Brand brand_;
  sql::TableName name_;
  std::vector<StoredColumn> columns_;
  std::vector<std::string> notes_;
  int failed_copies_ = 0;
  int copies_to_skip_ = 0;
};

// Refuses ODBC, which has no upsert.
sql::Address record_address(const RecordStoreOptions& options, const std::filesystem::path& folder);

}  // namespace edgemill::records
