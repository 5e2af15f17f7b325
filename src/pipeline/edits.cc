// Edits of one kind, label and set of properties become one batch for the target's usual writers.
#include "pipeline/edits.h"

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/convert.h"
#include "core/ids.h"
#include "core/names.h"
#include "store/stage.h"

namespace edgemill::pipeline {
namespace {

using Edit = GraphEdits::Edit;
using Kind = GraphEdits::Kind;
using Batch = std::vector<const Edit*>;

[[noreturn]] void refuse(const Edit& edit, const std::string& what) {
  throw DataError(Problem{.what = fmt::format("cannot edit {}: {}", quote(edit.label), what)});
}

class EditedElements final : public Elements {
 public:
  void reject(std::int64_t /*element*/, std::size_t /*end*/, std::string what, std::string /*fix*/) override {
    throw DataError(Problem{.what = std::move(what)});
  }
};

template <class Variant>
std::string text_of(const Variant& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return std::string();
        } else {
          return fmt::to_string(held);
        }
      },
      value);
}

const PropertyValue& value_of(const Edit& edit, const std::string& name) {
  const auto found = std::ranges::find(edit.properties, name, &Properties::value_type::first);
  if (found == edit.properties.end()) refuse(edit, "its key needs a value for " + quote(name));
  return found->second;
}

std::shared_ptr<arrow::Array> value_column(const Batch& batch, const Property& property) {
  static const Converter converter({.blob_format = "base64"});
  if (arrow::is_nested(property.type->id()))
    refuse(*batch[0], quote(property.name) + " is not a single value");
  const auto builder = require(arrow::MakeBuilder(property.type));
  for (const Edit* edit : batch) {
    if (const PropertyValue& value = value_of(*edit, property.name); value.index() == 0) {
      require(builder->AppendNull());
    } else if (const auto fault = converter.append(text_of(value), *builder)) {
      refuse(*edit, fmt::format("property {}: {}", quote(property.name), fault->what));
    }
  }
  return require(builder->Finish());
}

// Writers see an id only as its key, so one binary column serves for every type of id.
std::shared_ptr<arrow::Array> key_column(const Batch& batch, std::size_t end, const VertexLabel& label) {
  arrow::BinaryBuilder keys;
  for (const Edit* edit : batch) {
    const std::string id = text_of(edit->ends[end].id);
    const auto key = parse_id(label.id_type, id);
    if (!key || id.empty()) refuse(*edit, fmt::format("{} is not an id of {}", quote(id), quote(label.name)));
    require(keys.Append(*key));
  }
  return require(keys.Finish());
}

// Null for a new property that has only nulls.
const Property* declare_property(std::vector<Property>& declared, const Batch& batch,
                                 const std::string& name) {
  static const std::array<Type, 5> types = {nullptr, arrow::boolean(), arrow::int64(), arrow::float64(),
                                            arrow::utf8()};
  if (const Property* known = find_named(declared, name)) return known;
  if (is_reserved_property(name))
    refuse(*batch[0], quote(name) + " cannot name a property, as the graph uses it");
  std::size_t widest = 0;
  for (const Edit* edit : batch) widest = std::max(widest, value_of(*edit, name).index());
  return widest == 0 ? nullptr : &declared.emplace_back(name, types.at(widest));
}

// False if it removes from a label that does not exist.
bool declare_labels(Schema& schema, const Edit& edit, bool removes) {
  for (const VertexId& end : edit.ends) {
    if (find_named(schema.vertices, end.label) != nullptr) continue;
    if (removes) return false;
    schema.vertices.push_back({end.label,
                               {end.id.index() == 0 ? IdPartType::int64 : IdPartType::string},
                               {},
                               edit.ends.size() == 2});
  }
  if (edit.ends.size() == 1) return true;
  EdgeLabel* label = find_named(schema.edges, edit.label);
  if (removes) return label != nullptr;
  auto& ends = (label != nullptr ? *label : schema.edges.emplace_back(edit.label)).ends;
  if (const std::pair pair(edit.ends[0].label, edit.ends[1].label); std::ranges::count(ends, pair) == 0)
    ends.push_back(pair);
  return true;
}

ElementCounts apply_batch(TargetTransaction& transaction, const std::string& mapping, const Batch& batch) {
  Schema& schema = transaction.stage()->snapshot.manifest().schema;
  const Edit& first = *batch[0];
  const bool removes = first.kind == Kind::remove_edges || first.kind == Kind::remove_vertex;
  if (!declare_labels(schema, first, removes)) return {};
  MappingShape shape{.name = mapping, .label = first.label, .mode = removes ? Mode::remove : Mode::append};
  EditedElements elements;
  elements.count = std::ssize(batch);
  elements.live.assign(batch.size(), 1);
  for (std::size_t end = 0; end < first.ends.size(); ++end) {
    shape.ends.push_back({first.ends[end].label, true});
    elements.ends.push_back({key_column(batch, end, *find_named(schema.vertices, first.ends[end].label))});
  }
  EdgeLabel* const edges = shape.is_edges() ? find_named(schema.edges, first.label) : nullptr;
  if (edges != nullptr && edges->key) {
    for (const Property& part : *edges->key) elements.key.push_back(value_column(batch, part));
  }
  auto& declared =
      edges != nullptr ? edges->properties : find_named(schema.vertices, first.label)->properties;
  for (const auto& [name, value] : removes ? Properties() : first.properties) {
    const Property* property = declare_property(declared, batch, name);
    if (property == nullptr || find_named(shape.properties, name) != nullptr) continue;
    elements.properties.push_back(value_column(batch, shape.properties.emplace_back(*property)));
  }
  const auto writer = transaction.write(shape);
  writer->prepare(elements)->write();
  return writer->finish();
}

}  // namespace

ElementCounts apply_edits(TargetTransaction& transaction, const std::string& mapping,
                          const GraphEdits& edits) {
  std::map<std::pair<Kind, std::vector<std::string>>, std::size_t> places;
  std::vector<Batch> batches;
  for (const Edit& edit : edits.all()) {
    std::vector<std::string> names = {edit.label};
    for (const VertexId& end : edit.ends) names.push_back(end.label);
    for (const auto& [name, value] : edit.properties) names.push_back(name);
    const auto [place, is_new] = places.try_emplace({edit.kind, std::move(names)}, batches.size());
    (is_new ? batches.emplace_back() : batches[place->second]).push_back(&edit);
  }
  std::ranges::stable_sort(batches, {}, [](const Batch& batch) { return batch[0]->kind; });
  ElementCounts total;
  for (const Batch& batch : batches) {
    const ElementCounts counts = apply_batch(transaction, mapping, batch);
    total = {total.created + counts.created, total.updated + counts.updated, total.deleted + counts.deleted};
  }
  return total;
}

}  // namespace edgemill::pipeline
