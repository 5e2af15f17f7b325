#include "edgemill/graph.h"

#include <arrow/type.h>

#include "edgemill/detail/team.h"
#include "standing/result_table.h"
#include "store/catalog.h"
#include "store/snapshot_copy.h"
#include "store/store_target.h"
#include "store/tables.h"
#include "store/verify.h"

namespace edgemill {
namespace {

std::vector<PropertyInfo> describe(const std::vector<Property>& properties) {
  std::vector<PropertyInfo> described;
  described.reserve(properties.size());
  for (const Property& property : properties) described.push_back({property.name, type_name(*property.type)});
  return described;
}

store::Folder local_folder(const std::filesystem::path& folder) {
  // The rest of a URL may hold a password.
  if (folder.string().find("://") != std::string::npos)
    throw UsageError(Problem{.what = "this takes a graph's folder, not a URL",
                             .fix = "`edgemill init URL` drafts a job that copies a server's graph"});
  return {&local_file_system(), folder};
}

}  // namespace

Graph::Graph(const std::filesystem::path& folder, std::optional<std::int64_t> version)
    : snapshot_(store::Catalog(local_folder(folder)).read_snapshot(version)) {}

Graph open_together(Ranks& ranks, const std::filesystem::path& folder, std::optional<std::int64_t> version) {
  std::shared_ptr<const store::Snapshot> snapshot;
  const auto is_own = [&](const store::PartInfo& part) {
    return !store::is_adjacency(part.kind) || detail::Team(&ranks, {}).owns_shard(part.shard);
  };
  if (ranks.rank() == 0) snapshot = store::Catalog(local_folder(folder)).read_snapshot(version, is_own);
  const auto copy = detail::Team(&ranks, {}).from(0, snapshot ? copy_of(*snapshot) : store::SnapshotCopy());
  if (snapshot) return Graph(snapshot);
  snapshot = store::CopyReader().open(copy);
  for (const auto& part : snapshot->parts()) {
    if (is_own(part->info())) part->pin();
  }
  return Graph(snapshot);
}

GraphInfo Graph::info() const {
  store::Manifest manifest = snapshot_->manifest();
  GraphInfo info{
      .version = manifest.version, .committed_at = manifest.committed_at, .shards = manifest.shards};
  for (const VertexLabel& label : manifest.schema.vertices) {
    auto& added = info.vertices.emplace_back(label.name, manifest.vertex_counts[label.name]);
    for (const IdPartType part : label.id_type) added.id_type.emplace_back(id_part_name(part));
    added.properties = describe(label.properties);
  }
  for (const EdgeLabel& label : manifest.schema.edges) {
    info.edges.push_back({label.name, manifest.edge_counts[label.name], label.ends,
                          describe(label.properties),
                          label.key ? std::optional(names_of(*label.key)) : std::nullopt});
  }
  for (const auto& [name, standing] : manifest.traversals) info.traversals.push_back(name);
  for (const auto& part : snapshot_->parts()) {
    if (part->info().kind == store::PartKind::changes) continue;
    if (part->info().kind == store::PartKind::rejects)
      info.rejected += static_cast<std::int64_t>(part->info().count);
    for (const auto& [role, segment] : part->info().segments) info.bytes += segment.stored_bytes();
  }
  return info;
}

Table Graph::vertices(const std::string& label) const { return store::vertex_table(snapshot_, label); }
Table Graph::edges(const std::string& label) const { return store::edge_table(snapshot_, label); }
Table Graph::edges(const std::string& label, const std::string& from, const std::string& to) const {
  return store::edge_table(snapshot_, label, std::pair(from, to));
}
Table Graph::rejects() const { return store::reject_table(snapshot_); }
Table Graph::result(const std::string& traversal) const {
  return standing::result_table(snapshot_, traversal, false);
}
Table Graph::changes(const std::string& traversal) const {
  return standing::result_table(snapshot_, traversal, true);
}
VerifyReport Graph::verify() const { return store::verify(*snapshot_); }

Table history(const std::filesystem::path& folder) {
  store::Catalog catalog(local_folder(folder));
  return store::history_table(catalog);
}

CompactReport compact(const std::filesystem::path& folder, const CompactOptions& options) {
  return store::compact(local_folder(folder), options);
}

}  // namespace edgemill
