#include "store/vertex_maker.h"

#include <fmt/format.h>

namespace edgemill::store {
namespace {

// An id table has at most 2^32 slots, half of them empty.
constexpr std::uint64_t most_vertices = std::uint64_t{1} << 31;

}  // namespace

void VertexMaker::find(IdBatch& batch) const {
  const std::shared_lock reading(mutex_);
  made_->table().find(batch);
}

void VertexMaker::make(IdBatch& batch, std::size_t i) {
  constexpr std::size_t ahead = 12;
  if (i + ahead < batch.tags.size()) made_->prefetch(batch.tags[i + ahead]);
  batch.numbers[i] = make(batch.keys[i], batch.tags[i]);
}

VertexNumber VertexMaker::make(std::string_view key, std::uint32_t tag) {
  std::uint64_t& next = stage_.snapshot.manifest().next_vertex;
  if (next == most_vertices) {
    throw DataError(Problem{.what = fmt::format("a graph holds at most {} vertices", most_vertices)});
  }
  const VertexNumber number = made_->find_or_add(key, tag, static_cast<VertexNumber>(next));
  if (number == next) ++next;
  return number;
}

std::int64_t VertexMaker::finish() {
  add_ids_part(stage_, label_, made_);
  const auto count = static_cast<std::int64_t>(made_->table().numbers.count);
  stage_.snapshot.manifest().vertex_counts[label_] += count;
  return count;
}

void add_ids_part(Stage& stage, const std::string& label, const std::shared_ptr<const IdTableBuilder>& ids) {
  const IdTable& table = ids->table();
  const Members& numbers = table.numbers;
  if (numbers.count == 0) return;
  PartInfo part{.kind = PartKind::ids,
                .label = label,
                .first = numbers.first,
                .end = numbers[numbers.count - 1] + 1,
                .count = numbers.count};
  part.segments["slots"] = write_segment(stage.files, table.slots);
  part.segments["keys"] = write_segment(stage.files, ids->key_bytes());
  if (table.keys.offsets != nullptr) {
    part.segments["key_offsets"] =
        write_segment(stage.files, std::span(table.keys.offsets, numbers.count + 1));
  }
  if (numbers.listed != nullptr) {
    part.segments["members"] = write_segment(stage.files, std::span(numbers.listed, numbers.count));
  }
  stage.snapshot.add(std::move(part), ids);
}

}  // namespace edgemill::store
