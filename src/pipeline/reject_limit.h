#pragma once

#include <optional>

#include "edgemill/load.h"

namespace edgemill::pipeline {

// Fails a mapping that rejects too much. The verdict depends on the rows alone, not on where blocks end.
class RejectGuard {
 public:
  explicit RejectGuard(std::optional<RejectLimit> limit) : limit_(limit) {}

  void restart() { *this = RejectGuard(limit_); }

  // Call these in the order of the input; each throws DataError. `row` counts the mapping's rows from 0.
  void add_reject(std::int64_t row, const MappingReport& report);
  void add_rows_up_to(std::int64_t read, const MappingReport& report);
  // With `may_reject_all`, a limit that is a count stands alone.
  void finish(const MappingReport& report, bool may_reject_all) const;

 private:
  void judge(std::int64_t read, bool is_enough_for_percentage, const MappingReport& report) const;

  std::optional<RejectLimit> limit_;
  std::int64_t rejected_ = 0;
  bool has_enough_rows_ = false;
};

}  // namespace edgemill::pipeline
