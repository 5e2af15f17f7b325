#include "traversal/vertex_table.h"

#include <arrow/api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "store/tables.h"

namespace edgemill::traversal {
namespace {

store::VertexNumber find_in_label(const store::Snapshot& snapshot, const VertexLabel& label,
                                  std::string_view id) {
  const auto key = parse_id(label.id_type, id);
  return key ? snapshot.find_vertex(label.name, *key) : store::no_vertex;
}

std::vector<IdType> id_types(const store::Snapshot& snapshot) {
  std::vector<IdType> types;
  for (const VertexLabel& label : snapshot.schema().vertices) types.push_back(label.id_type);
  return types;
}

std::shared_ptr<arrow::Array> vertex_column(const store::Snapshot& snapshot,
                                            std::span<const double> numbers) {
  const store::VertexIds ids(snapshot);
  const bool shows_labels = snapshot.schema().vertices.size() > 1;
  const IdType text = {IdPartType::string};
  IdColumnBuilder column(shows_labels ? std::vector<IdType>{text} : id_types(snapshot));
  for (const double number : numbers) {
    const auto vertex = number == no_value ? store::no_vertex : static_cast<store::VertexNumber>(number);
    if (const auto [label, key] = ids.find(vertex); label == nullptr) {
      column.append_null();
    } else {
      shows_labels ? column.append(text, ids.name(vertex)) : column.append(label->id_type, key);
    }
  }
  return column.finish();
}

template <class Builder>
std::shared_ptr<arrow::Array> number_column(std::span<const double> values) {
  Builder column;
  require(column.Reserve(std::ssize(values)));
  for (const double value : values) {
    value == no_value ? column.UnsafeAppendNull()
                      : column.UnsafeAppend(static_cast<typename Builder::value_type>(value));
  }
  return require(column.Finish());
}

}  // namespace

VertexColumns::VertexColumns(const store::Snapshot& snapshot)
    : ids_(snapshot), labels_(std::make_unique<arrow::StringBuilder>()), id_column_(id_types(snapshot)) {}

VertexColumns::~VertexColumns() = default;

arrow::FieldVector VertexColumns::fields() const {
  return {arrow::field("_label", arrow::utf8()), arrow::field("_id", id_column_.type())};
}

void VertexColumns::append(store::VertexNumber vertex) { append(ids_.find(vertex)); }

void VertexColumns::append(store::VertexIds::Id id) {
  require(id.label != nullptr ? labels_->Append(id.label->name) : labels_->AppendNull());
  id.label != nullptr ? id_column_.append(id.label->id_type, id.key) : id_column_.append_null();
}

arrow::ArrayVector VertexColumns::finish() { return {require(labels_->Finish()), id_column_.finish()}; }

std::shared_ptr<arrow::Array> value_column(const store::Snapshot& snapshot, ValueKind kind,
                                           std::span<const double> values) {
  if (kind == ValueKind::vertex) return vertex_column(snapshot, values);
  return kind == ValueKind::real ? number_column<arrow::DoubleBuilder>(values)
                                 : number_column<arrow::Int64Builder>(values);
}

Table vertex_value_table(std::shared_ptr<const store::Snapshot> snapshot, Bitmap vertices, ValueKind kind,
                         VertexValues values) {
  const auto columns = std::make_shared<VertexColumns>(*snapshot);
  arrow::FieldVector fields = columns->fields();
  fields.push_back(arrow::field("value", value_column(*snapshot, kind, {})->type()));
  auto next = [snapshot = std::move(snapshot), columns, kind, values = std::move(values),
               batches = store::NumberBatches(std::move(vertices))]() mutable -> arrow::ArrayVector {
    std::vector<double> numbers;
    for (const std::uint64_t vertex : batches.next()) {
      columns->append(static_cast<store::VertexNumber>(vertex));
      numbers.push_back(values(static_cast<store::VertexNumber>(vertex)));
    }
    if (numbers.empty()) return {};
    arrow::ArrayVector arrays = columns->finish();
    arrays.push_back(value_column(*snapshot, kind, numbers));
    return arrays;
  };
  return store::make_table(std::move(fields), std::move(next));
}

store::VertexNumber look_up_vertex(const store::Snapshot& snapshot, std::string_view name) {
  const auto& labels = snapshot.schema().vertices;
  for (const VertexLabel& label : labels) {
    if (!name.starts_with(label.name + ':')) continue;
    const auto vertex = find_in_label(snapshot, label, name.substr(label.name.size() + 1));
    if (vertex != store::no_vertex) return vertex;
  }
  store::VertexNumber found = store::no_vertex;
  std::vector<std::string> choices;
  for (const VertexLabel& label : labels) {
    const auto vertex = find_in_label(snapshot, label, name);
    if (vertex == store::no_vertex) continue;
    found = vertex;
    choices.push_back(quote(fmt::format("{}:{}", label.name, name)));
  }
  if (choices.size() <= 1) return found;
  throw UsageError(Problem{.what = "several labels have a vertex " + quote(name),
                           .fix = fmt::format("write {}", fmt::join(choices, " or "))});
}

store::VertexNumber find_vertex(const store::Snapshot& snapshot, std::string_view name) {
  if (const auto vertex = look_up_vertex(snapshot, name); vertex != store::no_vertex) return vertex;
  const auto& labels = snapshot.schema().vertices;
  const std::string_view prefix = name.substr(0, name.find(':'));
  const bool has_unknown_label = prefix != name && find_named(labels, prefix) == nullptr;
  throw UsageError(Problem{
      .what = "the graph has no vertex " + quote(name),
      .fix = has_unknown_label ? suggest(prefix, names_of(labels), "vertex labels")
                               : "give ID or LABEL:ID, as `edgemill export --vertices LABEL` shows the id"});
}

}  // namespace edgemill::traversal
