// `mode: mirror`. Rows whose hashes are stored are left out, the others are written as by `append`, and the
// elements that no row matched are deleted at the end.
#include <unordered_set>

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "store/deletion.h"
#include "store/edge_keys.h"
#include "store/mapping_writers.h"
#include "store/row_hashes.h"

namespace edgemill::store {
namespace {

class MirrorWriter final : public MappingWriter {
 public:
  MirrorWriter(Stage& stage, const MappingShape& mapping)
      : stage_(stage),
        mapping_(mapping),
        kind_(mapping.is_edges() ? PartKind::edge_rows : PartKind::vertex_rows),
        is_keyless_(mapping.is_edges() && !find_named(stage.snapshot.schema().edges, mapping.label)->key),
        hash_property_{std::string(mirror_column_prefix) + mapping.name, edge_key_type()},
        stored_(column(hash_property_.name), mapping.is_edges() ? stage.snapshot.edges(mapping.label)
                                                                : stage.snapshot.vertices(mapping.label)),
        unmatched_(stored_.elements()),
        rewritten_(unmatched_.size()) {
    MappingShape hashed = mapping;
    hashed.properties.push_back(hash_property_);
    inner_ = mapping.is_edges() ? make_edge_writer(stage, hashed) : make_vertex_writer(stage, hashed);
  }

  std::unique_ptr<PreparedWrite> prepare(Elements& elements) override {
    return std::make_unique<Prepared>(*this, elements);
  }

  ElementCounts finish() override {
    ElementCounts counts = inner_->finish();
    std::vector<std::uint64_t> gone = find_gone();
    if (gone.empty()) return counts;
    if (!mapping_.allows_deletes) refuse_doubtful_deletes(gone.size());
    counts.updated += leave_to_other_mirrors(gone);
    if (!mapping_.is_edges()) {
      counts.deleted = delete_vertices(stage_, mapping_.label, std::move(gone));
      return counts;
    }
    Column from = column(from_column);
    Column to = column(to_column);
    std::vector<EdgeRef> edges;
    edges.reserve(gone.size());
    for (const EdgeNumber edge : gone)
      edges.push_back({edge, from.find(edge).vertex(), to.find(edge).vertex()});
    counts.deleted = delete_edges(stage_, mapping_.label, std::move(edges));
    return counts;
  }

 private:
  class Prepared final : public PreparedWrite {
   public:
    Prepared(MirrorWriter& writer, Elements& elements)
        : writer_(writer), unreadable_id_(elements.unreadable_id) {
      std::vector<Hash128> hashes = hash_rows(writer.mapping_, elements, writer.is_keyless_);
      matches_ = writer.stored_.find(hashes);
      for (const std::int64_t i : elements.spared)
        spared_.push_back(writer.is_keyless_ ? hashes[i][1] : matches_[i].element);
      elements.properties.push_back(std::make_shared<arrow::FixedSizeBinaryArray>(
          writer.hash_property_.type, elements.count, arrow::Buffer::FromVector(std::move(hashes))));
      inner_ = writer.inner_->prepare_elements(elements);
      wanted_ = elements.live;
    }

    void write() override {
      writer_.has_rows_ = writer_.has_rows_ || !wanted_.empty();
      if (!writer_.unreadable_id_) writer_.unreadable_id_ = unreadable_id_;
      writer_.spared_.insert(spared_.begin(), spared_.end());
      for (std::size_t i = 0; i < wanted_.size(); ++i) {
        if (wanted_[i] != 0 && matches_[i].element != HashedElements::none && writer_.is_stored(matches_[i]))
          wanted_[i] = 0;
      }
      inner_->keep_only(wanted_);
      inner_->write();
    }

   private:
    MirrorWriter& writer_;
    std::optional<Problem> unreadable_id_;
    std::vector<HashedElements::Match> matches_;
    std::vector<std::uint64_t> spared_;
    std::unique_ptr<ElementWrite> inner_;
    std::vector<std::uint8_t> wanted_;
  };

  Column column(std::string_view name) const { return {stage_.snapshot.parts(kind_, mapping_.label), name}; }

  // Whether the row needs no writing. Call it in the order of the input.
  bool is_stored(HashedElements::Match match) {
    if (is_keyless_) {
      if (!match.is_same) return false;
      const std::uint64_t edge =
          unmatched_.contains(match.element) ? match.element : stored_.take_twin(match.element);
      if (edge != HashedElements::none) unmatched_.remove(edge);
      return edge != HashedElements::none;
    }
    unmatched_.remove(match.element);
    if (!match.is_same) rewritten_.add(match.element);
    return !rewritten_.contains(match.element);
  }

  // A rejected keyless row could be any edge of its pair, so it spares them all.
  std::vector<std::uint64_t> find_gone() const {
    Column hashes = column(hash_property_.name);
    std::vector<std::uint64_t> gone;
    unmatched_.for_each([&](std::uint64_t element) {
      if (spared_.empty() || !spared_.contains(is_keyless_ ? hashes.find(element).hash()[1] : element))
        gone.push_back(element);
    });
    return gone;
  }

  void refuse_doubtful_deletes(std::size_t count) const {
    if (has_rows_ && !unreadable_id_) return;
    std::vector<Problem> problems;
    if (unreadable_id_) problems.push_back(*unreadable_id_);
    problems.push_back(
        {.what = fmt::format(
             "mirror {} would delete {} of its {}, but {}", quote(mapping_.name), count,
             mapping_.is_edges() ? "edges" : "vertices",
             has_rows_ ? "a row whose id cannot be read may be one of them" : "its source is empty"),
         .fix = "mend the source or, if the deletions are right, load with --allow-deletes"});
    throw DataError(std::move(problems));
  }

  // An element that another mirror still has stays, and loses only this one's properties.
  std::int64_t leave_to_other_mirrors(std::vector<std::uint64_t>& gone) {
    std::map<std::string, Column> others;
    for (const Part* part : stage_.snapshot.parts(kind_, mapping_.label)) {
      for (const std::string& name : part->info().columns) {
        if (name.starts_with(mirror_column_prefix) && name != hash_property_.name && !others.contains(name))
          others.emplace(name, column(name));
      }
    }
    std::vector<std::uint64_t> shared;
    std::erase_if(gone, [&](std::uint64_t element) {
      const bool stays =
          std::ranges::any_of(others, [&](auto& other) { return !other.second.find(element).is_null(); });
      if (stays) shared.push_back(element);
      return stays;
    });
    if (shared.empty()) return 0;
    PartInfo part = covering(stage_, kind_, mapping_.label, shared);
    part.mapping = mapping_.name;
    arrow::FieldVector fields;
    arrow::ArrayVector nulls;
    auto cleared = mapping_.properties;
    cleared.push_back(hash_property_);
    for (const Property& property : cleared) {
      part.columns.push_back(property.name);
      fields.push_back(arrow::field(property.name, property.type));
      nulls.push_back(require(arrow::MakeArrayOfNull(property.type, std::ssize(shared))));
    }
    RowSegmentWriter rows(stage_.files, arrow::schema(fields));
    rows.append(nulls);
    part.segments["rows"] = rows.finish();
    stage_.snapshot.add(std::move(part));
    return std::ssize(shared);
  }

  Stage& stage_;
  MappingShape mapping_;
  PartKind kind_;
  bool is_keyless_;
  Property hash_property_;
  HashedElements stored_;
  Bitmap unmatched_;
  Bitmap rewritten_;
  std::unordered_set<std::uint64_t> spared_;  // elements or, if keyless, the hashes of pairs
  std::optional<Problem> unreadable_id_;
  bool has_rows_ = false;
  std::unique_ptr<ElementWriter> inner_;
};

}  // namespace

std::unique_ptr<MappingWriter> make_mirror_writer(Stage& stage, const MappingShape& mapping) {
  return std::make_unique<MirrorWriter>(stage, mapping);
}

}  // namespace edgemill::store
