// The labels of a graph on a server or in a folder; docs/servers.md has the files' form.
#pragma once

#include "edgemill/draft.h"
#include "edgemill/graph.h"

namespace edgemill {

struct VertexSchema {
  std::string label;
  std::optional<std::int64_t> count;
  std::vector<std::string> id_type;  // string or int64, for each part
  std::vector<PropertyInfo> properties;
};

struct EdgeSchema {
  std::string label;
  std::optional<std::int64_t> count;
  std::vector<std::pair<std::string, std::string>> ends;
  std::optional<std::vector<std::string>> key;  // properties, as in EdgeMapping
  std::vector<PropertyInfo> properties;
};

struct GraphSchema {
  std::string source;       // where it was found, with no password
  bool is_sampled = false;  // if so, a rare property may be missing
  std::vector<VertexSchema> vertices;
  std::vector<EdgeSchema> edges;
  std::vector<std::string> notes;
};

inline constexpr std::int64_t usual_sample = 10'000;

// `target` is a folder or a server's URL. Where the graph declares no schema, it looks at `sample` elements
// of each label; 0 means all.
GraphSchema scan(const std::string& target, std::int64_t sample = usual_sample);

std::string to_yaml(const GraphSchema& schema);
std::string to_xml(const GraphSchema& schema);
// Either of those. Throws UsageError.
GraphSchema read_schema(const std::filesystem::path& file);

// A job that fills those labels: from the schema's own source, or else from one graph or from a file for
// each.
JobDraft draft_job(const GraphSchema& schema, const std::vector<std::string>& sources,
                   const std::filesystem::path& job_file);

}  // namespace edgemill
