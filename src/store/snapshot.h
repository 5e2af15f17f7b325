#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/bitmap.h"
#include "store/part.h"

namespace edgemill::store {

void add_members(Bitmap& set, const Part& part);

// One version of a graph: its manifest and its parts. Copies are cheap and share what has been read, and a
// transaction changes its own copy. The const calls are thread-safe.
class Snapshot {
 public:
  // The empty graph, version 0.
  explicit Snapshot(Folder folder) : folder_(std::move(folder)) {}
  Snapshot(Folder folder, Manifest manifest, std::vector<std::shared_ptr<const Part>> parts);

  const Folder& folder() const { return folder_; }
  const Manifest& manifest() const { return manifest_; }
  Manifest& manifest() { return manifest_; }
  const Schema& schema() const { return manifest_.schema; }

  // Oldest first. Where parts disagree, the later one is right.
  const std::vector<std::shared_ptr<const Part>>& parts() const { return parts_; }
  std::vector<const Part*> parts(PartKind kind) const;
  std::vector<const Part*> parts(PartKind kind, std::string_view label) const;
  const Part& add(PartInfo info, std::shared_ptr<const IdTableBuilder> built = nullptr);
  // What was deleted stays deleted.
  void remove_if(const std::function<bool(const Part&)>& is_gone);
  // For a part that deletes nothing and is no adjacency.
  void replace(const Part& old, PartInfo info);

  // Makes these edges count as deleted, in a copy that is only read.
  void hide_edges(const Bitmap& edges);

  const Bitmap& deleted_vertices() const { return *deleted_vertices_; }
  const Bitmap& deleted_edges() const { return *deleted_edges_; }
  // The positions in an adjacency whose edges are deleted. Null if there are none.
  const Bitmap* dead_links(const Part& adjacency) const;
  bool has_vertex(std::uint64_t vertex) const {
    return vertex < manifest_.next_vertex && !deleted_vertices_->contains(vertex);
  }
  // The numbers of those that exist.
  Bitmap vertices() const;
  Bitmap vertices(std::string_view label) const;
  Bitmap edges(std::string_view label) const;

  // no_vertex if there is none.
  VertexNumber find_vertex(std::string_view label, std::string_view key) const;
  void find_vertices(std::string_view label, IdBatch& batch) const;

 private:
  void apply_deletions(const std::vector<const Part*>& parts);
  void apply_deleted_links(const std::vector<const Part*>& parts);

  Folder folder_;
  Manifest manifest_;
  std::vector<std::shared_ptr<const Part>> parts_;
  std::shared_ptr<const Bitmap> deleted_vertices_ = std::make_shared<Bitmap>();
  std::shared_ptr<const Bitmap> deleted_edges_ = std::make_shared<Bitmap>();
  std::map<std::uint64_t, std::shared_ptr<const Bitmap>> dead_links_;  // by the adjacency's first link
};

// The label and key of any vertex of a snapshot, which must outlive it.
class VertexIds {
 public:
  struct Id {
    const VertexLabel* label;
    std::string_view key;
  };

  explicit VertexIds(const Snapshot& snapshot);
  // The label is null for no_vertex, and for a deleted vertex once its part has been merged.
  Id find(VertexNumber vertex) const;
  Id operator[](VertexNumber vertex) const;
  // LABEL:ID.
  std::string name(VertexNumber vertex) const;

 private:
  struct Run {
    const VertexLabel* label;
    Members members;
    KeyList keys;
  };
  const Snapshot* snapshot_;
  std::vector<Run> runs_;
};

}  // namespace edgemill::store
