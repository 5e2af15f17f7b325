#pragma once

#include <optional>

#include "core/target.h"
#include "store/row_segment.h"
#include "store/stage.h"

namespace edgemill::store {

// The live elements' values.
arrow::ArrayVector keep_live(arrow::ArrayVector columns, std::span<const std::uint8_t> live);

// Makes the elements that are not `wanted` dead, in columns that hold the live ones.
void narrow(arrow::ArrayVector& columns, std::vector<std::uint8_t>& live,
            std::span<const std::uint8_t> wanted);

// A row for an element that an earlier row created.
struct Repeat {
  std::uint64_t element;
  std::uint32_t row;

  auto operator<=>(const Repeat&) const = default;
};

// Streams a mapping's rows to disk as they come, repeats and all. Which row won for each element is
// recorded at the end, so that no value is written twice.
class RowPartWriter {
 public:
  // `leading` are the store's own columns, which come before the properties. The elements that these rows
  // create are numbered from `first_new`.
  RowPartWriter(Stage& stage, const MappingShape& mapping, arrow::FieldVector leading,
                std::uint64_t first_new);

  std::uint32_t rows() const { return rows_; }
  void append(const arrow::ArrayVector& columns, std::size_t rows);
  void add_repeat(Repeat repeat) { repeats_.push_back(repeat); }

  // Ends the appending, and returns the rows as a part in which each is its own element.
  PartInfo seal();
  // Adds the part to the stage.
  ElementCounts finish();

 private:
  template <class Each>
  void for_each_element(Each each) const;
  void drop_unchanged(const Part& rows);
  void list_winners(PartInfo& part);
  std::optional<PartInfo> fold(const Part& rows);
  [[noreturn]] void throw_overflow(const std::string& property, const Part& rows, std::uint64_t element,
                                   std::uint32_t row) const;

  Stage& stage_;
  MappingShape mapping_;
  PartInfo part_;
  std::optional<RowSegmentWriter> segment_;
  std::uint32_t rows_ = 0;
  LargeVector<Repeat> repeats_;
  Bitmap repeated_;  // by row
};

}  // namespace edgemill::store
