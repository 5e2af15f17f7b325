#include "store/snapshot.h"

#include <ranges>

#include <fmt/format.h>

#include "core/threads.h"

namespace edgemill::store {
namespace {

Bitmap members_of(const std::vector<const Part*>& parts, std::uint64_t size, const Bitmap& except) {
  Bitmap set(size);
  for (const Part* part : parts) add_members(set, *part);
  set.remove_all(except);
  return set;
}

}  // namespace

void add_members(Bitmap& set, const Part& part) {
  const Members members = part.members();
  if (members.listed == nullptr) return set.add_range(members.first, members.first + members.count);
  for (std::uint64_t i = 0; i < members.count; ++i) set.add(members[i]);
}

Snapshot::Snapshot(Folder folder, Manifest manifest, std::vector<std::shared_ptr<const Part>> all)
    : folder_(std::move(folder)), manifest_(std::move(manifest)), parts_(std::move(all)) {
  for (const PartKind kind : {PartKind::deleted_vertices, PartKind::deleted_edges, PartKind::deleted_links}) {
    const auto deletions = parts(kind);
    std::ranges::for_each(deletions, &Part::check_members);
    if (!deletions.empty()) apply_deletions(deletions);
  }
}

// The parts are of one kind. The sets are copied, since other snapshots share them.
void Snapshot::apply_deletions(const std::vector<const Part*>& parts) {
  const PartKind kind = parts[0]->info().kind;
  if (kind == PartKind::deleted_links) return apply_deleted_links(parts);
  if (kind != PartKind::deleted_vertices && kind != PartKind::deleted_edges) return;
  auto& shared = kind == PartKind::deleted_edges ? deleted_edges_ : deleted_vertices_;
  const auto set = std::make_shared<Bitmap>(*shared);
  for (const Part* part : parts) {
    set->grow(part->info().end);
    add_members(*set, *part);
  }
  shared = set;
}

void Snapshot::apply_deleted_links(const std::vector<const Part*>& parts) {
  for (const auto& adjacency : parts_) {
    const PartInfo& info = adjacency->info();
    if (!is_adjacency(info.kind)) continue;
    std::shared_ptr<Bitmap> dead;
    for (const Part* part : parts) {
      const Members links = part->members();
      const std::uint64_t end = links.count_below(info.first_link + info.count);
      for (std::uint64_t i = links.count_below(info.first_link); i < end; ++i) {
        if (!dead) {
          const Bitmap* before = dead_links(*adjacency);
          dead = before != nullptr ? std::make_shared<Bitmap>(*before) : std::make_shared<Bitmap>(info.count);
        }
        dead->add(links[i] - info.first_link);
      }
    }
    if (dead) dead_links_[info.first_link] = dead;
  }
}

void Snapshot::hide_edges(const Bitmap& edges) {
  auto deleted = std::make_shared<Bitmap>(*deleted_edges_);
  deleted->grow(edges.size());
  for (std::size_t word = 0; word * 64 < edges.size(); ++word) deleted->words()[word] |= edges.words()[word];
  deleted_edges_ = deleted;
  for (const auto& part : parts_) {
    const PartInfo& info = part->info();
    if (!is_adjacency(info.kind) || edges.next(info.first) == edges.size()) continue;
    const auto offsets = part->edge_offsets();
    auto dead = dead_links(*part) != nullptr ? std::make_shared<Bitmap>(*dead_links(*part))
                                             : std::make_shared<Bitmap>();
    dead->grow(info.count);
    parallel_ranges(info.count, 64 << 10, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at)
        dead->words()[at / 64] |= static_cast<std::uint64_t>(edges.contains(info.first + offsets[at]))
                                  << (at % 64);
    });
    dead_links_[info.first_link] = dead;
  }
}

const Bitmap* Snapshot::dead_links(const Part& adjacency) const {
  const auto found = dead_links_.find(adjacency.info().first_link);
  return found == dead_links_.end() ? nullptr : found->second.get();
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
  if (is_adjacency(info.kind)) {
    info.first_link = std::exchange(manifest_.next_link, manifest_.next_link + info.count);
  }
  const Part& part = *parts_.emplace_back(std::make_shared<Part>(folder_, std::move(info), std::move(built)));
  apply_deletions({&part});
  return part;
}

void Snapshot::remove_if(const std::function<bool(const Part&)>& is_gone) {
  std::erase_if(parts_, [&](const auto& part) {
    if (!is_gone(*part)) return false;
    if (is_adjacency(part->info().kind)) dead_links_.erase(part->info().first_link);
    return true;
  });
}

void Snapshot::replace(const Part& old, PartInfo info) {
  *std::ranges::find(parts_, &old, &std::shared_ptr<const Part>::get) =
      std::make_shared<Part>(folder_, std::move(info));
}

Bitmap Snapshot::vertices() const {
  Bitmap all(manifest_.next_vertex);
  all.add_range(0, all.size());
  all.remove_all(deleted_vertices());
  return all;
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

VertexIds::Id VertexIds::find(VertexNumber vertex) const {
  for (const Run& run : runs_) {
    if (const std::int64_t index = run.members.find(vertex); index >= 0) return {run.label, run.keys[index]};
  }
  return {};
}

VertexIds::Id VertexIds::operator[](VertexNumber vertex) const {
  if (const Id id = find(vertex); id.label != nullptr) return id;
  throw_damaged(snapshot_->folder().catalog(), fmt::format("vertex {} has no id", vertex));
}

std::string VertexIds::name(VertexNumber vertex) const {
  const auto [label, key] = (*this)[vertex];
  return label->name + ':' + id_text(label->id_type, key);
}

}  // namespace edgemill::store
