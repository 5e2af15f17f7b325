#include "store/snapshot.h"

#include <ranges>

#include <fmt/format.h>

#include "store/catalog.h"

namespace edgemill::store {
namespace {

void add_members(Bitmap& set, const Part& part) {
  const Members members = part.members();
  if (members.listed == nullptr) return set.add_range(members.first, members.first + members.count);
  for (std::uint64_t i = 0; i < members.count; ++i) set.add(members[i]);
}

Bitmap members_of(const std::vector<const Part*>& parts, std::uint64_t size, const Bitmap& except) {
  Bitmap set(size);
  for (const Part* part : parts) add_members(set, *part);
  set.remove_all(except);
  return set;
}

}  // namespace

Snapshot::Snapshot(Folder folder, VersionRecord record)
    : folder_(std::move(folder)), manifest_(std::move(record.manifest)) {
  for (PartInfo& info : record.parts) parts_.push_back(std::make_shared<Part>(folder_, std::move(info)));
  if (const auto deleted = parts(PartKind::deleted_vertices); !deleted.empty()) {
    deleted_vertices_ = std::make_shared<Bitmap>(members_of(deleted, manifest_.next_vertex, Bitmap()));
  }
  if (const auto deleted = parts(PartKind::deleted_edges); !deleted.empty()) {
    deleted_edges_ = std::make_shared<Bitmap>(members_of(deleted, manifest_.next_edge, Bitmap()));
  }
}

std::vector<const Part*> Snapshot::parts(PartKind kind) const {
  std::vector<const Part*> found;
  for (const auto& part : parts_) {
    if (part->info().kind == kind) found.push_back(part.get());
  }
  return found;
}

std::vector<const Part*> Snapshot::parts(PartKind kind, std::string_view label) const {
  auto found = parts(kind);
  std::erase_if(found, [&](const Part* part) { return part->info().label != label; });
  return found;
}

const Part& Snapshot::add(PartInfo info, std::shared_ptr<const IdTableBuilder> built) {
  return *parts_.emplace_back(std::make_shared<Part>(folder_, std::move(info), std::move(built)));
}

Bitmap Snapshot::vertices(std::string_view label) const {
  return members_of(parts(PartKind::ids, label), manifest_.next_vertex, deleted_vertices());
}

Bitmap Snapshot::edges(std::string_view label) const {
  return members_of(parts(PartKind::edge_rows, label), manifest_.next_edge, deleted_edges());
}

VertexNumber Snapshot::find_vertex(std::string_view label, std::string_view key) const {
  for (const Part* part : parts(PartKind::ids, label)) {
    const VertexNumber vertex = part->id_table().find(key);
    if (vertex != no_vertex && !deleted_vertices().contains(vertex)) return vertex;
  }
  return no_vertex;
}

void Snapshot::find_vertices(std::string_view label, IdBatch& batch) const {
  for (const Part* part : parts(PartKind::ids, label)) {
    if (batch.pending.empty()) return;
    if (deleted_vertices().size() == 0) {
      part->id_table().find(batch);
      continue;
    }
    // An id that was deleted and came back is in two parts.
    auto wanted = batch.pending;
    part->id_table().find(batch);
    std::erase_if(wanted, [&](std::uint32_t i) {
      if (deleted_vertices().contains(batch.numbers[i])) batch.numbers[i] = no_vertex;
      return batch.numbers[i] != no_vertex;
    });
    batch.pending = std::move(wanted);
  }
}

VertexIds::VertexIds(const Snapshot& snapshot) : snapshot_(&snapshot) {
  for (const Part* part : snapshot.parts(PartKind::ids)) {
    runs_.push_back(
        {find_named(snapshot.schema().vertices, part->info().label), part->members(), part->keys()});
  }
}

VertexIds::Id VertexIds::operator[](VertexNumber vertex) const {
  for (const Run& run : runs_) {
    if (const std::int64_t index = run.members.find(vertex); index >= 0) return {run.label, run.keys[index]};
  }
  throw_damaged(snapshot_->folder().catalog(), fmt::format("vertex {} has no id", vertex));
}

}  // namespace edgemill::store
