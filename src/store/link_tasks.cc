#include "store/link_tasks.h"

#include <tbb/enumerable_thread_specific.h>

#include "core/names.h"
#include "core/wire.h"
#include "store/adjacency_writer.h"
#include "store/link_batch.h"
#include "store/linking.h"
#include "store/task_stage.h"

namespace edgemill::store {
namespace {

struct Linking {
  SnapshotCopy snapshot;
  PartInfo rows;
};

// The batches of a segment that start within a range of its rows.
struct Sending {
  SegmentRef segment;
  std::uint32_t first_edge = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

struct Linked {
  std::vector<PartInfo> parts;
  std::optional<SegmentRef> repeats;
};

// A receiver's batches in the order of their edges, through a scratch file so that they need not fit in
// memory.
class Spooled {
 public:
  Spooled(const StagedFiles& files, const NextBatch& next) {
    const auto file = files.scratch_file();
    std::vector<std::int64_t> ends = {0};
    while (const auto bytes = next()) {
      file->write(ends.back(), std::as_bytes(std::span(*bytes)));
      ends.push_back(ends.back() + std::ssize(*bytes));
    }
    if (ends.back() == 0) return;
    mapped_ = file->map(0, ends.back());
    for (std::size_t i = 1; i < ends.size(); ++i) {
      const std::span bytes(mapped_.get() + ends[i - 1], mapped_.get() + ends[i]);
      if (!bytes.empty()) batches.emplace_back(bytes);
    }
    std::ranges::sort(batches, {}, &PackedLinks::first_edge);
  }

  std::vector<PackedLinks> batches;

 private:
  std::shared_ptr<const std::byte> mapped_;
};

}  // namespace

void link_in_tasks(Stage& stage, RowPartWriter& rows) {
  // A sender holds a few copies of its batches.
  constexpr std::int64_t edges_per_sender = 2 << 20;
  const PartInfo new_rows = rows.seal();
  const int shards = stage.snapshot.manifest().shards;
  Tasks tasks{"linking " + quote(new_rows.mapping),
              to_wire(std::pair(Tasks::Kind::link, Linking{show_to_others(stage), new_rows})),
              {},
              2 * shards};
  for (std::uint32_t first = 0; const RowRun& run : rows.runs()) {
    const std::int64_t senders = (run.rows - 1) / edges_per_sender + 1;
    for (std::int64_t i = 0; i < senders; ++i)
      tasks.each.push_back(
          to_wire(Sending{*run.segment, first, run.rows * i / senders, run.rows * (i + 1) / senders}));
    first += run.rows;
  }
  std::vector<PartInfo> parts;
  for (int received = 0; const std::string& result : stage.cluster->run(tasks)) {
    Linked linked = from_wire<Linked>(result);
    for (PartInfo& part : linked.parts) {
      for (const auto& [role, segment] : part.segments) stage.files.adopt(segment);
      parts.push_back(std::move(part));
    }
    if (++received % shards == 0) add_adjacency(stage, std::exchange(parts, {}));
    if (!linked.repeats) continue;
    const Segment repeats(stage.snapshot.folder(), *linked.repeats);
    for (const Repeat& repeat : repeats.array<Repeat>()) rows.add_repeat(repeat);
  }
}

std::vector<std::string> send_links(std::string_view common, std::string_view task) {
  const auto snapshot = CopyReader().open(from_wire<Linking>(common).snapshot);
  const Sharding sharding = snapshot->manifest().sharding();
  const auto sending = from_wire<Sending>(task);
  const RowSegment rows({std::make_shared<Segment>(snapshot->folder(), sending.segment)});
  const auto for_each_link = [&](auto each) {
    for (std::size_t batch = 0; batch < rows.batches(); ++batch) {
      if (rows.first_row(batch) < sending.begin || rows.first_row(batch) >= sending.end) continue;
      const EdgeBatch edges = ends_of(rows, batch);
      for (std::uint32_t i = 0; i < edges.from.size(); ++i) {
        const std::uint32_t edge = sending.first_edge + edges.first_edge + i;
        each(sharding.shard_of(edges.from[i]), Link{edges.from[i], edges.to[i], edge});
        each(sharding.shards + sharding.shard_of(edges.to[i]), Link{edges.to[i], edges.from[i], edge});
      }
    }
  };
  // The receivers of out-edges come first.
  std::vector packers(2 * sharding.shards, LinkPacker(sharding, snapshot->manifest().next_vertex));
  for_each_link([&](std::uint32_t receiver, Link link) { packers[receiver].measure(link.edge); });
  for (LinkPacker& packer : packers) packer.start_adding();
  for_each_link([&](std::uint32_t receiver, Link link) { packers[receiver].add(link); });
  std::vector<std::string> batches(packers.size());
  std::ranges::transform(packers, batches.begin(), &LinkPacker::finish);
  return batches;
}

// The rows between two vertices meet in both directions, so each receiver finds the same repeats by itself.
std::string receive_links(std::string_view common, int receiver, const NextBatch& next,
                          const LoadOptions& options) {
  const auto linking = from_wire<Linking>(common);
  const auto stage = open_task_stage(linking.snapshot, options);
  const Manifest& manifest = stage->snapshot.manifest();
  const Direction direction = receiver < manifest.shards ? Direction::out : Direction::in;
  const Spooled spooled(stage->files, next);
  const std::uint32_t shard = receiver % manifest.shards;
  tbb::enumerable_thread_specific<PackedLinks::Room> rooms;
  EdgeList edges{
      .batches = spooled.batches.size(),
      .batch =
          [&](std::size_t batch) {
            return spooled.batches[batch].unpack(manifest.sharding(), shard, direction, rooms.local());
          },
      .release =
          [&](std::size_t batch) { stage->snapshot.folder().files->release(spooled.batches[batch].bytes()); },
      .vertices = manifest.next_vertex,
      .sharding = manifest.sharding(),
      .only_shard = shard,
  };
  for (const PackedLinks& batch : spooled.batches) edges.edges += batch.size();

  const Part new_rows(stage->snapshot.folder(), linking.rows);
  SegmentWriter repeats(stage->files);
  std::function<void(const Repeat&)> on_repeat;
  edges.keeps_pairs_whole = has_key(stage->snapshot, new_rows);
  if (edges.keeps_pairs_whole) {
    on_repeat = [&](const Repeat& repeat) {
      if (direction == Direction::out) repeats.append_values(std::span(&repeat, 1));
    };
  }
  LinkSorter sorter(stage->files, stage->memory, stage->stop);
  Linked linked{link_one_way(*stage, sorter, new_rows, edges, direction, on_repeat)};
  if (repeats.bytes() > 0) linked.repeats = repeats.finish();
  leave_for_driver(stage->files);
  return to_wire(linked);
}

}  // namespace edgemill::store
