// Checksums show that the bytes are those that were written. The other checks show that the parts agree with
// each other: every id finds its vertex, and each direction of the adjacency holds exactly the edge rows.
#include "store/verify.h"

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/names.h"
#include "store/catalog.h"
#include "store/column.h"
#include "store/row_segment.h"

namespace edgemill::store {
namespace {

void expect(bool holds, const Part& part, const char* detail) {
  if (holds) return;
  const auto file = part.segments().empty() ? "" : part.segments().begin()->second->path();
  throw_damaged(file, fmt::format("{} for label {}", detail, quote(part.info().label)));
}

void check_members(const Part& part, std::uint64_t limit) {
  const Members members = part.members();
  for (std::uint64_t i = 1; members.listed != nullptr && i < members.count; ++i) {
    expect(members[i - 1] < members[i], part, "numbers are out of order");
  }
  expect(members[0] == part.info().first && members[members.count - 1] + 1 == part.info().end &&
             part.info().end <= limit,
         part, "numbers are out of range");
}

void check_rows(const Part& part) {
  if (!part.segments().contains("rows")) return;
  const RowSegment& rows = part.rows();
  for (std::size_t batch = 0; batch < rows.batches(); ++batch) {
    for (int column = 0; column < rows.schema()->num_fields(); ++column) {
      expect(arrow::MakeArray(rows.column(batch, column))->ValidateFull().ok(), part,
             "a column is malformed");
    }
  }
  const auto count = static_cast<std::uint64_t>(rows.first_row(rows.batches()));
  const auto numbers = part.row_numbers();
  expect(numbers.empty() ? count == part.info().count
                         : numbers.size() == part.info().count && std::ranges::max(numbers) < count,
         part, "rows are missing");
}

void check_ids(const Snapshot& snapshot, const Part& part) {
  const IdTable table = part.id_table();
  for (std::uint64_t i = 0; i < table.numbers.count; ++i) {
    expect(snapshot.deleted_vertices().contains(table.numbers[i]) ||
               table.find(table.keys[i]) == table.numbers[i],
           part, "an id does not find its vertex");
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
  expect(!index.offsets.empty() && std::ranges::is_sorted(index.offsets) &&
             std::ranges::is_sorted(index.vertices) && index.offsets.back() == neighbours.size() &&
             (index.vertices.empty() || index.vertices.size() + 1 == index.offsets.size()),
         part, "the offsets are malformed");
  const Bitmap* const dead = snapshot.dead_links(part);
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i + 1 < index.offsets.size(); ++i) {
    const VertexNumber vertex = index.vertex(i);
    expect(snapshot.manifest().sharding().shard_of(vertex) == index.shard, part,
           "a vertex is in the wrong shard");
    for (std::uint64_t at = index.offsets[i]; at < index.offsets[i + 1]; ++at) {
      expect(at == index.offsets[i] ||
                 std::pair(neighbours[at - 1], edges[at - 1]) < std::pair(neighbours[at], edges[at]),
             part, "neighbours are out of order");
      const EdgeNumber edge = part.info().first + edges[at];
      const bool is_deleted = snapshot.deleted_edges().contains(edge);
      expect(is_deleted == (dead != nullptr && dead->contains(at)), part,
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
    const VertexNumber vertex = ends[end].find(edge).vertex();
    expect(vertex < snapshot.manifest().next_vertex && !snapshot.deleted_vertices().contains(vertex),
           *rows[0], "an edge lacks an end");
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
  if (kind == PartKind::ids || kind == PartKind::vertex_rows || kind == PartKind::deleted_vertices) {
    check_members(part, snapshot.manifest().next_vertex);
  } else if (kind == PartKind::edge_rows || kind == PartKind::deleted_edges) {
    check_members(part, snapshot.manifest().next_edge);
  }
  if (kind == PartKind::ids) check_ids(snapshot, part);
  check_rows(part);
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

  attempt([&] { Catalog(snapshot.folder()).check_integrity(); });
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
