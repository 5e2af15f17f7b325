// A snapshot's contents as tables, in the shapes that edgemill/graph.h describes.
#pragma once

#include <functional>
#include <span>

#include "edgemill/graph.h"
#include "store/snapshot.h"

namespace edgemill::store {

class Catalog;

// These throw UsageError, with a suggestion, for an unknown label.
const VertexLabel& vertex_label(const Snapshot& snapshot, std::string_view name);
const EdgeLabel& edge_label(const Snapshot& snapshot, std::string_view name);

Table vertex_table(std::shared_ptr<const Snapshot> snapshot, const std::string& label);
Table edge_table(std::shared_ptr<const Snapshot> snapshot, const std::string& label,
                 const std::optional<std::pair<std::string, std::string>>& between = {});
Table reject_table(std::shared_ptr<const Snapshot> snapshot);
Table history_table(Catalog& catalog);

// A table whose batches come from `next`, until it returns no columns.
Table make_table(arrow::FieldVector fields, std::function<arrow::ArrayVector()> next);

// Hands out a set's members a batch at a time.
class NumberBatches {
 public:
  explicit NumberBatches(Bitmap numbers) : numbers_(std::move(numbers)) {}
  // Empty at the end.
  std::span<const std::uint64_t> next();

 private:
  Bitmap numbers_;
  std::uint64_t at_ = 0;
  std::vector<std::uint64_t> batch_;
};

}  // namespace edgemill::store
