#include "api/json_report.h"

#include <nlohmann/json.hpp>

namespace edgemill {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

void add_counts(Json& json, const Counts& counts) {
  json["read"] = counts.read;
  json["loaded"] = counts.loaded;
  json["rejected"] = counts.rejected;
  json["skipped"] = counts.skipped;
  json["created"] = counts.created;
  json["updated"] = counts.updated;
  json["deleted"] = counts.deleted;
}

Json property_types(const std::vector<PropertyInfo>& properties) {
  Json types = Json::object();
  for (const PropertyInfo& property : properties) types[property.name] = property.type;
  return types;
}

}  // namespace

std::string to_json(const LoadReport& report) {
  Json json;
  json["version"] = report.version;
  json["changed"] = report.changed;
  add_counts(json, report.counts);
  json["seconds"] = report.seconds;
  json["mappings"] = Json::object();
  for (const MappingReport& mapping : report.mappings)
    add_counts(json["mappings"][mapping.name], mapping.counts);
  json["notes"] = report.notes;
  return dump(json);
}

std::string to_json(const GraphInfo& info) {
  Json json;
  json["version"] = info.version;
  json["committed_at"] = info.committed_at;
  json["vertices"] = Json::object();
  json["edges"] = Json::object();
  json["rejected"] = info.rejected;
  json["bytes"] = info.bytes;
  json["shards"] = info.shards;
  Json vertices = Json::object();
  for (const VertexLabelInfo& label : info.vertices) {
    json["vertices"][label.name] = label.count;
    vertices[label.name] = {{"id_type", label.id_type}, {"properties", property_types(label.properties)}};
  }
  Json edges = Json::object();
  for (const EdgeLabelInfo& label : info.edges) {
    json["edges"][label.name] = label.count;
    edges[label.name] = {{"ends", label.ends}, {"properties", property_types(label.properties)}};
  }
  json["traversals"] = info.traversals;
  json["schema"] = {{"vertices", vertices}, {"edges", edges}};
  return dump(json);
}

}  // namespace edgemill
