#include "store/receipt.h"

#include <arrow/api.h>

#include "core/threads.h"
#include "core/wire.h"

namespace edgemill::store {
namespace {

struct Renumbering {
  SegmentRef rows;
  SegmentRef numbers;
  std::uint64_t first_made = 0;
};

}  // namespace

std::string make_receipt(Stage& stage, RowPartWriter& rows, std::uint64_t first_made) {
  rows.seal();
  Receipt receipt{rows.runs().empty() ? RowRun{.rows = rows.rows()} : rows.runs()[0], {}, first_made};
  if (!rows.repeats().empty()) receipt.repeats = write_segment(stage.files, rows.repeats());
  for (const Part* part : stage.snapshot.parts(PartKind::ids)) {
    if (part->info().first >= first_made) receipt.made.push_back(part->info());
  }
  leave_for_driver(stage.files);
  return to_wire(receipt);
}

std::vector<VertexNumber> number_again(
    const Stage& stage, const Receipt& receipt,
    const std::function<VertexMaker&(const std::string& label)>& maker_of) {
  throw_if_stopped(stage.stop);
  struct Cursor {
    std::unique_ptr<Part> part;
    VertexMaker* maker;
    Members members;
    KeyList keys;
    std::uint64_t at = 0;
  };
  std::vector<Cursor> cursors;
  std::uint64_t count = 0;
  for (const PartInfo& info : receipt.made) {
    auto part = std::make_unique<Part>(stage.snapshot.folder(), info);
    const Part& ids = *part;
    cursors.push_back({std::move(part), &maker_of(info.label), ids.members(), ids.keys()});
    count += info.count;
  }
  std::vector<VertexNumber> numbers;
  numbers.reserve(count);
  while (numbers.size() < count) {
    Cursor& next = *std::ranges::find_if(cursors, [&](const Cursor& cursor) {
      return cursor.at < cursor.members.count &&
             cursor.members[cursor.at] == receipt.first_made + numbers.size();
    });
    const std::string_view key = next.keys[next.at++];
    numbers.push_back(next.maker->make(key, key_tag(key)));
  }
  return numbers;
}

void renumber_ends(Stage& stage, std::vector<Receipt>& receipts,
                   const std::function<VertexMaker&(const std::string& label)>& maker_of) {
  StagedFiles scraps(stage.snapshot.folder(), stage.snapshot.manifest().version);
  Tasks tasks{"numbering the ends of edges"};
  std::vector<RowRun*> rewritten;
  for (Receipt& receipt : receipts) {
    const std::vector<VertexNumber> numbers = number_again(stage, receipt, maker_of);
    if (std::ranges::equal(numbers,
                           std::views::iota(receipt.first_made, receipt.first_made + numbers.size())))
      continue;
    tasks.each.push_back(
        to_wire(Renumbering{*receipt.rows.segment, write_segment(scraps, numbers), receipt.first_made}));
    rewritten.push_back(&receipt.rows);
  }
  if (tasks.each.empty()) return;
  scraps.sync();
  tasks.common = to_wire(std::pair(Tasks::Kind::renumber, show_to_others(stage)));
  for (std::size_t i = 0; const std::string& result : stage.cluster->run(tasks))
    rewritten[i++]->segment = from_wire<SegmentRef>(result);
}

std::string renumber_run(std::string_view common, std::string_view task, const LoadOptions& options) {
  const auto stage = open_task_stage(from_wire<SnapshotCopy>(common), options);
  const auto [old_rows, final_numbers, first_made] = from_wire<Renumbering>(task);
  const RowSegment rows({std::make_shared<Segment>(stage->snapshot.folder(), old_rows)});
  const Segment table(stage->snapshot.folder(), final_numbers);
  const auto numbers = table.array<VertexNumber>();
  RowSegmentWriter written(stage->files, rows.schema());
  for (std::size_t batch = 0; batch < rows.batches(); ++batch) {
    arrow::ArrayVector columns = rows.columns(batch);
    for (auto& column : std::span(columns).first(2)) {
      const auto* const old_ends = column->data()->GetValues<VertexNumber>(1);
      std::vector<VertexNumber> ends(old_ends, old_ends + column->length());
      for (VertexNumber& end : ends) end = end < first_made ? end : numbers[end - first_made];
      column =
          std::make_shared<arrow::UInt32Array>(column->length(), arrow::Buffer::FromVector(std::move(ends)));
    }
    written.append(columns);
  }
  const SegmentRef result = written.finish();
  leave_for_driver(stage->files);
  return to_wire(result);
}

}  // namespace edgemill::store
