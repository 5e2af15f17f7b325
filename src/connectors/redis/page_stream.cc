#include "connectors/redis/page_stream.h"

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"
#include "core/threads.h"

namespace edgemill::redis {

PageStream::PageStream(std::shared_ptr<const Settings> settings, const Scan& scan,
                       const std::stop_token& stop)
    : pass_stop_on_(stop, [this] { stop_.request_stop(); }),
      servers_(std::move(settings), stop_.get_token()),
      spans_nodes_(scan.table->key.format != Format::zset),
      ranges_(split_table(servers_, scan, stop_.get_token())) {
  constexpr std::size_t most_threads = 16;
  const std::size_t count = scan.likely_rows ? 0 : std::min(ranges_.size(), most_threads);
  for (std::size_t i = 0; i < count; ++i) threads_.emplace_back([this] { read_ranges(); });
}

PageStream::~PageStream() { stop_.request_stop(); }

std::optional<Page> PageStream::next() {
  try {
    auto page = threads_.empty() ? read_here() : wait_for_page();
    if (page) seen_.keep_new(*page);
    if (!page && std::exchange(spans_nodes_, false)) servers_.require_same_slots();
    return page;
  } catch (IoError& error) {
    error.problems()[0].outcome = "The table was not read to its end, so there is no result.";
    throw;
  }
}

std::optional<Page> PageStream::read_here() {
  Page page;
  while (page.rows() == 0) {
    throw_if_stopped(stop_.get_token());
    if (ranges_.empty()) return std::nullopt;
    if (!ranges_.back()->read(page)) ranges_.pop_back();
  }
  return page;
}

std::optional<Page> PageStream::wait_for_page() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop_.get_token(),
                [&] { return !pages_.empty() || failure_ || ended_threads_ == threads_.size(); });
  throw_if_stopped(stop_.get_token());
  if (failure_) std::rethrow_exception(failure_);
  if (pages_.empty()) return std::nullopt;
  Page page = std::move(pages_.front());
  pages_.pop_front();
  changed_.notify_all();
  return page;
}

void PageStream::hand_over(Page& page) {
  constexpr std::size_t most_waiting = 16;
  if (page.rows() == 0) return;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop_.get_token(), [&] { return pages_.size() < most_waiting; });
  pages_.push_back(std::exchange(page, {}));
  changed_.notify_all();
}

void PageStream::read_ranges() {
  constexpr std::size_t full_bytes = 400 << 10;
  constexpr double longest_wait = 0.05;
  std::unique_lock lock(mutex_);
  try {
    while (!ranges_.empty()) {
      const std::unique_ptr<KeyRange> range = std::move(ranges_.back());
      ranges_.pop_back();
      lock.unlock();
      Page page;
      for (Clock::time_point start = Clock::now(); range->read(page); throw_if_stopped(stop_.get_token())) {
        if (page.bytes() < full_bytes && seconds_since(start) < longest_wait) continue;
        hand_over(page);
        page.reserve(2 * full_bytes);
        start = Clock::now();
      }
      hand_over(page);
      lock.lock();
    }
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    if (!failure_) failure_ = std::current_exception();
  }
  ++ended_threads_;
  changed_.notify_all();
}

}  // namespace edgemill::redis
