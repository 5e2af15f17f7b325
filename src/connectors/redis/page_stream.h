#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <thread>

#include "connectors/redis/key_ranges.h"
#include "connectors/redis/seen_keys.h"

namespace edgemill::redis {

// All rows of a scan, each once and in no order. Its splits are read on threads of their own, a few pages
// ahead.
class PageStream {
 public:
  PageStream(std::shared_ptr<const Settings> settings, const Scan& scan, const std::stop_token& stop);
  ~PageStream();

  // Nothing once all were read. Any failure is thrown, so an end is always the true one.
  std::optional<Page> next();

 private:
  std::optional<Page> read_here();
  std::optional<Page> wait_for_page();
  void read_ranges();
  void hand_over(Page& page);

  std::stop_source stop_;
  std::stop_callback<std::function<void()>> pass_stop_on_;
  Servers servers_;
  bool spans_nodes_;
  SeenKeys seen_;
  std::vector<std::unique_ptr<KeyRange>> ranges_;  // that no thread has taken

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Page> pages_;
  std::exception_ptr failure_;
  std::size_t ended_threads_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace edgemill::redis
