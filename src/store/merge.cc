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
LargeVector<std::uint64_t> members_of(const Run& run, Keep keep) {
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
      merged->find_or_add(keys[i], static_cast<std::uint32_t>(hash_key(keys[i]) >> 32),
                          static_cast<VertexNumber>(members[i]));
    }
  }
  add_ids_part(stage, run[0]->info().label, merged);
}

// Every column of the run gets its present value, wherever that is stored, since the new part is the latest.
void merge_rows(Stage& stage, const Run& run) {
  const PartInfo& first = run[0]->info();
  const Bitmap& deleted = deleted_for(stage.snapshot, first.kind);
  const auto numbers = members_of(run, [&](std::uint64_t element) { return !deleted.contains(element); });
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
    return index.vertices.empty() ? static_cast<VertexNumber>(at) : index.vertices[at];
  }
};

void merge_adjacency(Stage& stage, const Run& run) {
  PartInfo part{.kind = run[0]->info().kind,
                .label = run[0]->info().label,
                .first = run[0]->info().first,
                .end = run.back()->info().end};
  std::vector<LinkCursor> cursors;
  std::uint64_t edges = 0;
  for (const Part* old : run) {
    const Bitmap* dead = cursors.emplace_back(Adjacency(stage.snapshot, *old), old->adjacency()).links.dead();
    edges += old->info().count - (dead != nullptr ? dead->count() : 0);
  }
  AdjacencyWriter writer(stage.files, edges, stage.snapshot.manifest().next_vertex);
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
              links.push_back({vertex, neighbour, static_cast<std::uint32_t>(edge - part.first)});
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
  writer.finish(part);
  if (part.count > 0) stage.snapshot.add(std::move(part));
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
  const auto numbers = members_of(run, [&](std::uint64_t number) {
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

Run choose_run(const Snapshot& snapshot, const Run& parts, Merge extent) {
  constexpr std::ptrdiff_t shortest_run = 4;
  auto first = parts.end() - 1;
  for (std::uint64_t size = parts.back()->info().count; first != parts.begin();
       size += (*--first)->info().count) {
    const PartInfo& older = first[-1]->info();
    if (extent == Merge::small_parts && older.count > size + size / 2 + 64) break;
    // An adjacency holds its edges' numbers as 32-bit offsets.
    if (is_adjacency(older.kind) && parts.back()->info().end - older.first > UINT32_MAX) break;
  }
  const bool is_due = extent == Merge::small_parts ? parts.end() - first >= shortest_run
                                                   : parts.end() - first > 1 || has_waste(snapshot, **first);
  return is_due ? Run(first, parts.end()) : Run();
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
