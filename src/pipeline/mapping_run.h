#pragma once

#include "pipeline/feed.h"
#include "pipeline/pace.h"
#include "pipeline/reject_limit.h"

namespace edgemill::pipeline {

// What the mappings of one load share.
struct LoadContext {
  const Job& job;
  const LoadOptions& options;
  Findings& findings;
  std::string job_identity;
  Pace pace;
  Progress progress;
  Clock::time_point window_start;
};

// The writers that still need MappingWriter::settle, each with its mapping's name.
using Unsettled = std::vector<std::pair<std::string, std::unique_ptr<MappingWriter>>>;

// One mapping through all the windows of a load. The plan and the context must outlive it.
class MappingRun {
 public:
  MappingRun(const MappingPlan& plan, Positions known, LoadContext& load);

  const MappingPlan& plan() const { return plan_; }
  Feed& feed() { return feed_; }
  bool has_work();

  // Streams the next window through the mapping into the transaction, on all threads. `rows` is as for
  // Feed::open_window. Sets `has_read` if it took input that must not be taken again.
  MappingReport run_window(TargetTransaction& transaction, std::optional<std::int64_t> rows, bool& has_read,
                           Unsettled& unsettled);
  // For a cluster's task: streams all that is queued, and judges no reject. Each comes with its row's number.
  using KeepReject = std::function<void(const Reject&, std::int64_t row)>;
  const MappingReport& run_task(MappingWriter& writer, const KeepReject& keep);
  // Whether the last run_window() stopped early, to wind up or so that a remote load can record how far it
  // has come.
  bool is_paused() const { return is_paused_; }
  // Call it once the transaction of the last run_window() is committed.
  void committed() { unsaved_.reset(); }

 private:
  struct Work;
  using NextPiece = std::function<std::optional<Piece>()>;

  std::vector<Reject> take_rejects(TargetTransaction& transaction, bool is_mirror_turn);
  void replay(TargetTransaction& transaction, MappingWriter& writer, std::vector<Reject> rejects);
  void spread(TargetTransaction& transaction, MappingWriter& writer);
  void stream(MappingWriter& writer, const NextPiece& next, const KeepReject& keep, bool is_judged);
  void write(Work& work, const KeepReject& keep, bool is_judged);
  KeepReject keeper(TargetTransaction& transaction, bool is_judged);
  void add_rows(const Counts& counts, std::int64_t elements, bool is_judged);
  bool has_rows();
  void note_late_columns(Rows& rows);
  void show_progress(bool is_indexing) const;

  const MappingPlan& plan_;
  LoadContext& load_;
  bool must_open_;  // an SQL table is created, and its statements run, even if no row comes
  bool is_spread_;  // over a cluster's tasks
  Feed feed_;
  RejectGuard guard_;
  MappingReport judged_;  // all that the guard has seen
  MappingReport window_;
  std::optional<MappingState> unsaved_;
  std::set<std::string> late_columns_;
  std::exception_ptr verdict_;  // too many rejects, to be thrown once this version is committed
  bool must_retry_;
  bool is_mirror_turn_ = false;
  bool is_paused_ = false;
};

}  // namespace edgemill::pipeline
