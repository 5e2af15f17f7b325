#include "traversal/row_choice.h"

#include <cmath>

#include <arrow/api.h>
#include <arrow/compute/api_vector.h>

#include "core/arrow_status.h"
#include "store/tables.h"
#include "traversal/edge_values.h"

namespace edgemill::traversal {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

Batch highest(const arrow::RecordBatchVector& batches, int column, std::int64_t count) {
  const Batch all = require(arrow::ConcatenateRecordBatches(batches));
  const arrow::ArrayData& values = *all->column_data(column);
  // A long double holds every int64 exactly.
  std::vector<std::pair<long double, std::int64_t>> order;
  for (std::int64_t row = 0; row < values.length; ++row) {
    if (values.IsNull(row)) continue;
    const long double value = arrow::is_integer(values.type->id())
                                  ? static_cast<long double>(integer_at(values, row))
                                  : number_at(values, row);
    if (!std::isnan(value)) order.emplace_back(-value, row);
  }
  const auto end = order.begin() + std::min(count, std::ssize(order));
  std::ranges::partial_sort(order, end);
  arrow::Int64Builder rows;
  std::for_each(order.begin(), end, [&](const auto& entry) { require(rows.Append(entry.second)); });
  return require(arrow::compute::Take(all, require(rows.Finish()))).record_batch();
}

}  // namespace

Table first_rows(const Table& table, std::int64_t count) {
  return store::make_table(table->schema()->fields(), [table, count]() mutable -> arrow::ArrayVector {
    const Batch batch = count > 0 ? require(table->Next()) : nullptr;
    if (!batch) return {};
    const std::int64_t taken = std::min(count, batch->num_rows());
    count -= taken;
    return batch->Slice(0, taken)->columns();
  });
}

Table top_rows(const Table& table, std::int64_t count) {
  const int column = table->schema()->GetFieldIndex("value");
  if (column < 0 || !is_number(*table->schema()->field(column)->type())) {
    throw UsageError(Problem{.what = "--top needs a column of numbers called value, and this result has none",
                             .fix = "use --limit for the first rows"});
  }
  return store::make_table(table->schema()->fields(), [=, is_done = false]() mutable -> arrow::ArrayVector {
    arrow::RecordBatchVector batches;
    std::int64_t rows = 0;
    while (const Batch batch = is_done ? nullptr : require(table->Next())) {
      rows += batches.emplace_back(batch)->num_rows();
      if (rows / 2 <= count) continue;
      batches = {highest(batches, column, count)};
      rows = count;
    }
    is_done = true;
    const Batch best = batches.empty() ? nullptr : highest(batches, column, count);
    return best && best->num_rows() > 0 ? best->columns() : arrow::ArrayVector();
  });
}

}  // namespace edgemill::traversal
