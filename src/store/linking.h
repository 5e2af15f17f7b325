// From a mapping's edge rows to their adjacencies.
#pragma once

#include "store/link_sort.h"
#include "store/row_part_writer.h"

namespace edgemill::store {

// A batch of edge rows, numbered from the first of `rows`.
EdgeBatch ends_of(const RowSegment& rows, std::size_t batch);

// Adds both directions to the stage, and tells `rows` which of them repeat an edge.
void link_edges(Stage& stage, RowPartWriter& rows);

// One direction of some of `new_rows`, sorted by `from` or by `to`. Unless `on_repeat` is empty, it is told
// of the rows that repeat an edge, which are left out.
std::vector<PartInfo> link_one_way(Stage& stage, LinkSorter& sorter, const Part& new_rows,
                                   const EdgeList& edges, Direction direction,
                                   const std::function<void(const Repeat&)>& on_repeat);

bool has_key(const Snapshot& snapshot, const Part& edge_rows);

}  // namespace edgemill::store
