#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <tbb/parallel_pipeline.h>

#include "core/threads.h"

namespace edgemill {

// Takes items from next(), a pointer or an optional, until that is empty. Any thread calls work(item), and
// finish() gets the results one at a time, in the order of the items.
template <class Next, class Work, class Finish>
void work_in_order(std::size_t most_in_flight, Next next, Work work, Finish finish) {
  // TBB carries only their places, since it leaks what is waiting when a stage throws.
  std::vector<decltype(next())> items(most_in_flight);
  std::vector<std::optional<decltype(work(next()))>> results(most_in_flight);
  std::size_t taken = 0;
  const auto take = [&](tbb::flow_control& flow) {
    const std::size_t place = taken++ % most_in_flight;
    if (items[place] = next(); !items[place]) flow.stop();
    return place;
  };
  const auto work_on = [&](std::size_t place) {
    results[place] = work(std::exchange(items[place], {}));
    return place;
  };
  const auto hand_over = [&](std::size_t place) { finish(*std::exchange(results[place], std::nullopt)); };
  tbb::parallel_pipeline(
      most_in_flight, tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, take) &
                          tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, work_on) &
                          tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, hand_over));
}

}  // namespace edgemill
