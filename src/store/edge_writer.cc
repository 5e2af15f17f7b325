#include <arrow/api.h>
#include <fmt/format.h>

#include "core/names.h"
#include "store/adjacency_writer.h"
#include "store/edge_keys.h"
#include "store/mapping_writers.h"
#include "store/vertex_maker.h"

namespace edgemill::store {
namespace {

arrow::FieldVector own_columns(const EdgeLabel& label) {
  arrow::FieldVector fields = {arrow::field(from_column, arrow::uint32()),
                               arrow::field(to_column, arrow::uint32())};
  if (label.key && !label.key->empty()) fields.push_back(arrow::field(key_column, edge_key_type()));
  return fields;
}

EdgeList edges_of(const RowSegment& rows, std::uint64_t vertices) {
  const auto ends = [&rows](std::size_t batch, int column) {
    const arrow::ArrayData& data = *rows.column(batch, column);
    return std::span(data.GetValues<VertexNumber>(1), data.length);
  };
  return {
      .batches = rows.batches(),
      .batch =
          [&rows, ends](std::size_t batch) {
            return EdgeBatch{ends(batch, 0), ends(batch, 1),
                             static_cast<std::uint32_t>(rows.first_row(batch))};
          },
      // All of it, because touching a page maps its neighbours too.
      .release = [&rows](const EdgeBatch&) { rows.segment().release(rows.segment().unchecked()); },
      .edges = static_cast<std::uint64_t>(rows.first_row(rows.batches())),
      .vertices = vertices,
  };
}

class EdgeWriter final : public ElementWriter {
 public:
  EdgeWriter(Stage& stage, const MappingShape& mapping)
      : stage_(stage),
        mapping_(mapping),
        label_(*find_named(stage.snapshot.schema().edges, mapping.label)),
        rows_(stage, mapping, own_columns(label_), stage.snapshot.manifest().next_edge) {
    makers_[0] = std::make_shared<VertexMaker>(stage, mapping.ends[0].label);
    makers_[1] = joins_one_label() ? makers_[0] : std::make_shared<VertexMaker>(stage, mapping.ends[1].label);
  }

  std::unique_ptr<ElementWrite> prepare_elements(Elements& elements) override {
    return std::make_unique<Prepared>(*this, elements);
  }

  ElementCounts finish() override {
    std::int64_t vertices = makers_[0]->finish();
    if (!joins_one_label()) vertices += makers_[1]->finish();
    if (rows_.rows() > 0) write_adjacency(Part(stage_.snapshot.folder(), rows_.seal()));
    ElementCounts counts = rows_.finish();
    stage_.snapshot.manifest().next_edge += rows_.rows();
    stage_.snapshot.manifest().edge_counts[mapping_.label] += counts.created;
    counts.created += vertices;
    return counts;
  }

 private:
  class Prepared final : public ElementWrite {
   public:
    Prepared(EdgeWriter& writer, Elements& elements)
        : writer_(writer),
          ends_{IdBatch(elements.ends[0], elements.live), IdBatch(elements.ends[1], elements.live)} {
      for (std::size_t end = 0; end < 2; ++end) writer.find_end(end, ends_[end], elements);
      live_ = elements.live;
      columns_ = elements.properties;
      if (!elements.key.empty()) columns_.insert(columns_.begin(), hash_edge_keys(elements.key));
      columns_ = keep_live(std::move(columns_), live_);
    }

    void keep_only(std::span<const std::uint8_t> wanted) override { narrow(columns_, live_, wanted); }

    void write() override {
      make_missing_ends();
      const bool all_live = std::ranges::find(live_, 0) == live_.end();
      for (const std::size_t end : {1, 0}) {
        std::vector<VertexNumber>& numbers = ends_[end].numbers;
        if (!all_live) {
          std::size_t kept = 0;
          for (std::size_t i = 0; i < live_.size(); ++i) {
            if (live_[i] != 0) numbers[kept++] = numbers[i];
          }
          numbers.resize(kept);
        }
        const std::int64_t count = std::ssize(numbers);
        columns_.insert(columns_.begin(), std::make_shared<arrow::UInt32Array>(
                                              count, arrow::Buffer::FromVector(std::move(numbers))));
      }
      writer_.rows_.append(columns_, columns_[0]->length());
    }

   private:
    // Row by row, so that the vertices' numbers do not depend on where the blocks end.
    void make_missing_ends() {
      if (ends_[0].pending.empty() && ends_[1].pending.empty()) return;
      const auto from_lock = writer_.makers_[0]->lock();
      const auto to_lock =
          writer_.joins_one_label() ? std::unique_lock<std::shared_mutex>() : writer_.makers_[1]->lock();
      for (std::size_t i = 0; i < live_.size(); ++i) {
        for (std::size_t end = 0; end < 2; ++end) {
          if (ends_[end].numbers[i] == no_vertex && live_[i] != 0) writer_.makers_[end]->make(ends_[end], i);
        }
      }
    }

    EdgeWriter& writer_;
    std::array<IdBatch, 2> ends_;
    std::vector<std::uint8_t> live_;
    arrow::ArrayVector columns_;
  };

  bool joins_one_label() const { return mapping_.ends[0].label == mapping_.ends[1].label; }

  void find_end(std::size_t end, IdBatch& ids, Elements& elements) const {
    const EndShape& shape = mapping_.ends[end];
    stage_.snapshot.find_vertices(shape.label, ids);
    if (shape.create) return makers_[end]->find(ids);
    const IdType& type = find_named(stage_.snapshot.schema().vertices, shape.label)->id_type;
    for (const std::uint32_t i : ids.pending) {
      if (elements.live[i] == 0) continue;
      elements.reject(
          i, end, fmt::format("there is no {} with id {}", shape.label, quote(id_text(type, ids.keys[i]))),
          fmt::format("load that {} too, or add missing_vertex: create to this mapping", shape.label));
    }
    ids.pending.clear();
  }

  void write_adjacency(const Part& new_rows) {
    EdgeList edges = edges_of(new_rows.rows(), stage_.snapshot.manifest().next_vertex);
    LinkSorter sorter(stage_.files, stage_.memory, stage_.stop);
    const auto finder = label_.key ? std::make_unique<RepeatFinder>(stage_.snapshot, new_rows) : nullptr;
    Bitmap repeated(finder ? edges.edges : 0);

    AdjacencyWriter out(stage_.files, edges.edges, edges.vertices);
    sorter.sort(edges, Direction::out, [&](std::span<Link> links) -> std::function<void()> {
      std::vector<Repeat> repeats;
      auto write = out.add(finder ? finder->remove_repeats(links, repeats) : links);
      return [&, write = std::move(write), repeats = std::move(repeats)] {
        write();
        for (const Repeat& repeat : repeats) {
          rows_.add_repeat(repeat);
          repeated.add(repeat.row);
        }
      };
    });
    add_part(PartKind::out_edges, out, new_rows);

    edges.left_out = std::move(repeated);
    AdjacencyWriter in(stage_.files, edges.edges, edges.vertices);
    sorter.sort(edges, Direction::in, [&](std::span<Link> links) { return in.add(links); });
    add_part(PartKind::in_edges, in, new_rows);
  }

  void add_part(PartKind kind, AdjacencyWriter& writer, const Part& new_rows) {
    PartInfo part{
        .kind = kind, .label = mapping_.label, .first = new_rows.info().first, .end = new_rows.info().end};
    writer.finish(part);
    if (part.count > 0) stage_.snapshot.add(std::move(part));
  }

  Stage& stage_;
  MappingShape mapping_;
  const EdgeLabel& label_;
  RowPartWriter rows_;
  std::array<std::shared_ptr<VertexMaker>, 2> makers_;
};

}  // namespace

std::unique_ptr<ElementWriter> make_edge_writer(Stage& stage, const MappingShape& mapping) {
  return std::make_unique<EdgeWriter>(stage, mapping);
}

}  // namespace edgemill::store
