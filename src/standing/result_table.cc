#include "standing/result_table.h"

#include <ranges>

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "store/tables.h"

namespace edgemill::standing {
namespace {

using traversal::ValueKind;

class ResultRows {
 public:
  ResultRows(std::shared_ptr<const store::Snapshot> snapshot, const std::string& name, bool changes_only)
      : snapshot_(std::move(snapshot)),
        shape_(snapshot_->manifest().traversals.at(name).shape),
        changes_only_(changes_only),
        payload_fields_(store::LogReader(snapshot_->parts(store::PartKind::results, name)).payload_fields()),
        log_(snapshot_->parts(changes_only ? store::PartKind::changes : store::PartKind::results, name)),
        payload_(payload_fields_),
        vertices_(*snapshot_) {
    for (const ValueKind kind : {ValueKind::integer, ValueKind::real, ValueKind::vertex}) {
      if (shape_of(kind) == shape_) kind_ = kind;
    }
    if (kind_ && (payload_fields_.size() != 1 || payload_fields_[0]->type()->id() != arrow::Type::DOUBLE))
      store::throw_damaged(snapshot_->folder().segments(),
                           "the answer " + quote(name) + " has the wrong columns");
  }

  arrow::FieldVector fields() const {
    arrow::FieldVector fields = shape_ == "rows" ? arrow::FieldVector() : vertices_.fields();
    fields.insert(fields.end(), payload_fields_.begin(), payload_fields_.end());
    if (kind_)
      fields.back() = fields.back()->WithType(traversal::value_column(*snapshot_, *kind_, {})->type());
    if (changes_only_) fields.push_back(arrow::field("_change", arrow::utf8()));
    return fields;
  }

  arrow::ArrayVector next() {
    constexpr std::int64_t batch_rows = 16 << 10;
    constexpr std::array change_names = {"added", "changed", "retracted"};
    arrow::StringBuilder changes;
    std::int64_t count = 0;
    for (std::optional<store::LogRow> row; count < batch_rows && (row = log_.next());) {
      // A program's own edits may delete a vertex that it has responded for.
      const store::VertexNumber vertex = vertex_in(row->key, shape_);
      const bool is_gone = vertex != store::no_vertex && !snapshot_->has_vertex(vertex);
      if ((row->change == store::RowChange::retracted || is_gone) && !changes_only_) continue;
      if (shape_ != "rows") add_vertex(*row);
      if (changes_only_) require(changes.Append(change_names.at(static_cast<std::size_t>(row->change))));
      payload_.add(*row);
      ++count;
    }
    if (count == 0) return {};
    arrow::ArrayVector columns = shape_ == "rows" ? arrow::ArrayVector() : vertices_.finish();
    std::ranges::move(payload_.finish(), std::back_inserter(columns));
    if (kind_) {
      const std::span values(columns.back()->data()->GetValues<double>(1), count);
      columns.back() = traversal::value_column(*snapshot_, *kind_, values);
    }
    if (changes_only_) columns.push_back(require(changes.Finish()));
    return columns;
  }

 private:
  void add_vertex(const store::LogRow& row) {
    if (row.gone.empty()) return vertices_.append(vertex_in(row.key, shape_));
    const std::size_t end = row.gone.find('\0');
    vertices_.append(
        {find_named(snapshot_->schema().vertices, row.gone.substr(0, end)), row.gone.substr(end + 1)});
  }

  std::shared_ptr<const store::Snapshot> snapshot_;
  std::string shape_;
  std::optional<ValueKind> kind_;
  bool changes_only_;
  arrow::FieldVector payload_fields_;
  store::LogReader log_;
  store::PayloadBuilder payload_;
  traversal::VertexColumns vertices_;
};

}  // namespace

std::string shape_of(ValueKind kind) {
  return kind == ValueKind::integer ? "integer" : kind == ValueKind::real ? "real" : "vertex";
}

store::VertexNumber vertex_in(const store::ResultKey& key, std::string_view shape) {
  return shape == "rows" ? store::no_vertex : static_cast<store::VertexNumber>(key[shape == "steps" ? 1 : 0]);
}

std::string name_if_gone(const store::Snapshot& snapshot, const store::VertexIds& ids,
                         store::VertexNumber vertex) {
  if (vertex == store::no_vertex || snapshot.has_vertex(vertex)) return "";
  const auto [label, key] = ids.find(vertex);
  return label != nullptr ? (label->name + '\0').append(key) : "";
}

Table result_table(std::shared_ptr<const store::Snapshot> snapshot, const std::string& name,
                   bool changes_only) {
  if (const auto& stored = snapshot->manifest().traversals; !stored.contains(name)) {
    const auto names = std::views::keys(stored);
    throw UsageError(Problem{
        .what =
            fmt::format("version {} has no standing traversal {}", snapshot->manifest().version, quote(name)),
        .fix = stored.empty() ? "add one under `traversals:` in the job, and load it"
                              : suggest(name, {names.begin(), names.end()}, "traversals")});
  }
  const auto rows = std::make_shared<ResultRows>(std::move(snapshot), name, changes_only);
  return store::make_table(rows->fields(), [rows] { return rows->next(); });
}

}  // namespace edgemill::standing
