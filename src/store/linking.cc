#include "store/linking.h"

#include <arrow/array/data.h>

#include "core/names.h"
#include "store/adjacency_writer.h"
#include "store/edge_keys.h"

namespace edgemill::store {

EdgeBatch ends_of(const RowSegment& rows, std::size_t batch) {
  const auto ends = [&](int column) {
    const arrow::ArrayData& data = *rows.column(batch, column);
    return std::span(data.GetValues<VertexNumber>(1), data.length);
  };
  return {ends(0), ends(1), static_cast<std::uint32_t>(rows.first_row(batch))};
}

bool has_key(const Snapshot& snapshot, const Part& edge_rows) {
  return find_named(snapshot.schema().edges, edge_rows.info().label)->key.has_value();
}

std::vector<PartInfo> link_one_way(Stage& stage, LinkSorter& sorter, const Part& new_rows,
                                   const EdgeList& edges, Direction direction,
                                   const std::function<void(const Repeat&)>& on_repeat) {
  const PartInfo& rows = new_rows.info();
  const PartKind kind = direction == Direction::out ? PartKind::out_edges : PartKind::in_edges;
  std::optional<RepeatFinder> finder;
  if (on_repeat) {
    auto stored = stage.snapshot.parts(kind, rows.label);
    std::erase_if(
        stored, [&](const Part* part) { return edges.only_shard && part->info().shard != edges.only_shard; });
    finder.emplace(stage.snapshot, new_rows, stored);
  }
  AdjacencyWriter writer(stage, {.kind = kind, .label = rows.label, .first = rows.first, .end = rows.end},
                         rows.count);
  sorter.sort(edges, direction, [&](std::span<Link> links) -> std::function<void()> {
    std::vector<Repeat> repeats;
    auto write = writer.add(finder ? finder->remove_repeats(links, repeats) : links);
    return [&, write = std::move(write), repeats = std::move(repeats)] {
      write();
      for (const Repeat& repeat : repeats) on_repeat(repeat);
    };
  });
  return writer.finish();
}

void link_edges(Stage& stage, RowPartWriter& rows) {
  const Part new_rows(stage.snapshot.folder(), rows.seal());
  const RowSegment& stored = new_rows.rows();
  EdgeList edges{
      .batches = stored.batches(),
      .batch = [&](std::size_t batch) { return ends_of(stored, batch); },
      // All of it, because touching a page maps its neighbours too.
      .release =
          [&](std::size_t batch) { stored.segment_of(batch).release(stored.segment_of(batch).unchecked()); },
      .edges = rows.rows(),
      .vertices = stage.snapshot.manifest().next_vertex,
      .sharding = stage.snapshot.manifest().sharding(),
      .keeps_pairs_whole = has_key(stage.snapshot, new_rows),
  };
  LinkSorter sorter(stage.files, stage.memory, stage.stop);
  Bitmap repeated;
  std::function<void(const Repeat&)> on_repeat;
  if (edges.keeps_pairs_whole) {
    repeated.grow(edges.edges);
    on_repeat = [&](const Repeat& repeat) {
      rows.add_repeat(repeat);
      repeated.add(repeat.row);
    };
  }
  add_adjacency(stage, link_one_way(stage, sorter, new_rows, edges, Direction::out, on_repeat));
  edges.left_out = std::move(repeated);
  add_adjacency(stage, link_one_way(stage, sorter, new_rows, edges, Direction::in, {}));
}

}  // namespace edgemill::store
