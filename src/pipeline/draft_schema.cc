// Scanning a graph, and drafting the job that fills a schema's labels.
#include <fmt/format.h>

#include "connectors/graphs/graphs.h"
#include "core/names.h"
#include "pipeline/draft_names.h"
#include "pipeline/draft_schema.h"
#include "pipeline/draft_yaml.h"

namespace edgemill {
namespace draft {
namespace {

namespace fs = std::filesystem;

bool is_server(const std::string& source) { return source.find("://") != std::string::npos; }

class SchemaDraft {
 public:
  // With no graph, each label has a file.
  SchemaDraft(const GraphSchema& schema, const std::string& graph, std::vector<std::string> files,
              fs::path job_file)
      : schema_(schema),
        files_(std::move(files)),
        job_file_(std::move(job_file)),
        into_(job_file_.stem().string() + ".graph") {
    if (graph.empty()) return;
    const std::string folder = is_server(graph) ? "" : path_from(job_file_, graph);
    if (fs::path(folder) / "" == fs::path(into_) / "") into_ = "copy-of-" + into_;
    login_ = "&graph\n      " +
             (is_server(graph) ? fmt::format("url: {}  # a password comes from {}_PASSWORD", scalar(graph),
                                             graph.starts_with("hugegraph") ? "HUGEGRAPH" : "NEO4J")
                               : "graph: " + scalar(folder));
    draft_.notes = schema.notes;
  }

  JobDraft write() {
    if (schema_.vertices.empty())
      throw UsageError(
          Problem{.what = "the graph has no vertex labels, so there is nothing to draft a job from"});
    if (schema_.is_sampled)
      draft_.notes.emplace_back(
          "the properties come from a sample, so a rare one may be missing; `edgemill scan --sample 0` looks "
          "at all");
    std::string mappings = "\nvertices:\n";
    for (const VertexSchema& label : schema_.vertices) {
      mappings += fmt::format("  - label: {}\n    source: {}\n    id: {}\n    id_type: {}\n{}",
                              scalar(label.label), add_source(label.label, label.label, ""),
                              one_or_list(id_columns("_id", label.id_type.size())),
                              one_or_list(label.id_type), rest_of(label.properties));
      draft_.mappings.push_back("vertices " + label.label);
    }
    if (!schema_.edges.empty()) mappings += "\nedges:\n";
    for (const EdgeSchema& label : schema_.edges) {
      for (const auto& [from, to] : label.ends) mappings += edges(label, from, to);
    }
    for (const std::string& file : files_)
      draft_.notes.push_back(printable(file) + " is named like no label, and is left out");
    draft_.yaml =
        "# Drafted by `edgemill init` from a graph's schema; docs/servers.md explains it.\n# Each load makes "
        "the target equal to the sources.\n";
    for (const std::string& note : draft_.notes) draft_.yaml += fmt::format("# Check: {}\n", printable(note));
    draft_.yaml += fmt::format("into: {}\n\nsources:\n{}{}", scalar(into_), sources_, mappings);
    return std::move(draft_);
  }

 private:
  std::string add_source(const std::string& wanted, const std::string& label, const std::string& choice) {
    const std::string name = claim_name(wanted, taken_);
    if (!login_.empty()) {
      sources_ += fmt::format("  {}:\n    <<: {}\n    label: {}\n{}", scalar(name),
                              std::exchange(login_, "*graph"), scalar(label), choice);
      return scalar(name);
    }
    const auto file = std::ranges::find_if(files_, [&](const fs::path& path) {
      return fold_name(path.filename().string()).starts_with(fold_name(name) + '.');
    });
    if (file == files_.end())
      draft_.notes.push_back(fmt::format("no file is named after {}; give its source a path", quote(name)));
    sources_ += fmt::format("  {}: {{path: {}, blob_format: base64}}\n", scalar(name),
                            scalar(file == files_.end() ? name + ".csv" : path_from(job_file_, *file)));
    if (file != files_.end()) files_.erase(file);
    return scalar(name);
  }

  static std::string rest_of(const std::vector<PropertyInfo>& properties) {
    std::string text =
        properties.empty() ? "    mode: mirror\n    properties: {}\n" : "    mode: mirror\n    properties:\n";
    for (const auto& [name, type] : properties)
      text += fmt::format("      {}: {}\n", scalar(name), scalar(type));
    return text;
  }

  std::string end(const EdgeSchema& edge, const std::string& label, const std::string& column) const {
    const VertexSchema* vertices = find_label(schema_.vertices, label);
    if (vertices == nullptr)
      throw UsageError(Problem{.what = fmt::format("{} joins {}, which is no vertex label of the schema",
                                                   quote(edge.label), quote(label)),
                               .fix = "add it, or remove that pair of ends"});
    return fmt::format("{{label: {}, id: {}}}", scalar(label),
                       one_or_list(id_columns(column, vertices->id_type.size())));
  }

  std::string edges(const EdgeSchema& label, const std::string& from, const std::string& to) {
    const std::string source =
        add_source(label.ends.size() == 1 ? label.label : fmt::format("{}_{}_{}", label.label, from, to),
                   label.label, fmt::format("    from: {}\n    to: {}\n", scalar(from), scalar(to)));
    draft_.mappings.push_back(fmt::format("edges {}: {} -> {}", label.label, from, to));
    return fmt::format("  - label: {}\n    source: {}\n    from: {}\n    to: {}\n{}{}", scalar(label.label),
                       source, end(label, from, "_from"), end(label, to, "_to"),
                       label.key ? fmt::format("    key: {}\n", list(*label.key)) : "",
                       rest_of(label.properties));
  }

  const GraphSchema& schema_;
  std::vector<std::string> files_;  // those that no label has yet
  fs::path job_file_;
  std::string into_;
  std::string login_;
  std::string sources_;
  std::vector<std::string> taken_;
  JobDraft draft_;
};

}  // namespace

bool is_graph(const std::string& source) {
  std::error_code ignored;
  return (is_graph_url(source) && is_server(source)) || fs::exists(fs::path(source) / "catalog.db", ignored);
}

}  // namespace draft

GraphSchema scan(const std::string& target, std::int64_t sample) {
  return open_graph_reader(draft::is_server(target) ? target : "graph:" + target, {}, "", {})->scan(sample);
}

JobDraft draft_job(const GraphSchema& schema, const std::vector<std::string>& sources,
                   const std::filesystem::path& job_file) {
  if (sources.size() == 1 && draft::is_graph(sources[0]))
    return draft::SchemaDraft(schema, scan(sources[0], 1).source, {}, job_file).write();
  return draft::SchemaDraft(schema, sources.empty() ? schema.source : "", sources, job_file).write();
}

}  // namespace edgemill
