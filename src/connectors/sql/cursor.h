// A column that rises as rows are added or changed. Its values count as integers, a time in microseconds.
#pragma once

#include "connectors/sql/relation.h"

namespace edgemill::sql {

inline constexpr std::int64_t no_cursor_value = INT64_MIN;

// The values of an integer or time column, with no_cursor_value for any that is null or cannot be read.
std::vector<std::int64_t> integers_of(const Column& column, const RawRows& rows, int index);

// MIN or MAX of such a column.
std::int64_t find_extreme(Session& session, const Relation& relation, const Selected& column,
                          const std::string& function);

class Cursor {
 public:
  // Throws UsageError if the column or the lookback does not suit.
  Cursor(const SourceSpec& spec, const Relation& relation, Session& session);

  const Selected& column() const { return column_; }
  // For the rows from `last`, less the lookback, up to `highest`, and those that have no value.
  std::vector<std::string> conditions(std::int64_t last, std::int64_t highest) const;

 private:
  std::string literal(std::int64_t value) const;

  Dialect dialect_;
  Selected column_;
  std::int64_t lookback_ = 0;
};

}  // namespace edgemill::sql
