#include <arrow/api.h>
#include <fmt/format.h>

#include "core/names.h"
#include "core/wire.h"
#include "store/edge_keys.h"
#include "store/link_tasks.h"
#include "store/linking.h"
#include "store/mapping_writers.h"
#include "store/receipt.h"

namespace edgemill::store {
namespace {

arrow::FieldVector own_columns(const EdgeLabel& label) {
  arrow::FieldVector fields = {arrow::field(from_column, arrow::uint32()),
                               arrow::field(to_column, arrow::uint32())};
  if (label.key && !label.key->empty()) fields.push_back(arrow::field(key_column, edge_key_type()));
  return fields;
}

class EdgeWriter final : public ElementWriter {
 public:
  EdgeWriter(Stage& stage, const MappingShape& mapping)
      : stage_(stage),
        mapping_(mapping),
        label_(*find_named(stage.snapshot.schema().edges, mapping.label)),
        first_made_(stage.snapshot.manifest().next_vertex),
        rows_(stage, mapping, own_columns(label_), stage.snapshot.manifest().next_edge) {
    makers_[0] = std::make_shared<VertexMaker>(stage, mapping.ends[0].label);
    makers_[1] = joins_one_label() ? makers_[0] : std::make_shared<VertexMaker>(stage, mapping.ends[1].label);
  }

  std::unique_ptr<ElementWrite> prepare_elements(Elements& elements) override {
    return std::make_unique<Prepared>(*this, elements);
  }

  ElementCounts finish() override {
    // Fewer than this are sorted sooner than tasks start.
    constexpr std::uint32_t many_rows = 1 << 20;
    const std::int64_t vertices = finish_makers();
    if (rows_.rows() > 0) {
      const bool is_spread = has_taken_over_ || (stage_.cluster != nullptr && rows_.rows() >= many_rows);
      (is_spread ? link_in_tasks : link_edges)(stage_, rows_);
    }
    ElementCounts counts = rows_.finish();
    stage_.snapshot.manifest().next_edge += rows_.rows();
    stage_.snapshot.manifest().edge_counts[mapping_.label] += counts.created;
    counts.created += vertices;
    return counts;
  }

  std::string hand_in() override {
    finish_makers();
    return make_receipt(stage_, rows_, first_made_);
  }

  void take_over(const std::vector<std::string>& receipts) override {
    std::vector<Receipt> all(receipts.size());
    std::ranges::transform(receipts, all.begin(), from_wire<Receipt>);
    renumber_ends(stage_, all, [&](const std::string& label) -> VertexMaker& {
      return *makers_[label == mapping_.ends[0].label ? 0 : 1];
    });
    for (const Receipt& receipt : all) rows_.adopt(receipt.rows);
    has_taken_over_ = true;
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

  std::int64_t finish_makers() {
    const std::int64_t vertices = makers_[0]->finish();
    return joins_one_label() ? vertices : vertices + makers_[1]->finish();
  }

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

  Stage& stage_;
  MappingShape mapping_;
  const EdgeLabel& label_;
  std::uint64_t first_made_;
  RowPartWriter rows_;
  bool has_taken_over_ = false;
  std::array<std::shared_ptr<VertexMaker>, 2> makers_;
};

}  // namespace

std::unique_ptr<ElementWriter> make_edge_writer(Stage& stage, const MappingShape& mapping) {
  return std::make_unique<EdgeWriter>(stage, mapping);
}

}  // namespace edgemill::store
