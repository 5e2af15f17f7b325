#include "store/deletion.h"

#include <tbb/parallel_sort.h>

#include "core/threads.h"
#include "store/adjacency.h"
#include "store/column.h"

namespace edgemill::store {
namespace {

template <class Item>
void sort_distinct(std::vector<Item>& items) {
  tbb::parallel_sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

// Adds the numbers of the part's links for those of the edges that it holds.
void find_links(const Adjacency& adjacency, std::span<const EdgeRef> edges,
                std::vector<std::uint64_t>& links) {
  const PartInfo& info = adjacency.part().info();
  const std::span held(std::ranges::lower_bound(edges, info.first, {}, &EdgeRef::edge),
                       std::ranges::lower_bound(edges, info.end, {}, &EdgeRef::edge));
  constexpr std::uint64_t elsewhere = UINT64_MAX;
  const std::size_t before = links.size();
  links.resize(before + held.size());
  parallel_ranges(held.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto [edge, from, to] = held[i];
      const auto [vertex, other] =
          info.kind == PartKind::out_edges ? std::pair(from, to) : std::pair(to, from);
      links[before + i] = elsewhere;
      if (!adjacency.covers(vertex)) continue;
      const auto range = adjacency.between(vertex, other);
      const std::uint32_t* offsets = adjacency.edge_offsets(range);
      links[before + i] =
          info.first_link +
          (std::lower_bound(offsets + range.begin, offsets + range.end, edge - info.first) - offsets);
    }
  });
  links.erase(std::remove(links.begin() + static_cast<std::ptrdiff_t>(before), links.end(), elsewhere),
              links.end());
}

std::vector<EdgeRef> edges_at(const Snapshot& snapshot, const std::string& label,
                              std::span<const std::uint64_t> vertices) {
  std::vector<EdgeRef> edges;
  for (const PartKind kind : {PartKind::out_edges, PartKind::in_edges}) {
    for (const Adjacency& part : adjacencies(snapshot, snapshot.parts(kind, label))) {
      for (const std::uint64_t number : vertices) {
        const auto vertex = static_cast<VertexNumber>(number);
        part.any_of(part.positions(vertex), [&](VertexNumber other, EdgeNumber edge, std::uint64_t) {
          edges.push_back(kind == PartKind::out_edges ? EdgeRef{edge, vertex, other}
                                                      : EdgeRef{edge, other, vertex});
          return false;
        });
      }
    }
  }
  return edges;
}

std::vector<std::uint64_t> without_edges(const Snapshot& snapshot, const std::string& label) {
  Bitmap alone = snapshot.vertices(label);
  for (const Part* part : snapshot.parts(PartKind::out_edges)) {
    for_each_link(snapshot, *part, [&](VertexNumber from, VertexNumber to, EdgeNumber) {
      alone.remove(from);
      alone.remove(to);
    });
  }
  std::vector<std::uint64_t> vertices;
  alone.for_each([&](std::uint64_t vertex) { vertices.push_back(vertex); });
  return vertices;
}

void delete_keyless_edges(Stage& stage, const std::string& label, const std::set<std::string>& mappings) {
  std::vector<EdgeRef> edges;
  for (const Part* part : stage.snapshot.parts(PartKind::edge_rows, label)) {
    if (!mappings.contains(part->info().mapping)) continue;
    Column from({part}, from_column);
    Column to({part}, to_column);
    const Members members = part->members();
    for (std::uint64_t i = 0; i < members.count; ++i) {
      if (stage.snapshot.deleted_edges().contains(members[i])) continue;
      edges.push_back({members[i], from.find(members[i]).vertex(), to.find(members[i]).vertex()});
    }
  }
  delete_edges(stage, label, std::move(edges));
}

}  // namespace

std::int64_t delete_edges(Stage& stage, const std::string& label, std::vector<EdgeRef> edges) {
  if (edges.empty()) return 0;
  sort_distinct(edges);
  std::vector<std::uint64_t> links;
  for (const PartKind kind : {PartKind::out_edges, PartKind::in_edges}) {
    for (const Adjacency& part : adjacencies(stage.snapshot, stage.snapshot.parts(kind, label)))
      find_links(part, edges, links);
  }
  sort_distinct(links);
  std::vector<std::uint64_t> numbers;
  std::vector<VertexNumber> ends;
  for (const auto& [edge, from, to] : edges) {
    numbers.push_back(edge);
    ends.insert(ends.end(), {from, to});
  }
  PartInfo part = covering(stage, PartKind::deleted_edges, label, numbers);
  part.segments["ends"] = write_segment(stage.files, ends);
  stage.snapshot.add(std::move(part));
  stage.snapshot.add(covering(stage, PartKind::deleted_links, label, links));
  stage.snapshot.manifest().edge_counts[label] -= std::ssize(edges);
  return std::ssize(edges);
}

std::int64_t delete_vertices(Stage& stage, const std::string& label, std::vector<std::uint64_t> vertices) {
  if (vertices.empty()) return 0;
  sort_distinct(vertices);
  std::int64_t deleted = std::ssize(vertices);
  for (const EdgeLabel& edges : stage.snapshot.schema().edges) {
    deleted += delete_edges(stage, edges.name, edges_at(stage.snapshot, edges.name, vertices));
  }
  stage.snapshot.add(covering(stage, PartKind::deleted_vertices, label, vertices));
  stage.snapshot.manifest().vertex_counts[label] -= std::ssize(vertices);
  return deleted;
}

void remove_loaded(Stage& stage, const Reset& reset) {
  Snapshot& snapshot = stage.snapshot;
  for (const std::string& label : reset.vertex_labels) {
    std::vector<std::uint64_t> vertices;
    snapshot.vertices(label).for_each([&](std::uint64_t vertex) { vertices.push_back(vertex); });
    if (!vertices.empty()) snapshot.add(covering(stage, PartKind::deleted_vertices, label, vertices));
    snapshot.manifest().vertex_counts.erase(label);
  }
  for (const std::string& label : reset.edge_labels) snapshot.manifest().edge_counts.erase(label);
  snapshot.remove_if([&](const Part& part) {
    const PartInfo& info = part.info();
    if (is_about_edges(info.kind)) return reset.edge_labels.contains(info.label);
    if (info.kind == PartKind::vertex_rows && reset.vertex_properties.contains(info.label)) return true;
    if (info.kind == PartKind::ids || info.kind == PartKind::vertex_rows)
      return reset.vertex_labels.contains(info.label);
    return info.kind == PartKind::results;
  });
  for (const EdgeLabel& label : snapshot.schema().edges) {
    if (!label.key) delete_keyless_edges(stage, label.name, reset.mappings);
  }
  for (const std::string& mapping : reset.mappings) snapshot.manifest().mirrored.erase(mapping);
  for (const std::string& label : reset.vertex_properties)
    delete_vertices(stage, label, without_edges(snapshot, label));
}

}  // namespace edgemill::store
