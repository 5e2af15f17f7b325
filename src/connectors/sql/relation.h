// A table or a query, and the statements that read it.
#pragma once

#include "connectors/sql/session.h"
#include "edgemill/job.h"

namespace edgemill::sql {

// A column or an expression to select.
struct Selected {
  Column column;
  std::string sql;  // to compare and to sort by

  std::string fetched() const { return column.conversion.empty() ? sql : fill(column.conversion, sql); }
};

class Relation {
 public:
  // Throws UsageError if the database refuses it.
  Relation(Session& session, const SourceSpec& spec);

  // Their names are distinct.
  const std::vector<Selected>& columns() const { return columns_; }
  // `use` names the option in the UsageError for an unknown column.
  const Selected& column(const std::string& name, std::string_view use) const;
  void set_columns(std::vector<Selected> columns) { columns_ = std::move(columns); }
  const std::optional<TableName>& table() const { return table_; }
  // The query as it was written, if that gives every cell as we need it.
  std::optional<std::string> plain_query() const;

  std::string select(const std::vector<Selected>& wanted, const std::vector<std::string>& conditions = {},
                     const std::vector<std::string>& order = {}) const;

 private:
  std::optional<TableName> table_;
  std::string query_;
  std::string with_;
  std::string from_;
  std::vector<Selected> columns_;
};

}  // namespace edgemill::sql
