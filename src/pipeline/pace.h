#pragma once

#include <algorithm>
#include <cmath>

#include "core/stopwatch.h"
#include "core/threads.h"
#include "edgemill/load.h"

namespace edgemill::pipeline {

// Holds a load to its `max_rate`.
class Pace {
 public:
  explicit Pace(const Rate& rate) : rate_(rate) {}

  // Blocks of about a quarter of a second, so that the target feels no bursts.
  std::int64_t block_bytes(std::int64_t usual) const {
    constexpr double short_row = 32;
    const double bytes = std::min(rate_.rows > 0 ? rate_.rows * short_row : INFINITY,
                                  rate_.bytes > 0 ? rate_.bytes : INFINITY);
    return static_cast<std::int64_t>(std::min(std::max(bytes / 4, 256.0), static_cast<double>(usual)));
  }

  void wait(const Progress& progress, const std::stop_token& stop) {
    const double due = std::max(rate_.rows > 0 ? static_cast<double>(progress.rows) / rate_.rows : 0,
                                rate_.bytes > 0 ? static_cast<double>(progress.bytes) / rate_.bytes : 0);
    if (due == 0) return;
    // Time spent idle is not saved up.
    idle_ = std::max(idle_, seconds_since(start_) - due - 1);
    sleep_unless_stopped(due + idle_ - seconds_since(start_), stop);
  }

 private:
  Rate rate_;
  Clock::time_point start_ = Clock::now();
  double idle_ = 0;
};

}  // namespace edgemill::pipeline
