// What makes running a job again safe: a mapping's input, as blocks, less what the target has seen.
#pragma once

#include <deque>
#include <list>
#include <set>
#include <span>

#include "pipeline/plan.h"

namespace edgemill::pipeline {

// One split on its way through a load.
struct Input {
  Unread unread;
  std::unique_ptr<SplitReader> reader;
  Position end;           // once the reader is closed
  std::int64_t rows = 0;  // as Position::rows
  std::uint64_t rows_hash = 0;
  std::int64_t bytes_counted = 0;
  int pieces_waiting = 0;  // cut, and not yet written
  bool has_blocks = false;
};

// Some rows of an input, decoded or not.
struct Piece {
  std::shared_ptr<Input> input;
  std::unique_ptr<Block> block;
  std::shared_ptr<Rows> rows;
  std::int64_t bytes = 0;  // for progress
};

// For Position::rows_hash: a hash of each row's values, and their sum in order.
std::vector<std::uint64_t> hash_values(const Rows& rows);
std::uint64_t add_hashes(std::uint64_t total, std::span<const std::uint64_t> rows);

class InputQueue {
 public:
  // The plan and the findings must outlive it.
  InputQueue(const MappingPlan& plan, Positions known, const LoadOptions& options, Findings& findings);

  // Queues what the source has gained or changed. Call it only when no piece is waiting. Input that is not
  // safe to read again is a mistake.
  void refresh();
  // Whether refresh() left out a file that is still being written.
  bool is_waiting() const { return is_waiting_; }
  bool is_empty() const { return queue_.empty(); }
  std::int64_t bytes() const;
  // Whether an earlier load stopped in the middle of this input.
  bool resumes() const { return resumes_; }

  // Makes a mirror read its source at the next refresh(), even if that has not changed.
  void forget_stamps() { stamps_.clear(); }
  // For a mirror: whether all of its source is queued, to be read once more.
  bool take_mirror_turn() { return std::exchange(is_mirror_turn_, false); }
  // The inputs that changed in place since the last call.
  std::set<std::string> take_changed() { return std::exchange(changed_, {}); }

  // For a cluster's driver: takes all that is queued, none of which may be begun, and says where each ended.
  std::vector<Unread> take_all();
  void finish(const std::string& name, const Position& end) { known_[name] = unsaved_[name] = end; }
  // For its tasks, in place of refresh().
  void add(Unread unread);

  // The next block, if there is one.
  std::optional<Piece> cut();
  // What has moved since the last call, going by each input's `rows`.
  Positions take_positions();

 private:
  std::vector<std::shared_ptr<Split>> find_stirred();
  void free_old_names(const std::set<std::string>& hashes);
  void refresh_mirror();
  bool starts_with(const Split& split, const Position& position) const;
  void refuse_doubling(const Split& split);
  void queue(Unread unread);
  std::unique_ptr<Block> read(Input& input);
  void set_aside(const std::shared_ptr<Input>& input);
  Position position_of(Input& input) const;

  const MappingPlan& plan_;
  Findings& findings_;
  ReadRequest request_;
  std::stop_token stop_;
  Positions known_;
  Positions unsaved_;
  std::map<std::string, std::string> stamps_;  // by split, as last seen
  std::deque<std::shared_ptr<Input>> queue_;
  std::vector<std::shared_ptr<Input>> moving_;  // opened, and not yet at rest
  std::list<std::shared_ptr<Input>> tails_;     // open at the end of a growing file, the latest last
  std::set<std::string> changed_;
  bool has_refreshed_ = false;
  bool is_waiting_ = false;
  bool is_mirror_turn_ = false;
  bool resumes_ = false;
};

}  // namespace edgemill::pipeline
