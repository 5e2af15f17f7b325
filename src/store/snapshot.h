#pragma once

#include <memory>
#include <vector>

#include "core/bitmap.h"
#include "store/part.h"

namespace edgemill::store {

struct VersionRecord;

// One version of a graph: its manifest and its parts. Copies are cheap and share what has been read, and a
// transaction changes its own copy. The const calls are thread-safe.
class Snapshot {
 public:
  // The empty graph, version 0.
  explicit Snapshot(Folder folder) : folder_(std::move(folder)) {}
  Snapshot(Folder folder, VersionRecord record);

  const Folder& folder() const { return folder_; }
  const Manifest& manifest() const { return manifest_; }
  Manifest& manifest() { return manifest_; }
  const Schema& schema() const { return manifest_.schema; }

  // Oldest first. Where parts disagree, the later one is right.
  const std::vector<std::shared_ptr<const Part>>& parts() const { return parts_; }
  std::vector<const Part*> parts(PartKind kind) const;
  std::vector<const Part*> parts(PartKind kind, std::string_view label) const;
  const Part& add(PartInfo info, std::shared_ptr<const IdTableBuilder> built = nullptr);

  const Bitmap& deleted_vertices() const { return *deleted_vertices_; }
  const Bitmap& deleted_edges() const { return *deleted_edges_; }
  // The numbers of those that exist.
  Bitmap vertices(std::string_view label) const;
  Bitmap edges(std::string_view label) const;

  // no_vertex if there is none.
  VertexNumber find_vertex(std::string_view label, std::string_view key) const;
  void find_vertices(std::string_view label, IdBatch& batch) const;

 private:
  Folder folder_;
  Manifest manifest_;
  std::vector<std::shared_ptr<const Part>> parts_;
  std::shared_ptr<const Bitmap> deleted_vertices_ = std::make_shared<Bitmap>();
  std::shared_ptr<const Bitmap> deleted_edges_ = std::make_shared<Bitmap>();
};

// The label and key of any vertex of a snapshot, which must outlive it.
class VertexIds {
 public:
  struct Id {
    const VertexLabel* label;
    std::string_view key;
  };

  explicit VertexIds(const Snapshot& snapshot);
  Id operator[](VertexNumber vertex) const;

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
