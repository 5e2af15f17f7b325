// For a target that adds to another: whatever is not overridden is passed on.
#pragma once

#include "core/target.h"

namespace edgemill {

class WrappedTransaction : public TargetTransaction {
 public:
  explicit WrappedTransaction(std::unique_ptr<TargetTransaction> inner) : inner_(std::move(inner)) {}

  void reject(const MappingShape& mapping, const Reject& row) override { inner_->reject(mapping, row); }
  void take_rejects(const std::string& mapping, const std::function<bool(std::string_view)>& is_chosen,
                    const std::function<void(Reject)>& each) override {
    inner_->take_rejects(mapping, is_chosen, each);
  }
  void remember(const std::string& mapping, const MappingState& state) override {
    inner_->remember(mapping, state);
  }
  store::Stage* stage() override { return inner_->stage(); }
  void commit(const Counts& counts) override { inner_->commit(counts); }

 protected:
  std::unique_ptr<TargetTransaction> inner_;
};

class WrappedTarget : public Target {
 public:
  explicit WrappedTarget(std::unique_ptr<Target> inner) : inner_(std::move(inner)) {}

  std::int64_t version() const override { return inner_->version(); }
  Graph graph() const override { return inner_->graph(); }
  Schema schema() const override { return inner_->schema(); }
  MappingStates mapping_states() const override { return inner_->mapping_states(); }
  bool reshard() override { return inner_->reshard(); }
  void tidy(const std::optional<Retention>& keep) override { inner_->tidy(keep); }
  std::string server() const override { return inner_->server(); }
  int edge_block_factor() const override { return inner_->edge_block_factor(); }
  void add_outside_labels(Schema& planned) override { inner_->add_outside_labels(planned); }
  std::vector<Problem> vet(const Schema& planned, const std::vector<MappingShape>& mappings,
                           bool is_reload) override {
    return inner_->vet(planned, mappings, is_reload);
  }

 protected:
  std::unique_ptr<Target> inner_;
};

}  // namespace edgemill
