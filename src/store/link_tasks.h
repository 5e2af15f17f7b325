// link_edges() on a cluster. Senders read the ends of the stored rows and deal them out by shard. For each
// shard and direction, one receiver sorts what it gets and writes the part. Properties are not shuffled.
#pragma once

#include "store/row_part_writer.h"

namespace edgemill::store {

void link_in_tasks(Stage& stage, RowPartWriter& rows);

// An Arrow batch for each receiver, or nothing where it has no edge.
std::vector<std::string> send_links(std::string_view common, std::string_view task);
std::string receive_links(std::string_view common, int receiver, const NextBatch& next,
                          const LoadOptions& options);

}  // namespace edgemill::store
