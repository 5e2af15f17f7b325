#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "edgemill/error.h"

namespace edgemill {

inline constexpr int max_threads = 1024;

inline std::size_t thread_count() { return tbb::this_task_arena::max_concurrency(); }

// Runs `work` with that many threads for its parallel parts; 0 means one for each core.
template <class Work>
auto with_threads(int threads, Work work) {
  if (threads < 0 || threads > max_threads) {
    throw UsageError(Problem{.what = "the number of threads is out of range", .fix = "give 1 to 1024"});
  }
  if (threads == 0) return work();
  // TBB would otherwise stop at the number of cores.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                  std::max<std::size_t>(threads, thread_count()));
  return tbb::task_arena(threads).execute(work);
}

// Calls each(begin, end) on all threads, for the ranges of `grain` numbers that lead up to `count`.
template <class Each>
void parallel_ranges(std::size_t count, std::size_t grain, Each each) {
  if (count <= grain) return each(std::size_t{0}, count);
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, (count + grain - 1) / grain),
      [&](const auto& steps) { each(steps.begin() * grain, std::min(count, steps.end() * grain)); },
      tbb::simple_partitioner());
}

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

// Throws Cancelled.
inline void sleep_unless_stopped(double seconds, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                         [] { return false; });
  throw_if_stopped(stop);
}

}  // namespace edgemill
