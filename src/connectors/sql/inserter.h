#pragma once

#include "connectors/sql/destination.h"

namespace edgemill::sql {

// Rows go in as parameters, many to a statement. A statement that is refused over a value is halved until the
// bad rows stand alone. Both arguments must outlive it.
class Inserter {
 public:
  using OnRefusal = std::function<void(std::size_t row, const Failure&)>;

  Inserter(Connection& connection, const Destination& destination)
      : connection_(connection), destination_(destination) {}

  // The cells are row by row. Returns how many rows the database says it changed.
  std::int64_t insert(std::span<const Parameter> cells, const OnRefusal& on_refusal);

 private:
  std::int64_t insert(std::span<const Parameter> cells, std::size_t first, std::size_t count,
                      const OnRefusal& on_refusal);

  Connection& connection_;
  const Destination& destination_;
  std::string statement_;
  std::size_t statement_rows_ = 0;
};

}  // namespace edgemill::sql
