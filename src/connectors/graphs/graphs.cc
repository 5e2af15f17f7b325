#include "connectors/graphs/graphs.h"

#include "connectors/graphs/folder_reader.h"
#include "connectors/hugegraph/hugegraph.h"
#include "connectors/neo4j/neo4j.h"

namespace edgemill {
namespace {

constexpr std::string_view folder_scheme = "graph:";

// Only the scheme is shown, since the rest may hold a password.
[[noreturn]] void refuse(const std::string& url) {
  throw UsageError(Problem{.what = url.substr(0, url.find(':')) + ":// is no graph server",
                           .fix = "give a folder, neo4j://HOST, bolt://HOST or hugegraph://HOST:PORT/GRAPH"});
}

}  // namespace

bool is_graph_url(const std::string& url) {
  return url.starts_with(folder_scheme) || neo4j::is_url(url) || hugegraph::is_url(url);
}

std::unique_ptr<GraphServer> open_graph_server(const std::string& url, const Settings& client,
                                               const std::stop_token& stop) {
  if (neo4j::is_url(url)) return neo4j::open_server(url, client, stop);
  if (!hugegraph::is_url(url)) refuse(url);
  return hugegraph::open_server(url, client, stop);
}

std::unique_ptr<GraphReader> open_graph_reader(const std::string& url, const Settings& client,
                                               const std::filesystem::path& folder,
                                               const std::stop_token& stop) {
  if (url.starts_with(folder_scheme))
    return open_folder_reader((folder / url.substr(folder_scheme.size())).lexically_normal());
  if (neo4j::is_url(url)) return neo4j::open_reader(url, client, stop);
  if (!hugegraph::is_url(url)) refuse(url);
  return hugegraph::open_reader(url, client, stop);
}

}  // namespace edgemill
