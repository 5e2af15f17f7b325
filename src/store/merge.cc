// Sizes fall geometrically from the oldest part to the newest, so a graph has few parts however many versions
// it has, and each element is rewritten a number of times that grows as the logarithm of those.
#include "store/merge.h"

#include <arrow/api.h>

#include "core/threads.h"
#include "store/adjacency.h"
#include "store/adjacency_writer.h"
#include "store/column.h"
#include "store/result_log.h"
#include "store/row_segment.h"
#include "store/vertex_maker.h"

namespace edgemill::store {
namespace {

using Run = std::vector<const Part*>;

constexpr std::size_t batch_rows = 16 << 10;

const Bitmap& deleted_for(const Snapshot& snapshot, PartKind kind) {
  return is_about_edges(kind) ? snapshot.deleted_edges() : snapshot.deleted_vertices();
}

// Ascending, each once.
template <class Keep>
LargeVector<std::uint64_t> merged_members(const Run& run, Keep keep) {
  LargeVector<std::uint64_t> numbers;
  for (const Part* part : run) {
    const Members members = part->members();
    const std::ptrdiff_t sorted = std::ssize(numbers);
    for (std::uint64_t i = 0; i < members.count; ++i) {
      if (keep(members[i])) numbers.emplace_back() = members[i];
    }
    std::ranges::inplace_merge(numbers, numbers.begin() + sorted);
  }
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return numbers;
}

void merge_ids(Stage& stage, const Run& run) {
  const auto merged = std::make_shared<IdTableBuilder>();
  for (const Part* part : run) {
    const Members members = part->members();
    const KeyList keys = part->keys();
    for (std::uint64_t i = 0; i < members.count; ++i) {
      if (!stage.snapshot.has_vertex(members[i])) continue;
      merged->find_or_add(keys[i], key_tag(keys[i]), static_cast<VertexNumber>(members[i]));
    }
  }
  add_ids_part(stage, run[0]->info().label, merged);
}

// Every column of the run gets its present value, wherever that is stored, since the new part is the latest.
void merge_rows(Stage& stage, const Run& run) {
  const PartInfo& first = run[0]->info();
  const Bitmap& deleted = deleted_for(stage.snapshot, first.kind);
  const auto numbers = merged_members(run, [&](std::uint64_t element) { return !deleted.contains(element); });
  std::vector<std::string> names;
  arrow::FieldVector fields;
  std::vector<Column> columns;
  const auto add_column = [&](const std::shared_ptr<arrow::Field>& field) {
    if (std::ranges::count(names, field->name()) > 0) return;
    names.push_back(field->name());
    fields.push_back(field);
    columns.emplace_back(stage.snapshot.parts(first.kind, first.label), field->name(), field->type());
  };
  for (const char* end : {from_column, to_column}) {
    if (first.kind == PartKind::edge_rows) add_column(arrow::field(end, arrow::uint32()));
  }
  for (const Part* part : run) {
    if (!part->info().columns.empty()) std::ranges::for_each(part->rows().schema()->fields(), add_column);
  }
  if (numbers.empty() || columns.empty()) return;
  RowSegmentWriter rows(stage.files, arrow::schema(fields));
  arrow::ArrayVector arrays(columns.size());
  for (std::size_t at = 0; at < numbers.size(); at += batch_rows) {
    throw_if_stopped(stage.stop);
    const auto batch = std::span(numbers).subspan(at, std::min(batch_rows, numbers.size() - at));
    parallel_ranges(columns.size(), 1,
                    [&](std::size_t column, std::size_t) { arrays[column] = columns[column].take(batch); });
    rows.append(arrays);
  }
  PartInfo part = covering(stage, first.kind, first.label, numbers);
  part.mapping = first.mapping;
  part.columns = names;
  part.segments["rows"] = rows.finish();
  stage.snapshot.add(std::move(part));
}

// One part's vertices in order.
struct LinkCursor {
  Adjacency links;
  AdjacencyIndex index;
  std::size_t at = 0;

  VertexNumber vertex() const {
    if (at + 1 >= index.offsets.size()) return no_vertex;
    return index.vertex(at);
  }
};

void merge_shard(Stage& stage, const Run& run, std::uint32_t shard, AdjacencyWriter& writer) {
  const EdgeNumber first_edge = run[0]->info().first;
  std::vector<LinkCursor> cursors;
  for (const Part* old : run) {
    if (old->info().shard == shard) cursors.emplace_back(Adjacency(stage.snapshot, *old), old->adjacency());
  }
  std::vector<Link> links;
  for (VertexNumber vertex = 0; vertex != no_vertex;) {
    const std::ptrdiff_t start = std::ssize(links);
    VertexNumber next = no_vertex;
    for (LinkCursor& cursor : cursors) {
      if (cursor.vertex() == vertex) {
        const std::ptrdiff_t sorted = std::ssize(links);
        cursor.links.any_of(
            {cursor.index.offsets[cursor.at], cursor.index.offsets[cursor.at + 1]},
            [&](VertexNumber neighbour, EdgeNumber edge, std::uint64_t) {
              links.push_back({vertex, neighbour, static_cast<std::uint32_t>(edge - first_edge)});
              return false;
            });
        // Stable, and a later part has later edges.
        std::ranges::inplace_merge(links.begin() + start, links.begin() + sorted, links.end(), {},
                                   &Link::neighbour);
        ++cursor.at;
      }
      next = std::min(next, cursor.vertex());
    }
    vertex = next;
    if (links.size() < batch_rows && vertex != no_vertex) continue;
    throw_if_stopped(stage.stop);
    writer.add(links)();
    links.clear();
  }
}

// One of the stage's shards, out of an adjacency that has another number of them.
void gather_shard(Stage& stage, const Run& run, std::uint32_t shard, AdjacencyWriter& writer) {
  const Sharding sharding = stage.snapshot.manifest().sharding();
  const PartInfo& old = run[0]->info();
  std::vector<std::optional<Adjacency>> by_shard(old.shards);
  for (const Part* part : run) by_shard[part->info().shard].emplace(stage.snapshot, *part);
  std::vector<Link> links;
  for (std::uint32_t index = 0; index < sharding.capacity(stage.snapshot.manifest().next_vertex); ++index) {
    const VertexNumber vertex = sharding.vertex_at(shard, index);
    const auto& stored = by_shard[old.sharding().shard_of(vertex)];
    if (!stored) continue;
    stored->any_of(stored->positions(vertex), [&](VertexNumber neighbour, EdgeNumber edge, std::uint64_t) {
      links.push_back({vertex, neighbour, static_cast<std::uint32_t>(edge - old.first)});
      return false;
    });
    if (links.size() < batch_rows) continue;
    throw_if_stopped(stage.stop);
    writer.add(std::exchange(links, {}))();
  }
  writer.add(links)();
}

// One that is only divided again loses its deleted edges, but keeps its place in the order of sizes.
void merge_adjacency(Stage& stage, const Run& run) {
  std::uint64_t edges = 0;
  for (const Part* old : run) {
    const Bitmap* dead = stage.snapshot.dead_links(*old);
    edges += old->info().count - (dead != nullptr ? dead->count() : 0);
  }
  const PartInfo& first = run[0]->info();
  const std::uint32_t shards = stage.snapshot.manifest().sharding().shards;
  const bool is_divided_again = first.shards != shards;
  AdjacencyWriter writer(stage,
                         {.kind = first.kind,
                          .label = first.label,
                          .first = first.first,
                          .end = run.back()->info().end,
                          .whole_count = is_divided_again ? first.whole_count : 0},
                         edges);
  for (std::uint32_t shard = 0; shard < shards; ++shard)
    (is_divided_again ? gather_shard : merge_shard)(stage, run, shard, writer);
  add_adjacency(stage, writer.finish());
}

// The record of a deletion goes once no part holds what was deleted. A vertex's stays, as its number's hole.
void merge_deletions(Stage& stage, const Run& run) {
  const PartInfo& first = run[0]->info();
  std::vector<Members> held;
  for (const auto& part : stage.snapshot.parts()) {
    const PartInfo& info = part->info();
    if (first.kind == PartKind::deleted_links && is_adjacency(info.kind))
      held.push_back({info.first_link, info.count});
    if (first.kind != PartKind::deleted_edges || info.label != first.label) continue;
    if (info.kind == PartKind::edge_rows) held.push_back(part->members());
    if (is_adjacency(info.kind) && stage.snapshot.dead_links(*part) != nullptr)
      held.push_back({info.first, info.end - info.first});
  }
  const auto numbers = merged_members(run, [&](std::uint64_t number) {
    return first.kind == PartKind::deleted_vertices ||
           std::ranges::any_of(held, [&](const Members& members) { return members.find(number) >= 0; });
  });
  if (!numbers.empty()) stage.snapshot.add(covering(stage, first.kind, first.label, numbers));
}

void merge_rejects(Stage& stage, const Run& run) {
  RowSegmentWriter merged(stage.files, run[0]->rows().schema());
  std::uint64_t count = 0;
  for (const Part* part : run) {
    for (std::size_t batch = 0; batch < part->rows().batches(); ++batch)
      merged.append(part->rows().columns(batch));
    count += part->info().count;
  }
  stage.snapshot.add(
      {.kind = PartKind::rejects, .end = count, .count = count, .segments = {{"rows", merged.finish()}}});
}

void merge_results(Stage& stage, const Run& run) {
  const std::string& name = run[0]->info().label;
  const bool is_whole = stage.snapshot.parts(PartKind::results, name).size() == run.size();
  LogReader log(run);
  LogWriter merged(stage, name, log.payload_fields());
  while (const auto row = log.next()) {
    if (!is_whole || row->change != RowChange::retracted) merged.add(*row);
  }
  stage.snapshot.add(merged.finish());
}

// Whether rewriting it alone would drop anything.
bool has_waste(const Snapshot& snapshot, const Part& part) {
  const PartInfo& info = part.info();
  if (is_adjacency(info.kind)) return snapshot.dead_links(part) != nullptr;
  if (info.kind == PartKind::deleted_edges || info.kind == PartKind::deleted_links) return true;
  if (info.kind != PartKind::ids && info.kind != PartKind::vertex_rows && info.kind != PartKind::edge_rows)
    return false;
  const Bitmap& deleted = deleted_for(snapshot, info.kind);
  const Members members = part.members();
  for (auto gone = deleted.next(info.first); gone < std::min(info.end, deleted.size());
       gone = deleted.next(gone + 1)) {
    if (members.find(gone) >= 0) return true;
  }
  return part.segments().contains("row_numbers");
}

bool are_shards_of_one(const Part& a, const Part& b) {
  return is_adjacency(a.info().kind) && a.info().kind == b.info().kind && a.info().first == b.info().first;
}

// The shards of an adjacency count as one part.
Run choose_run(const Snapshot& snapshot, const Run& all, Merge extent) {
  constexpr std::ptrdiff_t shortest_run = 4;
  const auto size_of = [](const Part* part) {
    return is_adjacency(part->info().kind) ? part->info().whole_count : part->info().count;
  };
  Run parts = all;
  parts.erase(
      std::ranges::unique(parts, [](const Part* a, const Part* b) { return are_shards_of_one(*a, *b); })
          .begin(),
      parts.end());
  auto first = parts.end() - 1;
  for (std::uint64_t size = size_of(parts.back()); first != parts.begin(); size += size_of(*--first)) {
    const PartInfo& older = first[-1]->info();
    if (extent == Merge::small_parts && size_of(first[-1]) > size + size / 2 + 64) break;
    // An adjacency holds its edges' numbers as 32-bit offsets.
    if (is_adjacency(older.kind) && parts.back()->info().end - older.first > UINT32_MAX) break;
  }
  const std::span run(std::ranges::find(all, *first), all.end());
  const auto is_wasteful = [&](const Part* part) { return has_waste(snapshot, *part); };
  const bool is_due = extent == Merge::small_parts
                          ? parts.end() - first >= shortest_run
                          : parts.end() - first > 1 || std::ranges::any_of(run, is_wasteful);
  return is_due ? Run(run.begin(), run.end()) : Run();
}

void merge_run(Stage& stage, const Run& run) {
  switch (run[0]->info().kind) {
    case PartKind::ids: return merge_ids(stage, run);
    case PartKind::vertex_rows:
    case PartKind::edge_rows: return merge_rows(stage, run);
    case PartKind::out_edges:
    case PartKind::in_edges: return merge_adjacency(stage, run);
    case PartKind::rejects: return merge_rejects(stage, run);
    case PartKind::results: return merge_results(stage, run);
    default: return merge_deletions(stage, run);
  }
}

}  // namespace

void reshard(Stage& stage, int shards) {
  stage.snapshot.manifest().shards = shards;
  const auto parts = stage.snapshot.parts();
  for (auto next = parts.begin(); next != parts.end();) {
    Run run = {(next++)->get()};
    for (; next != parts.end() && are_shards_of_one(*run[0], **next); ++next) run.push_back(next->get());
    if (!is_adjacency(run[0]->info().kind)) continue;
    merge_adjacency(stage, run);
    stage.snapshot.remove_if([&](const Part& part) { return std::ranges::count(run, &part) > 0; });
  }
}

bool merge_parts(Stage& stage, Merge extent) {
  // By kind first, so that deletions are merged after what they refer to. Keyless edges stay apart by
  // mapping, which is how a reload finds them.
  std::map<std::tuple<PartKind, std::string, std::string>, Run> groups;
  const auto kept_alive = stage.snapshot.parts();
  for (const auto& part : kept_alive) {
    const PartInfo& info = part->info();
    const bool is_keyless =
        info.kind == PartKind::edge_rows && !find_named(stage.snapshot.schema().edges, info.label)->key;
    if (info.kind != PartKind::changes)
      groups[{info.kind, info.label, is_keyless ? info.mapping : ""}].push_back(part.get());
  }
  bool has_merged = false;
  for (const auto& [key, parts] : groups) {
    const Run run = choose_run(stage.snapshot, parts, extent);
    if (run.empty()) continue;
    merge_run(stage, run);
    stage.snapshot.remove_if([&](const Part& part) { return std::ranges::count(run, &part) > 0; });
    has_merged = true;
  }
  return has_merged;
}

}  // namespace edgemill::store
