#include <algorithm>
#include <set>
#include <utility>

#include <arrow/array.h>

#include "query/relations.h"
#include "store/adjacency.h"
#include "store/column.h"
#include "store/tables.h"

namespace edgemill::query {
namespace {

using Numbers = std::span<const std::uint64_t>;
using store::PartKind;

// The vertex itself, or one end of an edge.
struct End {
  std::string column;
  std::set<const VertexLabel*> labels;

  std::vector<IdType> id_types() const {
    std::set<IdType> types;
    for (const VertexLabel* label : labels) types.insert(label->id_type);
    return {types.begin(), types.end()};
  }
};

// Its columns are each end's id, each end's label, and the properties.
class GraphRelation final : public Relation {
 public:
  GraphRelation(const Graph& graph, const std::string& label, std::vector<End> ends,
                const std::vector<Property>& properties)
      : snapshot_(graph.snapshot()),
        ids_(*snapshot_),
        ends_(std::move(ends)),
        parts_(snapshot_->parts(is_edges() ? PartKind::edge_rows : PartKind::vertex_rows, label)) {
    name = label;
    const auto& counts = is_edges() ? snapshot_->manifest().edge_counts : snapshot_->manifest().vertex_counts;
    likely_rows = counts.contains(label) ? static_cast<double>(counts.at(label)) : 0;
    for (const End& end : ends_) {
      const Type type = IdColumnBuilder(end.id_types()).type();
      const bool is_mixed = type->id() == arrow::Type::DENSE_UNION;
      const std::string shown = is_mixed                               ? "any id"
                                : type->id() == arrow::Type::EXTENSION ? "composite id"
                                                                       : type_name(*type);
      columns.push_back({.name = end.column, .type = type, .shown_type = shown, .is_key = !is_mixed});
    }
    for (const End& end : ends_) {
      std::string column = is_edges() ? end.column + "_label" : "_label";
      while (find_named(properties, column) != nullptr) column += '_';
      columns.push_back({.name = column, .type = arrow::utf8(), .shown_type = "string", .is_hidden = true});
    }
    for (const Property& property : properties)
      columns.push_back({property.name, property.type, type_name(*property.type)});
  }

  Batches scan(const Read& read, const Surroundings& /*surroundings*/) override {
    return
        [take = taker(read), numbers = store::NumberBatches(
                                 is_edges() ? snapshot_->edges(name) : snapshot_->vertices(name))]() mutable {
          const Numbers some = numbers.next();
          return some.empty() ? std::nullopt : std::optional(take(some));
        };
  }

  std::unique_ptr<Finder> finder(const Read& read, int column,
                                 const Surroundings& /*surroundings*/) override {
    return std::make_unique<IdFinder>(*this, read, column);
  }

  std::string explain(const Read& /*read*/, std::optional<int> key) const override {
    if (!key) return is_edges() ? "every edge" : "every vertex";
    return !is_edges() ? "the index of ids" : *key == 0 ? "outgoing edges" : "incoming edges";
  }

 private:
  using Taker = std::function<Batch(Numbers)>;
  static constexpr std::size_t batch_rows = 16 << 10;

  class IdFinder final : public Finder {
   public:
    IdFinder(const GraphRelation& relation, const Read& read, int end)
        : relation_(relation), end_(relation.ends_[end]), take_(relation.taker(read)) {
      const store::Snapshot& snapshot = *relation.snapshot_;
      if (relation.is_edges())
        links_ = store::adjacencies(
            snapshot, snapshot.parts(end == 0 ? PartKind::out_edges : PartKind::in_edges, relation.name));
    }

    Batches find(std::span<const std::string>& keys) override {
      std::vector<std::uint64_t> numbers;
      for (; !keys.empty() && numbers.size() < batch_rows; keys = keys.subspan(1)) {
        for (const VertexLabel* label : end_.labels) add_elements(*label, keys.front(), numbers);
      }
      return [this, numbers = std::move(numbers), done = std::size_t{0}]() mutable -> std::optional<Batch> {
        const Numbers some = Numbers(numbers).subspan(done, std::min(batch_rows, numbers.size() - done));
        done += some.size();
        return some.empty() ? std::nullopt : std::optional(take_(some));
      };
    }

   private:
    void add_elements(const VertexLabel& label, const std::string& text,
                      std::vector<std::uint64_t>& numbers) const {
      const auto key = parse_id(label.id_type, text);
      // Another spelling of the id would give its rows twice.
      if (!key || id_text(label.id_type, *key) != text) return;
      const store::VertexNumber vertex = relation_.snapshot_->find_vertex(label.name, *key);
      if (vertex == store::no_vertex) return;
      if (!relation_.is_edges()) numbers.push_back(vertex);
      for (const store::Adjacency& links : links_) {
        links.any_of(links.positions(vertex),
                     [&](store::VertexNumber, store::EdgeNumber edge, std::uint64_t) {
                       numbers.push_back(edge);
                       return false;
                     });
      }
    }

    const GraphRelation& relation_;
    const End& end_;
    Taker take_;
    std::vector<store::Adjacency> links_;
  };

  bool is_edges() const { return ends_.size() == 2; }

  std::shared_ptr<arrow::Array> take_ends(std::size_t column, store::Column& stored, Numbers numbers) const {
    const bool wants_label = column >= ends_.size();
    std::vector<store::VertexIds::Id> found;
    found.reserve(numbers.size());
    for (const std::uint64_t number : numbers) {
      found.push_back(
          ids_[is_edges() ? stored.find(number).vertex() : static_cast<store::VertexNumber>(number)]);
      __builtin_prefetch(found.back().key.begin());
    }
    IdColumnBuilder builder(wants_label ? std::vector<IdType>() : ends_[column].id_types());
    const IdType text = {IdPartType::string};
    for (const auto& id : found)
      wants_label ? builder.append(text, id.label->name) : builder.append(id.label->id_type, id.key);
    return builder.finish();
  }

  Taker taker(const Read& read) const {
    const std::size_t first_property = 2 * ends_.size();
    std::vector<store::Column> stored;
    stored.reserve(read.columns.size());
    for (const std::size_t column : read.columns)
      stored.emplace_back(parts_, columns[column < first_property ? column % ends_.size() : column].name,
                          columns[column].type);
    return
        [this, first_property, wanted = read.columns, stored = std::move(stored)](Numbers numbers) mutable {
          Batch batch{.ids = {numbers.begin(), numbers.end()}};
          for (std::size_t i = 0; const std::size_t column : wanted) {
            batch.columns.push_back(column < first_property ? take_ends(column, stored[i], numbers)
                                                            : stored[i].take(numbers));
            ++i;
          }
          return batch;
        };
  }

  std::shared_ptr<const store::Snapshot> snapshot_;
  store::VertexIds ids_;
  std::vector<End> ends_;
  std::vector<const store::Part*> parts_;
};

}  // namespace

std::shared_ptr<Relation> vertex_relation(const Graph& graph, const std::string& label) {
  const VertexLabel& found = store::vertex_label(*graph.snapshot(), label);
  return std::make_shared<GraphRelation>(graph, label, std::vector{End{"_id", {&found}}}, found.properties);
}

std::shared_ptr<Relation> edge_relation(const Graph& graph, const std::string& label) {
  const store::Snapshot& snapshot = *graph.snapshot();
  const EdgeLabel& found = store::edge_label(snapshot, label);
  std::vector<End> ends = {{store::from_column}, {store::to_column}};
  for (const auto& [from, to] : found.ends) {
    ends[0].labels.insert(&store::vertex_label(snapshot, from));
    ends[1].labels.insert(&store::vertex_label(snapshot, to));
  }
  return std::make_shared<GraphRelation>(graph, label, std::move(ends), found.properties);
}

}  // namespace edgemill::query
