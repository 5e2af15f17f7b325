#include "connectors/graphs/graph_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/convert.h"
#include "core/names.h"
#include "core/whole_source.h"
#include "formats/records.h"

namespace edgemill {
namespace {

// What a source reads. It keeps the graph, to which the pages point.
struct Selection {
  SourceSpec spec;
  std::shared_ptr<ScannedGraph> graph;
  std::string name;
  QueryResult rows;
  std::vector<std::string> notes;
};

class PageBlock final : public Block {
 public:
  PageBlock(std::vector<Problem> records, std::shared_ptr<const Selection> selection, ReadRequest request)
      : records_(std::move(records)), selection_(std::move(selection)), request_(std::move(request)) {}

  std::unique_ptr<Rows> decode() override {
    return decode_records(std::move(records_), columnar_layout, selection_->spec, request_);
  }

 private:
  std::vector<Problem> records_;
  std::shared_ptr<const Selection> selection_;
  ReadRequest request_;
};

class PageReader final : public SplitReader {
 public:
  PageReader(std::shared_ptr<const Selection> selection, ReadRequest request)
      : selection_(std::move(selection)), request_(std::move(request)), pages_(selection_->rows.open()) {}

  std::unique_ptr<Block> next() override {
    std::vector<Problem> records;
    for (std::int64_t bytes = 0; !has_ended_ && bytes < request_.block_bytes;) {
      std::vector<std::string> page = pages_();
      has_ended_ = page.empty();
      for (std::string& text : page) {
        bytes += std::ssize(text);
        records.push_back({.file = selection_->name, .line = ++rows_, .text = std::move(text)});
      }
    }
    return records.empty() ? nullptr : std::make_unique<PageBlock>(std::move(records), selection_, request_);
  }

  std::int64_t bytes_read() const override { return 0; }
  Position position() override { return {.is_whole = has_ended_}; }

 private:
  std::shared_ptr<const Selection> selection_;
  ReadRequest request_;
  RowPages pages_;
  std::int64_t rows_ = 0;
  bool has_ended_ = false;
};

class WholeSplit final : public Split {
 public:
  explicit WholeSplit(std::shared_ptr<const Selection> selection) : selection_(std::move(selection)) {}

  const std::string& name() const override { return selection_->name; }
  std::int64_t bytes() const override { return 0; }
  std::unique_ptr<SplitReader> open(const ReadRequest& request) const override {
    return std::make_unique<PageReader>(selection_, request);
  }
  std::string stamp() const override { return ""; }

 private:
  std::shared_ptr<const Selection> selection_;
};

class GraphSource final : public WholeSource {
 public:
  explicit GraphSource(Selection selection) : selection_(std::make_shared<Selection>(std::move(selection))) {}

  SourceDescription describe(const std::vector<std::string>& /*expected*/) override {
    SourceDescription description{.open_ended = true, .notes = selection_->notes};
    for (const auto& [name, type] : selection_->rows.columns)
      description.columns.push_back({name, parse_type(type)});
    return description;
  }

  std::vector<std::shared_ptr<Split>> splits() override { return {std::make_shared<WholeSplit>(selection_)}; }

  void refresh() override {}

 private:
  std::shared_ptr<const Selection> selection_;
};

std::vector<PropertyInfo> columns_of(const std::vector<std::pair<std::string, const VertexSchema*>>& ids,
                                     const std::vector<PropertyInfo>& properties) {
  std::vector<PropertyInfo> columns;
  for (const auto& [name, label] : ids) {
    for (std::size_t part = 0; const std::string& column : id_columns(name, label->id_type.size()))
      columns.push_back({column, label->id_type[part++]});
  }
  columns.insert(columns.end(), properties.begin(), properties.end());
  return columns;
}

bool is_chosen(const SourceSpec& spec, const std::pair<std::string, std::string>& ends) {
  return (spec.from.empty() || spec.from == ends.first) && (spec.to.empty() || spec.to == ends.second);
}

bool is_absent(const SourceSpec& spec, const GraphSchema& schema) {
  const EdgeSchema* edges = find_label(schema.edges, spec.label);
  return find_label(schema.vertices, spec.label) == nullptr &&
         (edges == nullptr ||
          std::ranges::none_of(edges->ends, [&](const auto& ends) { return is_chosen(spec, ends); }));
}

QueryResult select_edges(const SourceSpec& spec, ScannedGraph& graph, const EdgeSchema& label) {
  std::vector<std::string> all;
  std::vector<std::pair<std::string, std::string>> chosen;
  for (const auto& [from, to] : label.ends) {
    all.push_back(fmt::format("from: {}, to: {}", quote(from), quote(to)));
    if (is_chosen(spec, {from, to})) chosen.emplace_back(from, to);
  }
  if (chosen.size() != 1) {
    throw UsageError(Problem{
        .what = fmt::format("{} joins {}", quote(label.label),
                            chosen.empty() ? "no such vertex labels" : "several pairs of vertex labels"),
        .fix = fmt::format("give the source one of: {}", fmt::join(all, "; "))});
  }
  const VertexSchema* from = find_label(graph.schema().vertices, chosen[0].first);
  const VertexSchema* to = find_label(graph.schema().vertices, chosen[0].second);
  if (from == nullptr || to == nullptr)
    throw DataError(Problem{.what = "the graph changed while it was scanned", .fix = "load again"});
  return {columns_of({{"_from", from}, {"_to", to}}, label.properties),
          [&graph, &label, from, to] { return graph.reader().edges(label, *from, *to); }};
}

QueryResult select_label(const SourceSpec& spec, ScannedGraph& graph) {
  const GraphSchema& schema = graph.schema();
  const VertexSchema* vertices =
      spec.from.empty() && spec.to.empty() ? find_label(schema.vertices, spec.label) : nullptr;
  if (vertices != nullptr)
    return {columns_of({{"_id", vertices}}, vertices->properties),
            [&graph, vertices] { return graph.reader().vertices(*vertices); }};
  if (const EdgeSchema* edges = find_label(schema.edges, spec.label))
    return select_edges(spec, graph, *edges);
  std::vector<std::string> labels;
  std::ranges::transform(schema.vertices, std::back_inserter(labels), &VertexSchema::label);
  std::ranges::transform(schema.edges, std::back_inserter(labels), &EdgeSchema::label);
  throw UsageError(Problem{
      .what = fmt::format("the graph has no {} {}",
                          spec.from.empty() && spec.to.empty() ? "label" : "edge label", quote(spec.label)),
      .fix = suggest(spec.label, labels, "labels")});
}

}  // namespace

std::unique_ptr<Source> open_graph_source(const SourceSpec& spec, const std::shared_ptr<ScannedGraph>& graph,
                                          const SourceOptions& options) {
  std::vector<Problem> problems = check_spelling(spec.spelling);
  if (spec.label.empty() == spec.query.empty())
    problems.push_back({.what = "a graph is read by either a label or a query",
                        .fix = "give one of label: NAME and query: CYPHER"});
  if (!spec.paths.empty() || !spec.table.empty() || !spec.format.empty() || !spec.cursor.empty() ||
      !spec.order_by.empty() || !spec.header.empty())
    problems.push_back({.what = "path, table, format, header, cursor and order_by do not apply to a graph",
                        .fix = "remove them"});
  if (!problems.empty()) throw UsageError(std::move(problems));
  if (!spec.query.empty())
    return std::make_unique<GraphSource>(
        Selection{spec, graph, "query", graph->reader().query(spec.query, spec.split_by)});
  // Neo4j forgets a label when its last element goes.
  if (options.may_be_empty && is_absent(spec, graph->schema()))
    return std::make_unique<GraphSource>(
        Selection{spec, graph, spec.label, {{}, [] { return [] { return std::vector<std::string>(); }; }}});
  return std::make_unique<GraphSource>(
      Selection{spec, graph, spec.label, select_label(spec, *graph), graph->schema().notes});
}

}  // namespace edgemill
