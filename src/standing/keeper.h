#pragma once

#include <functional>
#include <memory>

#include "algorithms/algorithms.h"
#include "edgemill/graph_edits.h"
#include "edgemill/job.h"
#include "store/result_log.h"

namespace edgemill::standing {

// One version on its way to being committed.
struct Round {
  store::Stage& stage;
  std::shared_ptr<const store::Snapshot> before;  // the empty graph where the answer starts afresh
  std::shared_ptr<const store::Snapshot> after;
  std::function<void(const GraphEdits&)> apply;
  bool is_filtered = false;  // `after` hides edges, so it differs from `before` by more than its new parts
  Ranks* ranks = nullptr;

  bool is_first() const { return before->manifest().version == 0; }
  // Whether following the changes is likely to cost less than starting again.
  bool is_small() const;
  // How many edges an update may visit before it does start again.
  std::int64_t budget() const;
};

// Keeps one traversal's answer current through a load.
class Keeper {
 public:
  virtual ~Keeper() = default;
  // As store::StandingInfo::shape.
  virtual std::string shape() const = 0;
  // Whether it can continue a log that has such payloads.
  virtual bool can_continue(const std::shared_ptr<const store::Snapshot>& /*graph*/,
                            const arrow::FieldVector& /*payload*/) const {
    return true;
  }
  // The part that brings the log up to date.
  virtual store::PartInfo update(const Round& round) = 0;
  virtual void close() {}
};

// Says in each of its problems which traversal failed.
void name_traversal(Error& error, const std::string& name);

// The spec must outlive the keeper.
std::unique_ptr<Keeper> make_vertex_keeper(const TraversalSpec& spec, const algorithms::Algorithm& algorithm);
std::unique_ptr<Keeper> make_ring_keeper(const TraversalSpec& spec);
std::unique_ptr<Keeper> make_path_keeper(const TraversalSpec& spec);
std::unique_ptr<Keeper> make_program_keeper(const TraversalSpec& spec);

}  // namespace edgemill::standing
