#include "pipeline/load.h"

namespace edgemill {

Counts& Counts::operator+=(const Counts& other) {
  for (const auto count : {&Counts::read, &Counts::loaded, &Counts::rejected, &Counts::skipped,
                           &Counts::created, &Counts::updated, &Counts::deleted}) {
    this->*count += other.*count;
  }
  return *this;
}

LoadReport load(const Job& job, const LoadOptions& options) {
  return pipeline::run_load(job, options, local_file_system());
}

CheckReport check(const Job& job, int preview_rows) { return pipeline::run_check(job, preview_rows); }

}  // namespace edgemill
