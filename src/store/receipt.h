// What a cluster's task hands in. It numbered the vertices that it made as if it were alone, and the driver
// numbers them again, task after task, which gives the numbers of a load in one process.
#pragma once

#include "store/row_part_writer.h"
#include "store/task_stage.h"
#include "store/vertex_maker.h"

namespace edgemill::store {

struct Receipt {
  RowRun rows;
  std::optional<SegmentRef> repeats;
  std::uint64_t first_made = 0;
  std::vector<PartInfo> made;  // ids parts
};

// In the task, once its makers have finished. `first_made` was the stage's next vertex when it began.
std::string make_receipt(Stage& stage, RowPartWriter& rows, std::uint64_t first_made);

// The final numbers of the vertices that it made, from `first_made` on.
std::vector<VertexNumber> number_again(const Stage& stage, const Receipt& receipt,
                                       const std::function<VertexMaker&(const std::string& label)>& maker_of);

// Has the cluster rewrite the edge rows of each receipt with those numbers.
void renumber_ends(Stage& stage, std::vector<Receipt>& receipts,
                   const std::function<VertexMaker&(const std::string& label)>& maker_of);
// One task of that.
std::string renumber_run(std::string_view common, std::string_view task, const LoadOptions& options);

}  // namespace edgemill::store
