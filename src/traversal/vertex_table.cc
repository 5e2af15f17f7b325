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

}  // namespace

Table vertex_value_table(std::shared_ptr<const store::Snapshot> snapshot, const Type& type,
                         VertexValues values) {
  std::vector<IdType> id_types;
  for (const VertexLabel& label : snapshot->schema().vertices) id_types.push_back(label.id_type);
  const auto id_column = std::make_shared<IdColumnBuilder>(id_types);
  Bitmap all(snapshot->manifest().next_vertex);
  all.add_range(0, all.size());
  all.remove_all(snapshot->deleted_vertices());
  store::VertexIds ids(*snapshot);
  auto next = [snapshot = std::move(snapshot), ids = std::move(ids), id_column, values = std::move(values),
               batches = store::NumberBatches(std::move(all))]() mutable -> arrow::ArrayVector {
    const auto vertices = batches.next();
    if (vertices.empty()) return {};
    arrow::StringBuilder labels;
    for (const std::uint64_t vertex : vertices) {
      const auto [label, key] = ids[static_cast<store::VertexNumber>(vertex)];
      require(labels.Append(label->name));
      id_column->append(label->id_type, key);
    }
    return {require(labels.Finish()), id_column->finish(), values(vertices)};
  };
  return store::make_table({arrow::field("_label", arrow::utf8()), arrow::field("_id", id_column->type()),
                            arrow::field("value", type)},
                           std::move(next));
}

store::VertexNumber find_vertex(const store::Snapshot& snapshot, std::string_view name) {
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
  if (choices.size() == 1) return found;
  if (choices.size() > 1) {
    throw UsageError(Problem{.what = "several labels have a vertex " + quote(name),
                             .fix = fmt::format("write {}", fmt::join(choices, " or "))});
  }
  const std::string_view prefix = name.substr(0, name.find(':'));
  const bool has_unknown_label = prefix != name && find_named(labels, prefix) == nullptr;
  throw UsageError(Problem{
      .what = "the graph has no vertex " + quote(name),
      .fix = has_unknown_label ? suggest(prefix, names_of(labels), "vertex labels")
                               : "give ID or LABEL:ID, as `edgemill export --vertices LABEL` shows the id"});
}

}  // namespace edgemill::traversal
