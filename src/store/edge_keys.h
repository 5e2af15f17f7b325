// Edges that have a key. Rows with the same ends lie side by side once they are sorted for the adjacency,
// so repeats are found there and need no table of their own.
#pragma once

#include <array>

#include "store/adjacency.h"
#include "store/column.h"
#include "store/link_sort.h"
#include "store/row_part_writer.h"

namespace edgemill::store {

// A 128-bit hash of each element's key values, for key_column.
std::shared_ptr<arrow::Array> hash_edge_keys(const arrow::ArrayVector& key);
Type edge_key_type();

class RepeatFinder {
 public:
  // `new_rows` are not in the snapshot yet, and `stored` are its label's adjacencies, in the direction of the
  // links. All must outlive this.
  RepeatFinder(const Snapshot& snapshot, const Part& new_rows, const std::vector<const Part*>& stored);

  // Moves the sorted links that create an edge to the front and returns them. The others are added to
  // `repeats`. Any thread may call it.
  std::span<Link> remove_repeats(std::span<Link> links, std::vector<Repeat>& repeats) const;

 private:
  EdgeNumber first_new_;
  std::vector<Adjacency> stored_;
  Column keys_;
};

}  // namespace edgemill::store
