#pragma once

#include <deque>

#include "pipeline/mapping_run.h"
#include "standing/standing.h"

namespace edgemill::pipeline {

// Runs a job into a target, a version for each window, until the input ends or, when following, it is
// stopped.
class Loader {
 public:
  // The target is null if the findings say why. Throws one UsageError with every mistake.
  Loader(const Job& job, const LoadOptions& options, Target* target, Findings& findings);

  LoadReport run();

 private:
  void plan();
  void look_for_input();
  bool has_described_more();
  void follow();
  bool is_held_back();
  bool has_ended() const;
  bool has_work();
  void run_mappings(TargetTransaction& transaction, LoadReport& version);
  void run_window();
  void add_to_total(const LoadReport& version);

  LoadContext load_;
  Target* target_;
  std::optional<Reset> reset_;  // until the first commit
  Plan plan_;
  std::deque<MappingRun> runs_;
  std::optional<standing::StandingTraversals> standing_;
  bool must_commit_ = false;     // the job has changed the graph, even if there is no input
  bool has_new_schema_ = false;  // since the last commit
  std::map<const Source*, Clock::time_point> looked_at_;
  std::map<const Source*, std::string> undescribed_stamps_;
  std::optional<Clock::time_point> held_since_;
  bool is_in_window_ = false;
  std::int64_t commits_ = 0;
  LoadReport total_;
};

}  // namespace edgemill::pipeline
