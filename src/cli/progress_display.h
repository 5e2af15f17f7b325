#pragma once

#include <chrono>

#include "edgemill/load.h"

namespace edgemill::cli {

// A load's progress on standard error: a bar on a terminal, and an occasional line elsewhere. A quick load
// shows neither. Destroying it erases the bar.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void update(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  bool has_bar_ = false;
  bool shows_indexing_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_shown_ = started_;
};

}  // namespace edgemill::cli
