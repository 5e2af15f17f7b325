#include "store/row_part_writer.h"

#include <arrow/api.h>
#include <arrow/compute/api_vector.h>
#include <fmt/format.h>
#include <tbb/parallel_sort.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "store/updates.h"

namespace edgemill::store {

arrow::ArrayVector keep_live(arrow::ArrayVector columns, std::span<const std::uint8_t> live) {
  if (std::ranges::find(live, 0) == live.end()) return columns;
  arrow::BooleanBuilder builder;
  require(builder.AppendValues(live.data(), std::ssize(live)));
  const auto mask = require(builder.Finish());
  for (auto& column : columns) column = require(arrow::compute::Filter(column, mask)).make_array();
  return columns;
}

void narrow(arrow::ArrayVector& columns, std::vector<std::uint8_t>& live,
            std::span<const std::uint8_t> wanted) {
  std::vector<std::uint8_t> among_live;
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (live[i] != 0) among_live.push_back(live[i] = wanted[i]);
  }
  columns = keep_live(std::move(columns), among_live);
}

RowPartWriter::RowPartWriter(Stage& stage, const MappingShape& mapping, arrow::FieldVector leading,
                             std::uint64_t first_new)
    : stage_(stage),
      mapping_(mapping),
      part_{.kind = mapping.is_edges() ? PartKind::edge_rows : PartKind::vertex_rows,
            .label = mapping.label,
            .mapping = mapping.name,
            .first = first_new} {
  for (const Property& property : mapping.properties)
    leading.push_back(arrow::field(property.name, property.type));
  for (const auto& field : leading) part_.columns.push_back(field->name());
  if (!leading.empty()) segment_.emplace(stage.files, arrow::schema(std::move(leading)));
}

void RowPartWriter::count_rows(std::size_t rows) {
  if (rows > std::numeric_limits<std::uint32_t>::max() - rows_) {
    throw DataError(
        Problem{.what = "mapping " + quote(part_.mapping) + " has over 4,294,967,295 rows for one version",
                .fix = "load its files in several runs"});
  }
  rows_ += static_cast<std::uint32_t>(rows);
}

void RowPartWriter::append(const arrow::ArrayVector& columns, std::size_t rows) {
  count_rows(rows);
  if (segment_) segment_->append(columns);
}

void RowPartWriter::close_segment() {
  if (segment_ && rows_ > 0) runs_.push_back({segment_->finish(), rows_});
  segment_.reset();
}

void RowPartWriter::adopt(const RowRun& run) {
  close_segment();
  count_rows(run.rows);
  if (!run.segment) return;
  stage_.files.adopt(*run.segment);
  runs_.push_back(run);
}

PartInfo RowPartWriter::seal() {
  close_segment();
  for (std::size_t i = 0; i < runs_.size(); ++i) part_.segments[rows_role(i)] = *runs_[i].segment;
  part_.count = rows_;
  part_.end = part_.first + rows_;
  return part_;
}

// Calls each(element, the row that created it if it is new, its other rows) in the order of the elements.
// A repeat uses up an edge number, as those follow the rows, but no vertex number.
template <class Each>
void RowPartWriter::for_each_element(Each each) const {
  auto next = repeats_.begin();
  const auto emit = [&](std::uint64_t element, std::optional<std::uint32_t> creating) {
    const auto first = next;
    while (next != repeats_.end() && next->element == element) ++next;
    each(element, creating, std::span(first, next));
  };
  while (next != repeats_.end() && next->element < part_.first) emit(next->element, std::nullopt);
  std::uint64_t element = part_.first;
  for (std::uint32_t row = 0; row < rows_; ++row) {
    if (!repeated_.contains(row)) emit(element, row);
    if (!repeated_.contains(row) || part_.kind == PartKind::edge_rows) ++element;
  }
}

// A mirror writes a row that differs, but a later one for the same element may restore what is stored.
void RowPartWriter::drop_unchanged(const Part& rows) {
  Column stored(stage_.snapshot.parts(part_.kind, part_.label), part_.columns.back());
  Column written({&rows}, part_.columns.back());
  LargeVector<Repeat> kept;
  for_each_element([&](std::uint64_t element, auto creating, std::span<const Repeat> repeats) {
    const Column::Cell before = creating ? Column::Cell() : stored.find(element);
    if (!before.is_null() && before.hash() == written.find(part_.first + repeats.back().row).hash()) return;
    kept.insert(kept.end(), repeats.begin(), repeats.end());
  });
  repeats_ = std::move(kept);
}

void RowPartWriter::list_winners(PartInfo& part) {
  part.count = 0;
  for_each_element([&](std::uint64_t element, auto, auto) {
    if (part.count++ == 0) part.first = element;
    part.end = element + 1;
  });
  if (part.count == 0) return;
  const bool listed = part.end - part.first != part.count;
  SegmentWriter members(stage_.files);
  SegmentWriter row_numbers(stage_.files);
  for_each_element([&](std::uint64_t element, auto creating, std::span<const Repeat> repeats) {
    if (listed) members.append_values(std::array{element});
    if (!part.columns.empty())
      row_numbers.append_values(std::array{repeats.empty() ? *creating : repeats.back().row});
  });
  if (listed) part.segments["members"] = members.finish();
  if (!part.columns.empty()) part.segments["row_numbers"] = row_numbers.finish();
}

// The properties that have an update strategy, for the elements that have more than one value.
std::optional<PartInfo> RowPartWriter::fold(const Part& rows) {
  constexpr std::size_t batch_rows = 16 << 10;
  if (mapping_.updates.empty() || repeats_.empty()) return std::nullopt;
  arrow::FieldVector fields;
  std::vector<ValueFolder> folders;
  std::vector<std::array<Column, 2>> columns;  // stored, and written
  for (const auto& [name, strategy] : mapping_.updates) {
    const Property& property = *find_named(mapping_.properties, name);
    fields.push_back(arrow::field(name, property.type));
    folders.emplace_back(property, strategy);
    columns.push_back({Column(stage_.snapshot.parts(part_.kind, part_.label), name), Column({&rows}, name)});
  }
  RowSegmentWriter segment(stage_.files, arrow::schema(fields));
  const auto flush = [&] {
    arrow::ArrayVector arrays;
    for (ValueFolder& folder : folders) arrays.push_back(folder.finish());
    segment.append(arrays);
  };
  LargeVector<std::uint64_t> elements;
  std::vector<Column::Cell> values;
  for_each_element([&](std::uint64_t element, auto creating, std::span<const Repeat> repeats) {
    if (repeats.empty()) return;
    for (std::size_t i = 0; i < folders.size(); ++i) {
      auto& [stored, written] = columns[i];
      values.assign(1, creating ? written.find(part_.first + *creating) : stored.find(element));
      for (const Repeat& repeat : repeats) values.push_back(written.find(part_.first + repeat.row));
      if (!folders[i].add(values)) throw_overflow(fields[i]->name(), rows, element, repeats[0].row);
    }
    elements.push_back(element);
    if (elements.size() % batch_rows == 0) flush();
  });
  flush();
  PartInfo part = covering(stage_, part_.kind, part_.label, elements);
  part.mapping = part_.mapping;
  part.columns = arrow::schema(fields)->field_names();
  part.segments["rows"] = segment.finish();
  return part;
}

void RowPartWriter::throw_overflow(const std::string& property, const Part& rows, std::uint64_t element,
                                   std::uint32_t row) const {
  const VertexIds ids(stage_.snapshot);
  const auto end = [&](const char* column) {
    return quote(ids.name(Column({&rows}, column).find(part_.first + row).vertex()));
  };
  const std::string subject = mapping_.is_edges()
                                  ? fmt::format("the edge from {} to {}", end(from_column), end(to_column))
                                  : quote(ids.name(static_cast<VertexNumber>(element)));
  throw DataError(Problem{.what = fmt::format("mapping {}: the sum of {} for {} is too large for its type",
                                              quote(part_.mapping), quote(property), subject),
                          .fix = "give the property a wider type, and load with --reload"});
}

ElementCounts RowPartWriter::finish() {
  PartInfo part = seal();
  ElementCounts counts{.created = rows_ - std::ssize(repeats_)};
  std::optional<PartInfo> folded;
  if (!repeats_.empty()) {
    repeated_.grow(rows_);
    for (const Repeat& repeat : repeats_) repeated_.add(repeat.row);
    tbb::parallel_sort(repeats_);
    const Part rows(stage_.snapshot.folder(), part);
    if (mapping_.mode == Mode::mirror) drop_unchanged(rows);
    folded = fold(rows);
    list_winners(part);
    counts.updated = static_cast<std::int64_t>(part.count) - counts.created;
  }
  if (part.count > 0) stage_.snapshot.add(std::move(part));
  if (folded) stage_.snapshot.add(std::move(*folded));
  return counts;
}

}  // namespace edgemill::store
