#include "connectors/sql/inserter.h"

#include <algorithm>
#include <utility>

namespace edgemill::sql {

std::int64_t Inserter::insert(std::span<const Parameter> cells, const OnRefusal& on_refusal) {
  constexpr std::size_t most_cells = 4096;
  const std::size_t width = destination_.columns.size();
  const std::size_t rows = cells.size() / width;
  const std::size_t most_rows =
      connection_.dialect().takes_many_rows ? std::max<std::size_t>(most_cells / width, 1) : 1;
  // Steps of one size share a prepared statement.
  const std::size_t steps = (rows + most_rows - 1) / most_rows;
  const std::size_t step = steps == 0 ? 1 : (rows + steps - 1) / steps;
  std::int64_t changed = 0;
  for (std::size_t first = 0; first < rows; first += step)
    changed += insert(cells, first, std::min(step, rows - first), on_refusal);
  return changed;
}

std::int64_t Inserter::insert(std::span<const Parameter> cells, std::size_t first, std::size_t count,
                              const OnRefusal& on_refusal) {
  const std::size_t width = destination_.columns.size();
  if (std::exchange(statement_rows_, count) != count)
    statement_ = destination_.insert_statement(connection_.dialect(), count);
  try {
    connection_.execute(statement_, cells.subspan(first * width, count * width));
    return connection_.changed_rows();
  } catch (const Failure& failure) {
    if (failure.cause != Failure::value) throw;
    if (count == 1) {
      on_refusal(first, failure);
      return 0;
    }
  }
  const std::int64_t changed = insert(cells, first, count / 2, on_refusal);
  return changed + insert(cells, first + count / 2, count - count / 2, on_refusal);
}

}  // namespace edgemill::sql
