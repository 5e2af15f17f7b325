// Checksums show that the bytes are those that were written. The other checks show that the parts agree with
// each other: every id finds its vertex, and each direction of the adjacency holds exactly the edge rows.
#include "store/verify.h"

#include <arrow/api.h>

#include "core/ids.h"
#include "core/names.h"
#include "store/catalog.h"
#include "store/column.h"
#include "store/reject_writer.h"
#include "store/result_log.h"
#include "store/row_segment.h"
#include "store/tables.h"

namespace edgemill::store {
namespace {

bool is_log(PartKind kind) { return kind == PartKind::results || kind == PartKind::changes; }

// What a column of vertex_rows or edge_rows holds. Null if there is no such column.
Type column_type(const Snapshot& snapshot, const PartInfo& part, const std::string& name) {
  const bool is_edges = part.kind == PartKind::edge_rows;
  if (is_edges && (name == from_column || name == to_column)) return arrow::uint32();
  if ((is_edges && name == key_column) || name.starts_with(mirror_column_prefix))
    return arrow::fixed_size_binary(sizeof(Hash128));
  const Property* property = find_named(
      is_edges ? edge_label(snapshot, part.label).properties : vertex_label(snapshot, part.label).properties,
      name);
  return property != nullptr ? property->type : nullptr;
}

bool has_its_columns(const Snapshot& snapshot, const Part& part) {
  const PartInfo& info = part.info();
  const arrow::Schema& stored = *part.rows().schema();
  if (info.kind == PartKind::rejects) return stored.Equals(*reject_schema());
  if (is_log(info.kind))
    return is_log_schema(stored) &&
           stored.Equals(*snapshot.parts(PartKind::results, info.label).at(0)->rows().schema());
  return stored.field_names() == info.columns && std::ranges::all_of(stored.fields(), [&](const auto& field) {
           const Type type = column_type(snapshot, info, field->name());
           return type == nullptr || type->Equals(field->type());
         });
}

void check_rows(const Snapshot& snapshot, const Part& part) {
  if (!part.segments().contains("rows")) return;
  const RowSegment& rows = part.rows();
  part.expect(has_its_columns(snapshot, part), "the columns are not those of the catalog");
  for (std::size_t batch = 0; batch < rows.batches(); ++batch) {
    for (const auto& column : rows.columns(batch))
      part.expect(column->ValidateFull().ok(), "a column is malformed");
  }
  const auto count = static_cast<std::uint64_t>(rows.first_row(rows.batches()));
  const auto numbers = part.row_numbers();
  part.expect(numbers.empty() ? count == part.info().count
                              : numbers.size() == part.info().count && std::ranges::max(numbers) < count,
              "rows are missing");
}

void check_log(const Snapshot& snapshot, const Part& part) {
  LogReader log({&part});
  std::optional<ResultKey> previous;
  for (std::optional<LogRow> row; (row = log.next()); previous = row->key) {
    const std::size_t end = row->gone.find('\0');
    const VertexLabel* label = find_named(snapshot.schema().vertices, row->gone.substr(0, end));
    const bool names_a_vertex = end != std::string_view::npos && label != nullptr &&
                                is_key_of(label->id_type, row->gone.substr(end + 1));
    part.expect(
        previous < row->key && row->change <= RowChange::retracted && (row->gone.empty() || names_a_vertex),
        "a stored answer is malformed");
  }
}

void check_ids(const Snapshot& snapshot, const Part& part) {
  const IdTable table = part.id_table();
  const std::uint64_t count = table.numbers.count;
  const auto offsets = part.array_if_any<std::uint64_t>("key_offsets");
  part.expect(offsets.empty() || (offsets.size() == count + 1 && std::ranges::is_sorted(offsets) &&
                                  offsets.back() == part.array_if_any<char>("keys").size()),
              "the ids' offsets are malformed");
  const auto is_sound = [&](std::uint64_t slot) {
    return slot == 0 || static_cast<std::uint32_t>(slot - 1) < count;
  };
  part.expect(std::has_single_bit(table.slots.size()) && std::ranges::count(table.slots, 0) > 0 &&
                  std::ranges::all_of(table.slots, is_sound),
              "the table of ids is malformed");
  const IdType& type = vertex_label(snapshot, part.info().label).id_type;
  for (std::uint64_t i = 0; i < count; ++i) {
    part.expect(is_key_of(type, table.keys[i]), "an id is malformed");
    part.expect(snapshot.deleted_vertices().contains(table.numbers[i]) ||
                    table.find(table.keys[i]) == table.numbers[i],
                "an id does not find its vertex");
  }
}

// Sums of these are equal, whatever the order, only for the same edges.
std::uint64_t edge_hash(std::uint64_t from, std::uint64_t to, EdgeNumber edge) {
  const std::array<std::uint64_t, 2> words = {from << 32 | to, edge};
  return checksum(std::as_bytes(std::span(words)));
}

std::uint64_t sum_adjacency(const Snapshot& snapshot, const Part& part) {
  const AdjacencyIndex index = part.adjacency();
  const auto neighbours = part.neighbours();
  const auto edges = part.edge_offsets();
  const std::uint64_t vertices = snapshot.manifest().next_vertex;
  const std::size_t count = index.offsets.size() - 1;
  part.expect(index.offsets.size() > 1 && std::ranges::is_sorted(index.offsets) && index.offsets[0] == 0 &&
                  index.offsets.back() == neighbours.size(),
              "the offsets are malformed");
  part.expect(index.vertices.empty() ? count <= index.sharding.capacity(vertices) &&
                                           (index.sharding.shards == 1 || count % Sharding::block == 0)
                                     : index.vertices.size() == count &&
                                           std::ranges::adjacent_find(index.vertices, std::greater_equal()) ==
                                               index.vertices.end() &&
                                           index.vertices.back() < vertices,
              "the vertices are malformed");
  const Bitmap* const dead = snapshot.dead_links(part);
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i + 1 < index.offsets.size(); ++i) {
    const VertexNumber vertex = index.vertex(i);
    part.expect(snapshot.manifest().sharding().shard_of(vertex) == index.shard,
                "a vertex is in the wrong shard");
    for (std::uint64_t at = index.offsets[i]; at < index.offsets[i + 1]; ++at) {
      part.expect(at == index.offsets[i] ||
                      std::pair(neighbours[at - 1], edges[at - 1]) < std::pair(neighbours[at], edges[at]),
                  "neighbours are out of order");
      const EdgeNumber edge = part.info().first + edges[at];
      part.expect(vertex < vertices && neighbours[at] < vertices && edge < part.info().end,
                  "an edge is out of range");
      const bool is_deleted = snapshot.deleted_edges().contains(edge);
      part.expect(is_deleted == (dead != nullptr && dead->contains(at)),
                  "an edge is deleted in one place only");
      if (is_deleted) continue;
      sum += part.info().kind == PartKind::out_edges ? edge_hash(vertex, neighbours[at], edge)
                                                     : edge_hash(neighbours[at], vertex, edge);
    }
  }
  return sum;
}

void check_count(const Snapshot& snapshot, const std::map<std::string, std::int64_t>& counts,
                 const std::string& label, const Bitmap& elements) {
  if (elements.count() != static_cast<std::uint64_t>(counts.contains(label) ? counts.at(label) : 0)) {
    throw_damaged(snapshot.folder().catalog(), "the count is wrong for label " + quote(label));
  }
}

void check_edges(const Snapshot& snapshot, const std::string& label) {
  const auto rows = snapshot.parts(PartKind::edge_rows, label);
  const Bitmap edges = snapshot.edges(label);
  check_count(snapshot, snapshot.manifest().edge_counts, label, edges);
  std::array ends = {Column(rows, from_column, arrow::uint32()), Column(rows, to_column, arrow::uint32())};
  const auto end_of = [&](std::size_t end, EdgeNumber edge) {
    const Column::Cell cell = ends[end].find(edge);
    const VertexNumber vertex = cell.is_null() ? no_vertex : cell.vertex();
    rows[0]->expect(vertex < snapshot.manifest().next_vertex && !snapshot.deleted_vertices().contains(vertex),
                    "an edge lacks an end");
    return vertex;
  };
  std::uint64_t expected = 0;
  for (EdgeNumber edge = edges.next(0); edge < edges.size(); edge = edges.next(edge + 1)) {
    expected += edge_hash(end_of(0, edge), end_of(1, edge), edge);
  }
  for (const PartKind direction : {PartKind::out_edges, PartKind::in_edges}) {
    std::uint64_t sum = 0;
    for (const Part* part : snapshot.parts(direction, label)) sum += sum_adjacency(snapshot, *part);
    if (sum != expected)
      throw_damaged(snapshot.folder().segments(), "the adjacency differs from the edges of " + quote(label));
  }
}

void check_part(const Snapshot& snapshot, const Part& part) {
  const PartKind kind = part.info().kind;
  if (kind == PartKind::ids || kind == PartKind::vertex_rows || kind == PartKind::edge_rows ||
      kind == PartKind::deleted_vertices || kind == PartKind::deleted_edges) {
    part.check_members();
    part.expect(part.info().end <=
                    (is_about_edges(kind) ? snapshot.manifest().next_edge : snapshot.manifest().next_vertex),
                "numbers are out of range");
  }
  if (kind == PartKind::ids) check_ids(snapshot, part);
  check_rows(snapshot, part);
  if (is_log(kind)) check_log(snapshot, part);
}

}  // namespace

VerifyReport verify(const Snapshot& snapshot) {
  VerifyReport report;
  std::vector<Problem> damage;
  const auto attempt = [&](const auto& check) {
    try {
      check();
    } catch (const DataError& error) {
      Problem problem = error.problems().front();
      problem.fix = "restore the file from a backup, or load the job again into a new folder";
      if (damage.empty() || damage.back().file != problem.file || damage.back().what != problem.what) {
        damage.push_back(std::move(problem));
      }
    }
  };
  const auto stop_if_damaged = [&] {
    if (!damage.empty()) throw DataError(damage);
  };

  attempt([&] {
    Catalog catalog(snapshot.folder());
    catalog.check_integrity();
    catalog.read_mappings();
  });
  for (const auto& part : snapshot.parts()) {
    for (const auto& [role, segment] : part->info().segments) {
      attempt([&] { part->segment(role).check_again(); });
      ++report.segments;
      report.bytes += segment.stored_bytes();
    }
  }
  stop_if_damaged();
  for (const auto& part : snapshot.parts()) attempt([&] { check_part(snapshot, *part); });
  stop_if_damaged();
  for (const VertexLabel& label : snapshot.schema().vertices) {
    attempt([&] {
      check_count(snapshot, snapshot.manifest().vertex_counts, label.name, snapshot.vertices(label.name));
    });
  }
  for (const EdgeLabel& label : snapshot.schema().edges) attempt([&] { check_edges(snapshot, label.name); });
  stop_if_damaged();
  return report;
}

}  // namespace edgemill::store
