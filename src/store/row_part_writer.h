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

// Rows that one process wrote.
struct RowRun {
  std::optional<SegmentRef> segment;  // none if there is no row, or no column
  std::uint32_t rows = 0;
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
  // Appends what a task wrote. Only more of that may follow.
  void adopt(const RowRun& run);
  void add_repeat(Repeat repeat) { repeats_.push_back(repeat); }
  std::span<const Repeat> repeats() const { return repeats_; }

  // Ends the appending, and returns the rows as a part in which each is its own element.
  PartInfo seal();
  // Whole only after that.
  const std::vector<RowRun>& runs() const { return runs_; }
  // Adds the part to the stage.
  ElementCounts finish();

 private:
  template <class Each>
  void for_each_element(Each each) const;
  void count_rows(std::size_t rows);
  void close_segment();
  void drop_unchanged(const Part& rows);
  void list_winners(PartInfo& part);
  std::optional<PartInfo> fold(const Part& rows);
  [[noreturn]] void throw_overflow(const std::string& property, const Part& rows, std::uint64_t element,
                                   std::uint32_t row) const;

  Stage& stage_;
  MappingShape mapping_;
  PartInfo part_;
  std::optional<RowSegmentWriter> segment_;
  std::vector<RowRun> runs_;
  std::uint32_t rows_ = 0;
  LargeVector<Repeat> repeats_;
  Bitmap repeated_;  // by row
};

}  // namespace edgemill::store
