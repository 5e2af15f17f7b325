#include "store/column.h"

#include <cstring>
#include <ranges>

#include <arrow/api.h>

#include "core/arrow_status.h"
#include "store/row_segment.h"

namespace edgemill::store {

Column::Column(const std::vector<const Part*>& row_parts, std::string_view name, Type type)
    : type_(std::move(type)) {
  for (const Part* part : row_parts | std::views::reverse) {
    const auto& columns = part->info().columns;
    const auto found = std::ranges::find(columns, name);
    if (found == columns.end()) continue;
    pieces_.push_back(
        {part->members(), part->row_numbers(), &part->rows(), static_cast<int>(found - columns.begin())});
  }
}

bool Column::Cell::is_null() const { return array == nullptr || (*array)->IsNull(index); }

Hash128 Column::Cell::hash() const {
  Hash128 words{};
  if (array != nullptr)
    std::memcpy(words.data(), (*array)->buffers[1]->data() + index * sizeof words, sizeof words);
  return words;
}

VertexNumber Column::Cell::vertex() const { return (*array)->GetValues<VertexNumber>(1)[index]; }

Column::Cell Column::find(std::uint64_t number) {
  for (Piece& piece : pieces_) {
    const std::int64_t index = piece.members.find(number, piece.next_index);
    if (index < 0) continue;
    const std::int64_t row = piece.row_numbers.empty() ? index : piece.row_numbers[index];
    if (row < piece.first_row || row >= piece.end_row) {
      const std::size_t batch = piece.rows->batch_of(row);
      piece.array = &piece.rows->column(batch, piece.column);
      piece.first_row = piece.rows->first_row(batch);
      piece.end_row = piece.rows->first_row(batch + 1);
    }
    return {piece.array, row - piece.first_row};
  }
  return {};
}

Column::Cell Column::find_shared(std::uint64_t number) const {
  for (const Piece& piece : pieces_) {
    const std::int64_t index = piece.members.find(number);
    if (index < 0) continue;
    const std::int64_t row = piece.row_numbers.empty() ? index : piece.row_numbers[index];
    const std::size_t batch = piece.rows->batch_of(row);
    return {&piece.rows->column(batch, piece.column), row - piece.rows->first_row(batch)};
  }
  return {};
}

std::shared_ptr<arrow::Array> Column::take(std::span<const std::uint64_t> numbers) {
  std::vector<std::pair<Cell, std::int64_t>> runs;
  for (const std::uint64_t number : numbers) {
    const Cell cell = find(number);
    if (runs.empty() || runs.back().first.array != cell.array ||
        (cell.array != nullptr && runs.back().first.index + runs.back().second != cell.index)) {
      runs.emplace_back(cell, 0);
    }
    ++runs.back().second;
  }
  if (runs.size() == 1 && runs[0].first.array != nullptr) {
    return arrow::MakeArray((*runs[0].first.array)->Slice(runs[0].first.index, runs[0].second));
  }
  const auto builder = require(arrow::MakeBuilder(type_));
  require(builder->Reserve(std::ssize(numbers)));
  for (const auto& [cell, length] : runs) {
    require(cell.array == nullptr ? builder->AppendNulls(length)
                                  : builder->AppendArraySlice(**cell.array, cell.index, length));
  }
  return require(builder->Finish());
}

}  // namespace edgemill::store
