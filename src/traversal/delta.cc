#include "traversal/delta.h"

#include <set>

#include "edgemill/window.h"
#include "store/column.h"

namespace edgemill::traversal {
namespace {

using store::Part;
using store::PartKind;

std::vector<const Part*> new_parts(const store::Snapshot& before, const store::Snapshot& after) {
  const std::set old(before.parts().begin(), before.parts().end());
  std::vector<const Part*> parts;
  for (const auto& part : after.parts()) {
    if (!old.contains(part)) parts.push_back(part.get());
  }
  return parts;
}

// Calls each(number, index) for the part's members below the limit.
template <class Each>
void for_each_member(const Part& part, std::uint64_t limit, Each each) {
  const store::Members members = part.members();
  for (std::uint64_t i = 0, end = members.count_below(limit); i < end; ++i) each(members[i], i);
}

void list_added(const store::Snapshot& after, const Part& part, std::vector<EdgeChange>& edges) {
  store::for_each_link(after, part, [&](VertexNumber from, VertexNumber to, EdgeNumber edge) {
    edges.push_back({from, to, edge, part.info().label});
  });
}

void list_updated(const store::Snapshot& before, const store::Snapshot& after, const Part& part,
                  std::vector<EdgeChange>& edges) {
  if (part.info().first >= before.manifest().next_edge || part.info().columns.empty() ||
      part.info().columns[0] != store::from_column) {
    return;
  }
  store::Column from({&part}, store::from_column);
  store::Column to({&part}, store::to_column);
  for_each_member(part, before.manifest().next_edge, [&](EdgeNumber edge, std::uint64_t) {
    if (after.deleted_edges().contains(edge)) return;
    edges.push_back({from.find(edge).vertex(), to.find(edge).vertex(), edge, part.info().label});
  });
}

template <class Item, class Key>
void sort_distinct(std::vector<Item>& items, Key key) {
  std::ranges::sort(items, {}, key);
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

Vertex own_end(const Edge& edge) { return edge.other == edge.to ? edge.from : edge.to; }

std::vector<Edge> by_end(const std::vector<EdgeChange>& changes, std::vector<Vertex>& touched) {
  std::vector<Edge> edges;
  for (const auto& [from, to, number, label] : changes) {
    edges.push_back({{from}, {to}, {to}, number, label});
    if (from != to) edges.push_back({{from}, {to}, {from}, number, label});
  }
  std::ranges::sort(edges, {}, [](const Edge& edge) { return std::pair(own_end(edge), edge.number); });
  for (const Edge& edge : edges) {
    if (touched.empty() || touched.back() != own_end(edge)) touched.push_back(own_end(edge));
  }
  return edges;
}

}  // namespace

std::uint64_t Delta::size(const store::Snapshot& before, const store::Snapshot& after) {
  std::uint64_t size = 0;
  for (const Part* part : new_parts(before, after)) {
    const PartKind kind = part->info().kind;
    if (kind == PartKind::edge_rows || kind == PartKind::deleted_edges || kind == PartKind::vertex_rows)
      size += part->info().count;
  }
  return size;
}

Delta::Delta(const store::Snapshot& before, const store::Snapshot& after, const EdgeChoice& choice) {
  const auto list_vertices = [](const Part& part, const store::Snapshot& within,
                                const store::Snapshot& alive_in, std::vector<VertexNumber>& vertices) {
    for_each_member(part, within.manifest().next_vertex, [&](std::uint64_t vertex, std::uint64_t) {
      if (alive_in.has_vertex(vertex)) vertices.push_back(static_cast<VertexNumber>(vertex));
    });
  };
  for (const Part* part : new_parts(before, after)) {
    const PartKind kind = part->info().kind;
    if (kind == PartKind::ids) list_vertices(*part, after, after, created_vertices);
    if (kind == PartKind::vertex_rows) list_vertices(*part, before, after, updated_vertices);
    if (kind == PartKind::deleted_vertices) list_vertices(*part, before, before, deleted_vertices);
    if (!choice.has(part->info().label)) continue;
    if (kind == PartKind::out_edges) list_added(after, *part, added_edges);
    if (kind == PartKind::edge_rows) list_updated(before, after, *part, updated_edges);
    if (kind != PartKind::deleted_edges) continue;
    const auto ends = part->array_if_any<VertexNumber>("ends");
    for_each_member(*part, before.manifest().next_edge, [&](EdgeNumber edge, std::uint64_t i) {
      removed_edges.push_back({ends[2 * i], ends[2 * i + 1], edge, part->info().label});
    });
  }
  for (auto* vertices : {&created_vertices, &updated_vertices, &deleted_vertices})
    sort_distinct(*vertices, std::identity());
  sort_distinct(updated_edges, &EdgeChange::edge);
}

}  // namespace edgemill::traversal

namespace edgemill {

Window::Window(const traversal::Delta& delta, const GraphView& before) : delta_(&delta), before_(&before) {
  added_ = traversal::by_end(delta.added_edges, touched_);
  updated_ = traversal::by_end(delta.updated_edges, touched_);
  removed_ = traversal::by_end(delta.removed_edges, touched_);
  for (const auto* vertices : {&delta.created_vertices, &delta.updated_vertices, &delta.deleted_vertices}) {
    for (const store::VertexNumber vertex : *vertices) touched_.push_back({vertex});
  }
  traversal::sort_distinct(touched_, std::identity());
}

Window::Change Window::change(Vertex vertex) const {
  if (std::ranges::binary_search(delta_->created_vertices, vertex.number)) return Change::created;
  if (std::ranges::binary_search(delta_->deleted_vertices, vertex.number)) return Change::deleted;
  return std::ranges::binary_search(delta_->updated_vertices, vertex.number) ? Change::updated : Change::none;
}

std::span<const Edge> Window::at(const std::vector<Edge>& edges, Vertex vertex) {
  return std::ranges::equal_range(edges, vertex, {}, traversal::own_end);
}

}  // namespace edgemill
