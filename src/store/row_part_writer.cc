#include "store/row_part_writer.h"

#include <arrow/api.h>
#include <arrow/compute/api_vector.h>
#include <tbb/parallel_sort.h>

#include "core/arrow_status.h"
#include "core/names.h"

namespace edgemill::store {

arrow::ArrayVector keep_live(arrow::ArrayVector columns, std::span<const std::uint8_t> live) {
  if (std::ranges::find(live, 0) == live.end()) return columns;
  arrow::BooleanBuilder builder;
  require(builder.AppendValues(live.data(), std::ssize(live)));
  const auto mask = require(builder.Finish());
  for (auto& column : columns) column = require(arrow::compute::Filter(column, mask)).make_array();
  return columns;
}

RowPartWriter::RowPartWriter(Stage& stage, const MappingShape& mapping, arrow::FieldVector leading,
                             std::uint64_t first_new)
    : stage_(stage),
      part_{.kind = mapping.is_edges() ? PartKind::edge_rows : PartKind::vertex_rows,
            .label = mapping.label,
            .mapping = mapping.name,
            .first = first_new} {
  for (const Property& property : mapping.properties)
    leading.push_back(arrow::field(property.name, property.type));
  for (const auto& field : leading) part_.columns.push_back(field->name());
  if (!leading.empty()) segment_.emplace(stage.files, arrow::schema(std::move(leading)));
}

void RowPartWriter::append(const arrow::ArrayVector& columns, std::size_t rows) {
  if (rows > std::numeric_limits<std::uint32_t>::max() - rows_) {
    throw DataError(
        Problem{.what = "mapping " + quote(part_.mapping) + " has over 4,294,967,295 rows for one version",
                .fix = "load its files in several runs"});
  }
  rows_ += static_cast<std::uint32_t>(rows);
  if (segment_) segment_->append(columns);
}

PartInfo RowPartWriter::seal() {
  if (segment_ && rows_ > 0) part_.segments["rows"] = segment_->finish();
  segment_.reset();
  part_.count = rows_;
  part_.end = part_.first + rows_;
  return part_;
}

ElementCounts RowPartWriter::finish() {
  PartInfo part = seal();
  const std::uint64_t first_new = part.first;
  ElementCounts counts{.created = rows_ - std::ssize(repeats_)};
  if (!repeats_.empty()) {
    Bitmap repeated(rows_);
    for (const Repeat& repeat : repeats_) repeated.add(repeat.row);
    tbb::parallel_sort(repeats_);

    // Calls `each` with every element in order, and the last row for it. A repeat uses up an edge number,
    // as those follow the rows, but no vertex number.
    const auto for_each_winner = [&](auto each) {
      auto next = repeats_.begin();
      const auto emit = [&](Repeat winner) {
        for (; next != repeats_.end() && next->element == winner.element; ++next) winner = *next;
        each(winner);
      };
      while (next != repeats_.end() && next->element < first_new) emit(*next);
      std::uint64_t element = first_new;
      for (std::uint32_t row = 0; row < rows_; ++row) {
        if (!repeated.contains(row)) emit({element, row});
        if (!repeated.contains(row) || part.kind == PartKind::edge_rows) ++element;
      }
    };
    part.count = 0;
    for_each_winner([&](Repeat winner) {
      if (part.count++ == 0) part.first = winner.element;
      part.end = winner.element + 1;
    });
    const bool listed = part.end - part.first != part.count;
    SegmentWriter members(stage_.files);
    SegmentWriter row_numbers(stage_.files);
    for_each_winner([&](Repeat winner) {
      if (listed) members.append_values(std::array{winner.element});
      if (!part.columns.empty()) row_numbers.append_values(std::array{winner.row});
    });
    if (listed) part.segments["members"] = members.finish();
    if (!part.columns.empty()) part.segments["row_numbers"] = row_numbers.finish();
    counts.updated = static_cast<std::int64_t>(part.count) - counts.created;
  }
  if (rows_ > 0) stage_.snapshot.add(std::move(part));
  return counts;
}

}  // namespace edgemill::store
