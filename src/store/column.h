#pragma once

#include <array>
#include <span>
#include <vector>

#include <arrow/type_fwd.h>

#include "store/snapshot.h"

namespace edgemill::store {

// The columns that edge rows have besides their properties.
inline constexpr const char* from_column = "_from";
inline constexpr const char* to_column = "_to";
inline constexpr const char* key_column = "_key";
// This and a mirror's name make the column that holds the hashes of the rows that it wrote.
inline constexpr std::string_view mirror_column_prefix = "_mirror:";

using Hash128 = std::array<std::uint64_t, 2>;

// One column of one label, by vertex or edge number. Each value comes from the latest part that has both
// the column and the element. The snapshot must outlive it. Use a copy in each thread.
class Column {
 public:
  struct Cell {
    const std::shared_ptr<arrow::ArrayData>* array = nullptr;  // null: no row ever set it
    std::int64_t index = 0;

    bool is_null() const;
    // For the columns of 16-byte hashes.
    Hash128 hash() const;
    VertexNumber vertex() const;
  };

  // Only take() needs the type.
  Column(const std::vector<const Part*>& row_parts, std::string_view name, Type type = nullptr);

  Cell find(std::uint64_t number);
  // Slower for numbers that come in order, but threads may share the Column.
  Cell find_shared(std::uint64_t number) const;
  // Copies nothing where the values lie side by side.
  std::shared_ptr<arrow::Array> take(std::span<const std::uint64_t> numbers);

 private:
  struct Piece {
    Members members;
    std::span<const std::uint32_t> row_numbers;
    const RowSegment* rows;
    int column;
    std::uint64_t next_index = 0;
    // The batch that was used last.
    const std::shared_ptr<arrow::ArrayData>* array = nullptr;
    std::int64_t first_row = 0;
    std::int64_t end_row = 0;
  };

  std::vector<Piece> pieces_;  // latest first
  Type type_;
};

}  // namespace edgemill::store
