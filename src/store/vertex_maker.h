#pragma once

#include <shared_mutex>

#include "store/stage.h"

namespace edgemill::store {

// Adds nothing for an empty table.
void add_ids_part(Stage& stage, const std::string& label, const std::shared_ptr<const IdTableBuilder>& ids);

// The vertices of one label that one mapping creates.
class VertexMaker {
 public:
  VertexMaker(Stage& stage, std::string label) : stage_(stage), label_(std::move(label)) {}

  // Numbers those pending ids that were made so far. Any thread may call it.
  void find(IdBatch& batch) const;

  // Hold this while calling make(), and call that in the order of the input.
  [[nodiscard]] std::unique_lock<std::shared_mutex> lock() { return std::unique_lock(mutex_); }
  // Numbers id `i`, making its vertex if it is new.
  void make(IdBatch& batch, std::size_t i);

  // The same for one key.
  VertexNumber make(std::string_view key, std::uint32_t tag);

  // Adds the vertices to the stage and returns how many there are.
  std::int64_t finish();

 private:
  Stage& stage_;
  std::string label_;
  mutable std::shared_mutex mutex_;
  std::shared_ptr<IdTableBuilder> made_ = std::make_shared<IdTableBuilder>();
};

}  // namespace edgemill::store
