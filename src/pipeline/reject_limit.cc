#include "pipeline/reject_limit.h"

#include <cmath>

#include <fmt/format.h>

#include "core/names.h"

namespace edgemill::pipeline {
namespace {

// Before this many rows, a percentage says little about the rest.
constexpr std::int64_t enough_rows = 10'000;

[[noreturn]] void fail_mapping(const MappingReport& report, const std::string& what, std::string fix) {
  std::vector<Problem> problems = report.first_rejects;
  for (Problem& problem : problems) problem.outcome.clear();
  problems.push_back({.what = fmt::format("mapping {} {}", quote(report.name), what), .fix = std::move(fix)});
  throw DataError(std::move(problems));
}

}  // namespace

void RejectGuard::judge(std::int64_t read, bool is_enough_for_percentage, const MappingReport& report) const {
  const RejectLimit limit = limit_.value_or(RejectLimit());
  if (limit.is_percentage && !is_enough_for_percentage) return;
  const double most = limit.is_percentage ? limit.value * static_cast<double>(read) / 100 : limit.value;
  if (static_cast<double>(rejected_) <= most) return;
  fail_mapping(report,
               fmt::format("rejected {} of its first {} rows, which is past max_rejects ({}{})", rejected_,
                           read, limit.value, limit.is_percentage ? "%" : ""),
               "mend the cause shown above, or raise max_rejects in the job");
}

void RejectGuard::add_rows_up_to(std::int64_t read, const MappingReport& report) {
  if (has_enough_rows_ || read < enough_rows) return;
  has_enough_rows_ = true;
  judge(enough_rows, true, report);
}

void RejectGuard::add_reject(std::int64_t row, const MappingReport& report) {
  add_rows_up_to(row, report);
  ++rejected_;
  judge(row + 1, has_enough_rows_, report);
}

void RejectGuard::finish(const MappingReport& report, bool may_reject_all) const {
  const bool is_allowed = limit_ && (std::isinf(limit_->value) || (may_reject_all && !limit_->is_percentage));
  if (!is_allowed && rejected_ > 0 && rejected_ == report.counts.read) {
    fail_mapping(
        report,
        rejected_ == 1 ? "rejected its only row" : fmt::format("rejected all of its {} rows", rejected_),
        "mend the cause shown above");
  }
  if (limit_) judge(report.counts.read, true, report);
}

}  // namespace edgemill::pipeline
