#include "core/wire.h"
#include "store/mapping_writers.h"
#include "store/receipt.h"

namespace edgemill::store {
namespace {

class VertexWriter final : public ElementWriter {
 public:
  VertexWriter(Stage& stage, const MappingShape& mapping)
      : stage_(stage),
        label_(mapping.label),
        first_new_(stage.snapshot.manifest().next_vertex),
        maker_(stage, mapping.label),
        rows_(stage, mapping, {}, first_new_) {}

  std::unique_ptr<ElementWrite> prepare_elements(Elements& elements) override {
    return std::make_unique<Prepared>(*this, elements);
  }

  ElementCounts finish() override {
    maker_.finish();
    return rows_.finish();
  }

  std::string hand_in() override {
    maker_.finish();
    return make_receipt(stage_, rows_, first_new_);
  }

  void take_over(const std::vector<std::string>& receipts) override {
    for (const std::string& receipt : receipts) take_over(from_wire<Receipt>(receipt));
  }

 private:
  // A row that made a vertex in its task is a repeat here, if an earlier task made that vertex too.
  void take_over(const Receipt& receipt) {
    const std::uint64_t first_unused = stage_.snapshot.manifest().next_vertex;
    const auto numbers =
        number_again(stage_, receipt, [&](const std::string&) -> VertexMaker& { return maker_; });
    const Segment listed(stage_.snapshot.folder(), receipt.repeats.value_or(SegmentRef()));
    auto repeats = receipt.repeats ? listed.array<Repeat>() : std::span<const Repeat>();
    const std::uint32_t first_row = rows_.rows();
    rows_.adopt(receipt.rows);
    auto made = numbers.begin();
    for (std::uint32_t row = 0; row < receipt.rows.rows; ++row) {
      if (!repeats.empty() && repeats[0].row == row) {
        const std::uint64_t vertex = repeats[0].element;
        rows_.add_repeat(
            {vertex < receipt.first_made ? vertex : numbers[vertex - receipt.first_made], first_row + row});
        repeats = repeats.subspan(1);
      } else if (const VertexNumber vertex = *made++; vertex < first_unused) {
        rows_.add_repeat({vertex, first_row + row});
      }
    }
  }

  class Prepared final : public ElementWrite {
   public:
    Prepared(VertexWriter& writer, const Elements& elements)
        : writer_(writer),
          ids_(elements.ends[0], elements.live),
          live_(elements.live),
          properties_(keep_live(elements.properties, elements.live)) {
      writer.stage_.snapshot.find_vertices(writer.label_, ids_);
    }

    void keep_only(std::span<const std::uint8_t> wanted) override { narrow(properties_, live_, wanted); }

    void write() override {
      const std::uint64_t& next_vertex = writer_.stage_.snapshot.manifest().next_vertex;
      std::uint32_t rows = 0;
      for (std::size_t i = 0; i < live_.size(); ++i) {
        if (live_[i] == 0) continue;
        const std::uint64_t first_unused = next_vertex;
        if (ids_.numbers[i] == no_vertex) writer_.maker_.make(ids_, i);
        if (ids_.numbers[i] < first_unused)
          writer_.rows_.add_repeat({ids_.numbers[i], writer_.rows_.rows() + rows});
        ++rows;
      }
      writer_.rows_.append(properties_, rows);
    }

   private:
    VertexWriter& writer_;
    IdBatch ids_;
    std::vector<std::uint8_t> live_;
    arrow::ArrayVector properties_;
  };

  Stage& stage_;
  std::string label_;
  std::uint64_t first_new_;
  VertexMaker maker_;  // Only write() uses it, so it needs no lock.
  RowPartWriter rows_;
};

}  // namespace

std::unique_ptr<ElementWriter> make_vertex_writer(Stage& stage, const MappingShape& mapping) {
  return std::make_unique<VertexWriter>(stage, mapping);
}

}  // namespace edgemill::store
