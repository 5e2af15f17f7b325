// `mode: delete`. A row that names nothing is no fault, so that deleting twice is safe.
#include <arrow/api.h>

#include "store/deletion.h"
#include "store/edge_keys.h"
#include "store/mapping_writers.h"

namespace edgemill::store {
namespace {

class DeleteWriter final : public MappingWriter {
 public:
  DeleteWriter(Stage& stage, const MappingShape& mapping)
      : stage_(stage),
        mapping_(mapping),
        adjacencies_(adjacencies(stage.snapshot, stage.snapshot.parts(PartKind::out_edges, mapping.label))),
        keys_(stage.snapshot.parts(PartKind::edge_rows, mapping.label), key_column) {}

  std::unique_ptr<PreparedWrite> prepare(Elements& elements) override {
    auto found = std::make_unique<Found>(*this);
    std::vector<std::vector<VertexNumber>> ends;
    for (std::size_t end = 0; end < mapping_.ends.size(); ++end) {
      IdBatch ids(elements.ends[end], elements.live);
      stage_.snapshot.find_vertices(mapping_.ends[end].label, ids);
      ends.push_back(std::move(ids.numbers));
    }
    const auto keys = elements.key.empty() ? nullptr : hash_edge_keys(elements.key)->data();
    for (std::int64_t i = 0; i < elements.count; ++i) {
      const VertexNumber from = ends.front()[i];
      const VertexNumber to = ends.back()[i];
      if (from == no_vertex || to == no_vertex) continue;
      if (!mapping_.is_edges()) {
        found->vertices.push_back(from);
        continue;
      }
      for (const Adjacency& part : adjacencies_) {
        part.for_each_between(from, to, [&](EdgeNumber edge, std::uint64_t) {
          if (!keys || keys_.find_shared(edge).hash() == Column::Cell{&keys, i}.hash())
            found->edges.push_back({edge, from, to});
        });
      }
    }
    return found;
  }

  ElementCounts finish() override {
    return {.deleted = delete_edges(stage_, mapping_.label, std::move(edges_)) +
                       delete_vertices(stage_, mapping_.label, std::move(vertices_))};
  }

 private:
  struct Found final : PreparedWrite {
    explicit Found(DeleteWriter& owner) : writer(owner) {}

    void write() override {
      writer.vertices_.insert(writer.vertices_.end(), vertices.begin(), vertices.end());
      writer.edges_.insert(writer.edges_.end(), edges.begin(), edges.end());
    }

    DeleteWriter& writer;
    std::vector<std::uint64_t> vertices;
    std::vector<EdgeRef> edges;
  };

  Stage& stage_;
  MappingShape mapping_;
  std::vector<Adjacency> adjacencies_;
  Column keys_;
  std::vector<std::uint64_t> vertices_;
  std::vector<EdgeRef> edges_;
};

}  // namespace

std::unique_ptr<MappingWriter> make_delete_writer(Stage& stage, const MappingShape& mapping) {
  return std::make_unique<DeleteWriter>(stage, mapping);
}

}  // namespace edgemill::store
