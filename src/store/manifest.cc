#include "store/manifest.h"

#include <arrow/type.h>
#include <nlohmann/json.hpp>

using nlohmann::json;

namespace edgemill {

NLOHMANN_JSON_SERIALIZE_ENUM(IdPartType, {{IdPartType::string, "string"}, {IdPartType::int64, "int64"}})

static void to_json(json& out, const Property& property) {
  out = {{"name", property.name}, {"type", type_name(*property.type)}};
}

static void from_json(const json& in, Property& property) {
  property = {in.at("name"), parse_type(in.at("type").get<std::string>())};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VertexLabel, name, id_type, properties, made_by_edges)

static void to_json(json& out, const EdgeLabel& label) {
  out = {{"name", label.name}, {"ends", label.ends}, {"properties", label.properties}};
  if (label.key) out["key"] = *label.key;
}

static void from_json(const json& in, EdgeLabel& label) {
  in.at("name").get_to(label.name);
  in.at("ends").get_to(label.ends);
  in.at("properties").get_to(label.properties);
  if (in.contains("key")) label.key = in.at("key").get<std::vector<Property>>();
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schema, vertices, edges)

namespace store {

NLOHMANN_JSON_SERIALIZE_ENUM(PartKind, {{PartKind::ids, "ids"},
                                        {PartKind::vertex_rows, "vertex_rows"},
                                        {PartKind::edge_rows, "edge_rows"},
                                        {PartKind::out_edges, "out_edges"},
                                        {PartKind::in_edges, "in_edges"},
                                        {PartKind::deleted_vertices, "deleted_vertices"},
                                        {PartKind::deleted_edges, "deleted_edges"},
                                        {PartKind::deleted_links, "deleted_links"},
                                        {PartKind::rejects, "rejects"},
                                        {PartKind::results, "results"},
                                        {PartKind::changes, "changes"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SegmentRef, file, offset, bytes, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartInfo, kind, label, mapping, shard, shards, first, end, count,
                                   whole_count, first_link, columns, segments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StandingInfo, definition, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, version, committed_at, shards, schema, vertex_counts,
                                   edge_counts, next_vertex, next_edge, next_link, load_counts, mirrored,
                                   traversals, parts)

namespace {

template <class T>
T parse(const std::string& text) {
  try {
    return json::parse(text).get<T>();
  } catch (const std::exception& error) {
    throw std::invalid_argument(error.what());
  }
}

}  // namespace

std::string to_text(const PartInfo& part) { return json(part).dump(); }
std::string to_text(const Manifest& manifest) { return json(manifest).dump(); }

PartInfo parse_part(const std::string& text) { return parse<PartInfo>(text); }
Manifest parse_manifest(const std::string& text) { return parse<Manifest>(text); }

}  // namespace store
}  // namespace edgemill
