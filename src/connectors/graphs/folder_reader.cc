#include "connectors/graphs/folder_reader.h"

#include <arrow/api.h>

#include "core/arrow_status.h"
#include "formats/sampled_types.h"
#include "formats/table_writer.h"

namespace edgemill {
namespace {

// `ids` has the name of each id column, and its number of parts.
RowPages pages_of(const Table& table, const std::map<std::string, std::size_t>& ids) {
  const bool has_parts = std::ranges::any_of(ids, [](const auto& id) { return id.second > 1; });
  return [=, format = json_format(table->schema()->field_names())] {
    const auto batch = require(table->Next());
    std::vector<std::string> rows(batch ? batch->num_rows() : 0);
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      format(rows[i], batch->columns(), i);
      if (!has_parts) continue;
      GraphValue row = GraphValue::parse(rows[i]);
      for (const auto& [name, parts] : ids) {
        const GraphValue id = row[name];
        row.erase(name);
        add_id(row, name, id, parts);
      }
      rows[i] = json_of(std::move(row));
    }
    return rows;
  };
}

class FolderReader final : public GraphReader {
 public:
  explicit FolderReader(const std::filesystem::path& folder) : folder_(folder), graph_(folder) {}

  GraphSchema scan(std::int64_t /*sample*/) override {
    GraphSchema schema{.source = std::filesystem::absolute(folder_)};
    const GraphInfo info = graph_.info();
    for (const VertexLabelInfo& label : info.vertices)
      schema.vertices.push_back({label.name, label.count, label.id_type, label.properties});
    for (const EdgeLabelInfo& label : info.edges) {
      // The values of a key that is no property are not kept.
      const bool has_key = label.key && std::ranges::all_of(*label.key, [&](const std::string& part) {
                             return find_named(label.properties, part) != nullptr;
                           });
      schema.edges.push_back(
          {label.name, label.count, label.ends, has_key ? label.key : std::nullopt, label.properties});
    }
    return schema;
  }

  RowPages vertices(const VertexSchema& label) override {
    return pages_of(graph_.vertices(label.label), {{"_id", label.id_type.size()}});
  }

  RowPages edges(const EdgeSchema& label, const VertexSchema& from, const VertexSchema& to) override {
    return pages_of(graph_.edges(label.label, from.label, to.label),
                    {{"_from", from.id_type.size()}, {"_to", to.id_type.size()}});
  }

  QueryResult query(const std::string& /*cypher*/, const std::string& /*key*/) override {
    throw UsageError(Problem{.what = "only Neo4j takes a query",
                             .fix = "give label: NAME, and choose among its rows by a rule"});
  }

 private:
  std::filesystem::path folder_;
  Graph graph_;
};

}  // namespace

std::unique_ptr<GraphReader> open_folder_reader(const std::filesystem::path& folder) {
  return std::make_unique<FolderReader>(folder);
}

}  // namespace edgemill
