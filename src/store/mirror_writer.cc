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
    std::set<std::string>& mirrored = stage.snapshot.manifest().mirrored[mapping.name];
    const Schema& schema = stage.snapshot.schema();
    const auto& of_label = mapping.is_edges() ? find_named(schema.edges, mapping.label)->properties
                                              : find_named(schema.vertices, mapping.label)->properties;
    for (const Property& property : of_label) {
      if (find_named(mapping.properties, property.name) != nullptr) {
        mirrored.insert(property.name);
      } else if (mirrored.contains(property.name)) {
        vanished_.push_back(property);
      }
    }
    MappingShape hashed = mapping;
    hashed.properties.insert(hashed.properties.end(), vanished_.begin(), vanished_.end());
    hashed.properties.push_back(hash_property_);
    inner_ = mapping.is_edges() ? make_edge_writer(stage, hashed) : make_vertex_writer(stage, hashed);
  }

  std::unique_ptr<PreparedWrite> prepare(Elements& elements) override {
    return std::make_unique<Prepared>(*this, elements);
  }

  ElementCounts finish() override {
    stored_.drop_index();
    return std::exchange(inner_, nullptr)->finish();
  }

  // Only now, since a row may have moved to the source of a later mirror.
  ElementCounts settle() override {
    ElementCounts counts;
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
      for (const Property& property : writer.vanished_)
        elements.properties.push_back(require(arrow::MakeArrayOfNull(property.type, elements.count)));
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
          stored_.has_twins(match.element) ? stored_.take_twin(match.element) : match.element;
      if (!unmatched_.contains(edge)) return false;
      unmatched_.remove(edge);
      return true;
    }
    unmatched_.remove(match.element);
    if (!match.is_same) rewritten_.add(match.element);
    return !rewritten_.contains(match.element);
  }

  // A rejected keyless row could be any edge of its pair, so it spares them all.
  std::vector<std::uint64_t> find_gone() const {
    Column hashes = column(hash_property_.name);
    std::vector<std::uint64_t> gone;
    const Bitmap& deleted =
        mapping_.is_edges() ? stage_.snapshot.deleted_edges() : stage_.snapshot.deleted_vertices();
    unmatched_.for_each([&](std::uint64_t element) {
      if (deleted.contains(element)) return;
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

  // An element that another mirror still has stays, and loses the properties that only this one writes.
  std::int64_t leave_to_other_mirrors(std::vector<std::uint64_t>& gone) {
    const std::int64_t before = std::ssize(gone);
    const auto mirrored = stage_.snapshot.manifest().mirrored;
    for (const auto& [other, properties] : mirrored) {
      if (other == mapping_.name) continue;
      Column hashes = column(std::string(mirror_column_prefix) + other);
      std::vector<std::uint64_t> shared;
      std::erase_if(gone, [&](std::uint64_t element) {
        if (!hashes.find(element).is_null()) shared.push_back(element);
        return !shared.empty() && shared.back() == element;
      });
      if (!shared.empty()) hand_over(shared, other, properties);
    }
    return before - std::ssize(gone);
  }

  // A property that both write may hold this one's value, so the other is made to write its row again, unless
  // it just has.
  void hand_over(const std::vector<std::uint64_t>& elements, const std::string& other,
                 const std::set<std::string>& its_properties) {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    auto cleared = mapping_.properties;
    const bool overlap = std::erase_if(cleared, [&](const Property& property) {
                           return its_properties.contains(property.name);
                         }) > 0;
    cleared.push_back(hash_property_);
    for (const Property& property : cleared) {
      fields.push_back(arrow::field(property.name, property.type));
      arrays.push_back(require(arrow::MakeArrayOfNull(property.type, std::ssize(elements))));
    }
    if (overlap) {
      const std::string name = std::string(mirror_column_prefix) + other;
      Column now = column(name);
      Column earlier(stage_.before->parts(kind_, mapping_.label), name);
      std::vector<Hash128> hashes;
      for (const std::uint64_t element : elements) {
        Hash128& hash = hashes.emplace_back(now.find(element).hash());
        if (hash == earlier.find(element).hash()) hash[1] = 0;
      }
      fields.push_back(arrow::field(name, hash_property_.type));
      arrays.push_back(std::make_shared<arrow::FixedSizeBinaryArray>(
          hash_property_.type, std::ssize(elements), arrow::Buffer::FromVector(std::move(hashes))));
    }
    PartInfo part = covering(stage_, kind_, mapping_.label, elements);
    part.mapping = mapping_.name;
    part.columns = arrow::schema(fields)->field_names();
    RowSegmentWriter rows(stage_.files, arrow::schema(fields));
    rows.append(arrays);
    part.segments["rows"] = rows.finish();
    stage_.snapshot.add(std::move(part));
  }

  Stage& stage_;
  MappingShape mapping_;
  PartKind kind_;
  bool is_keyless_;
  Property hash_property_;
  std::vector<Property> vanished_;  // columns that the source no longer has, which become null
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
