#include "store/tables.h"

#include <arrow/api.h>
#include <arrow/util/utf8.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "store/catalog.h"
#include "store/column.h"
#include "store/reject_writer.h"

namespace edgemill::store {
namespace {

class FunctionTable final : public arrow::RecordBatchReader {
 public:
  FunctionTable(arrow::FieldVector fields, std::function<arrow::ArrayVector()> next)
      : schema_(arrow::schema(std::move(fields))), next_(std::move(next)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    const arrow::ArrayVector columns = next_();
    *batch = columns.empty() ? nullptr : arrow::RecordBatch::Make(schema_, columns[0]->length(), columns);
    return arrow::Status::OK();
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::function<arrow::ArrayVector()> next_;
};

// The ids of an element itself, or of one of its ends.
struct IdColumn {
  std::string name;
  std::shared_ptr<IdColumnBuilder> builder;
  std::optional<Column> vertices;
};

// The first of the numbers, up to where a stored batch ends. Their values are then a view, not a copy.
std::span<const std::uint64_t> within_stored_batch(std::span<const std::uint64_t> numbers, Column& column) {
  constexpr std::int64_t fewest_rows = 1024;
  const Column::Cell first = column.find(numbers[0]);
  if (first.array == nullptr || (*first.array)->length < fewest_rows) return numbers;
  const auto count = std::min<std::size_t>((*first.array)->length - first.index, numbers.size());
  return column.find(numbers[count - 1]).array == first.array ? numbers.first(count) : numbers;
}

Table element_table(std::shared_ptr<const Snapshot> snapshot, Bitmap elements,
                    std::vector<IdColumn> id_columns, const std::vector<const Part*>& parts,
                    const std::vector<Property>& properties) {
  arrow::FieldVector fields;
  std::vector<Column> columns;
  for (const IdColumn& column : id_columns)
    fields.push_back(arrow::field(column.name, column.builder->type()));
  for (const Property& property : properties) {
    fields.push_back(arrow::field(property.name, property.type));
    columns.emplace_back(parts, property.name, property.type);
  }
  VertexIds ids(*snapshot);
  auto next = [snapshot = std::move(snapshot), ids = std::move(ids),
               batches = NumberBatches(std::move(elements)), id_columns = std::move(id_columns),
               columns = std::move(columns), rest = std::span<const std::uint64_t>()]() mutable {
    arrow::ArrayVector arrays;
    if (rest.empty()) rest = batches.next();
    if (rest.empty()) return arrays;
    const auto numbers = columns.empty() ? rest : within_stored_batch(rest, columns[0]);
    rest = rest.subspan(numbers.size());
    std::vector<VertexIds::Id> found(numbers.size());
    for (IdColumn& column : id_columns) {
      const auto ends = column.vertices ? column.vertices->take(numbers) : nullptr;
      const VertexNumber* vertices = ends ? ends->data()->GetValues<VertexNumber>(1) : nullptr;
      // Two loops, so that the keys' cache misses overlap.
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        found[i] = ids[ends ? vertices[i] : static_cast<VertexNumber>(numbers[i])];
        __builtin_prefetch(found[i].key.begin());
      }
      for (const auto& id : found) column.builder->append(id.label->id_type, id.key);
      arrays.push_back(column.builder->finish());
    }
    for (Column& column : columns) arrays.push_back(column.take(numbers));
    return arrays;
  };
  return make_table(std::move(fields), std::move(next));
}

void keep_ending_in(Bitmap& edges, Column ends, const Bitmap& vertices) {
  NumberBatches batches(edges);
  for (auto numbers = batches.next(); !numbers.empty(); numbers = batches.next()) {
    const auto taken = ends.take(numbers);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const VertexNumber vertex = taken->data()->GetValues<VertexNumber>(1)[i];
      if (!vertices.contains(vertex)) edges.remove(numbers[i]);
    }
  }
}

// The original text, with escapes only in a row that is not valid UTF-8.
std::shared_ptr<arrow::Array> as_text(const arrow::BinaryArray& rows) {
  arrow::util::InitializeUTF8();
  arrow::StringBuilder text;
  for (const auto row : rows) {
    const std::string_view bytes = row.value_or("");
    require(arrow::util::ValidateUTF8(bytes) ? text.Append(bytes) : text.Append(printable(bytes)));
  }
  return require(text.Finish());
}

template <class Label, class Other>
const Label& find_label(const std::vector<Label>& labels, const std::vector<Other>& others,
                        std::string_view name, const std::string& kind) {
  if (const Label* label = find_named(labels, name)) return *label;
  const std::string other_kind = kind == "edge" ? "a vertex" : "an edge";
  throw UsageError(Problem{.what = find_named(others, name) != nullptr
                                       ? quote(name) + " is " + other_kind + " label"
                                       : "the graph has no " + kind + " label " + quote(name),
                           .fix = suggest(name, names_of(labels), kind + " labels")});
}

}  // namespace

Table make_table(arrow::FieldVector fields, std::function<arrow::ArrayVector()> next) {
  return std::make_shared<FunctionTable>(std::move(fields), std::move(next));
}

std::span<const std::uint64_t> NumberBatches::next() {
  constexpr std::size_t batch_rows = 16 << 10;
  batch_.clear();
  while (batch_.size() < batch_rows && (at_ = numbers_.next(at_)) < numbers_.size()) batch_.push_back(at_++);
  return batch_;
}

const VertexLabel& vertex_label(const Snapshot& snapshot, std::string_view name) {
  return find_label(snapshot.schema().vertices, snapshot.schema().edges, name, "vertex");
}

const EdgeLabel& edge_label(const Snapshot& snapshot, std::string_view name) {
  return find_label(snapshot.schema().edges, snapshot.schema().vertices, name, "edge");
}

Table vertex_table(std::shared_ptr<const Snapshot> snapshot, const std::string& label) {
  const VertexLabel& found = vertex_label(*snapshot, label);
  const auto parts = snapshot->parts(PartKind::vertex_rows, label);
  Bitmap vertices = snapshot->vertices(label);
  return element_table(std::move(snapshot), std::move(vertices),
                       {{"_id", std::make_shared<IdColumnBuilder>(std::vector<IdType>{found.id_type})}},
                       parts, found.properties);
}

Table edge_table(std::shared_ptr<const Snapshot> snapshot, const std::string& label,
                 const std::optional<std::pair<std::string, std::string>>& between) {
  const EdgeLabel& found = edge_label(*snapshot, label);
  const auto parts = snapshot->parts(PartKind::edge_rows, label);
  const auto pairs = between ? std::vector{*between} : found.ends;
  Bitmap edges = snapshot->edges(label);
  std::vector<IdColumn> ends;
  for (const char* name : {from_column, to_column}) {
    std::vector<IdType> types;
    types.reserve(pairs.size());
    for (const auto& [from, to] : pairs)
      types.push_back(vertex_label(*snapshot, ends.empty() ? from : to).id_type);
    if (pairs != found.ends)
      keep_ending_in(edges, Column(parts, name, arrow::uint32()),
                     snapshot->vertices(ends.empty() ? pairs[0].first : pairs[0].second));
    ends.push_back({name, std::make_shared<IdColumnBuilder>(types), Column(parts, name, arrow::uint32())});
  }
  return element_table(std::move(snapshot), std::move(edges), std::move(ends), parts, found.properties);
}

Table history_table(Catalog& catalog) {
  constexpr std::array load_counts = {"read",    "loaded",  "rejected", "skipped",
                                      "created", "updated", "deleted"};
  arrow::FieldVector fields = {arrow::field("version", arrow::int64()),
                               arrow::field("committed_at", arrow::utf8())};
  for (const char* name : load_counts) fields.push_back(arrow::field(name, arrow::int64()));
  for (const char* name : {"vertices", "edges"}) fields.push_back(arrow::field(name, arrow::int64()));
  const auto rows =
      require(arrow::RecordBatchBuilder::Make(arrow::schema(fields), arrow::default_memory_pool()));
  catalog.for_each_manifest([&](const Manifest& version) {
    int field = 0;
    const auto add = [&](std::int64_t value) {
      require(rows->GetFieldAs<arrow::Int64Builder>(field++)->Append(value));
    };
    add(version.version);
    require(rows->GetFieldAs<arrow::StringBuilder>(field++)->Append(version.committed_at));
    for (const char* name : load_counts) add(version.load_counts.at(name));
    for (const auto* counts : {&version.vertex_counts, &version.edge_counts}) {
      std::int64_t total = 0;
      for (const auto& [label, count] : *counts) total += count;
      add(total);
    }
  });
  return require(arrow::RecordBatchReader::Make({require(rows->Flush())}));
}

Table reject_table(std::shared_ptr<const Snapshot> snapshot) {
  arrow::FieldVector fields = reject_schema()->fields();
  fields.resize(reject_text_column + 1);
  fields.back() = fields.back()->WithType(arrow::utf8());
  auto parts = snapshot->parts(PartKind::rejects);
  auto next = [snapshot = std::move(snapshot), parts = std::move(parts), part = std::size_t{0},
               batch = std::size_t{0}]() mutable {
    arrow::ArrayVector arrays;
    for (; part < parts.size() && batch == parts[part]->rows().batches(); ++part) batch = 0;
    if (part == parts.size()) return arrays;
    arrays = parts[part]->rows().columns(batch);
    arrays.resize(reject_text_column + 1);
    arrays.back() = as_text(static_cast<const arrow::BinaryArray&>(*arrays.back()));
    ++batch;
    return arrays;
  };
  return make_table(std::move(fields), std::move(next));
}

}  // namespace edgemill::store
