#include "traversal/links.h"

namespace edgemill::traversal {

std::shared_ptr<const store::Snapshot> own_shards(const std::shared_ptr<const store::Snapshot>& snapshot,
                                                  const RunOptions& options) {
  const Team team = team_for(*snapshot, options);
  if (team.is_alone()) return snapshot;
  const auto own = std::make_shared<store::Snapshot>(*snapshot);
  own->remove_if([&](const store::Part& part) {
    return store::is_adjacency(part.info().kind) && !team.owns_shard(part.info().shard);
  });
  return own;
}

std::vector<const EdgeLabel*> EdgeChoice::labels_in(const store::Snapshot& snapshot) const {
  std::vector<const EdgeLabel*> chosen;
  for (const EdgeLabel& label : snapshot.schema().edges) {
    if (has(label.name)) chosen.push_back(&label);
  }
  return chosen;
}

std::vector<const store::Part*> EdgeChoice::parts(const store::Snapshot& snapshot,
                                                  Direction direction) const {
  std::vector<const store::Part*> chosen;
  for (const auto& [kind, opposite] : {std::pair(store::PartKind::out_edges, Direction::in),
                                       std::pair(store::PartKind::in_edges, Direction::out)}) {
    if (direction == opposite && !undirected) continue;
    std::ranges::copy_if(snapshot.parts(kind), std::back_inserter(chosen),
                         [&](const store::Part* part) { return has(part->info().label); });
  }
  return chosen;
}

}  // namespace edgemill::traversal
