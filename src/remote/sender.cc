// Vertices fall into buckets by a hash of their ids, and an edge into the cell of its two ends' buckets. A
// writer takes a cell only while no other holds either bucket, so no two transactions lock the same vertex,
// however many edges a hub has.
#include "remote/sender.h"

#include <condition_variable>
#include <list>
#include <thread>

#include <arrow/array.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/hash_column.h"
#include "core/json_text.h"
#include "core/names.h"
#include "core/server_link.h"
#include "core/threads.h"

namespace edgemill::remote {
namespace {

using Buckets = std::pair<std::size_t, std::size_t>;
using Cell = std::pair<Buckets, std::vector<std::int64_t>>;

std::list<Cell> cut_cells(const Elements& elements, const WriteLimits& limits) {
  const bool is_grid = limits.locks_ends && elements.ends.size() == 2 && limits.writers > 1;
  const std::size_t buckets = is_grid ? 2 * limits.writers : limits.writers;
  std::array hashes{std::vector<std::uint64_t>(elements.count), std::vector<std::uint64_t>(elements.count)};
  for (std::size_t end = 0; end < elements.ends.size(); ++end) {
    for (const auto& part : elements.ends[end]) hash_column(*part, hashes[is_grid ? end : 0]);
  }
  std::map<Buckets, std::vector<std::int64_t>> cells;
  for (std::int64_t i = 0; i < elements.count; ++i) {
    if (elements.live[i] != 0)
      cells[std::minmax(hashes[0][i] % buckets, hashes[is_grid ? 1 : 0][i] % buckets)].push_back(i);
  }
  // Edges of one vertex that arrive together touch fewer of the server's records.
  for (auto& [ends, rows] : cells) {
    if (limits.locks_ends && elements.ends.size() == 2)
      std::ranges::stable_sort(rows, {},
                               [&](std::int64_t i) { return std::pair(hashes[0][i], hashes[1][i]); });
  }
  std::list<Cell> largest_first(std::make_move_iterator(cells.begin()), std::make_move_iterator(cells.end()));
  largest_first.sort(
      [](const Cell& one, const Cell& other) { return one.second.size() > other.second.size(); });
  return largest_first;
}

class Sender {
 public:
  Sender(const Sending& sending, const MappingShape& mapping, Elements& elements)
      : sending_(sending),
        mapping_(mapping),
        elements_(elements),
        cells_(cut_cells(elements, sending.limits)) {}

  ElementCounts run() {
    {
      const std::stop_callback on_stop(sending_.stop, [&] { stop_.request_stop(); });
      std::vector<std::jthread> writers(std::min<std::size_t>(sending_.limits.writers, cells_.size()));
      for (std::jthread& writer : writers) writer = std::jthread([this] { work(); });
    }
    if (failure_) std::rethrow_exception(failure_);
    throw_if_stopped(sending_.stop);
    for (auto& [element, end, what, fix] : refusals_)
      elements_.reject(element, end, std::move(what), std::move(fix));
    return counts_;
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    auto next = cells_.end();
    const auto finds_cell = [&] {
      next = std::ranges::find_if(cells_, [&](const Cell& cell) {
        return !held_.contains(cell.first.first) && !held_.contains(cell.first.second);
      });
      return next != cells_.end() || cells_.empty();
    };
    while (freed_.wait(lock, stop_.get_token(), finds_cell) && !cells_.empty() && !stop_.stop_requested()) {
      const Cell cell = std::move(*next);
      cells_.erase(next);
      held_.insert({cell.first.first, cell.first.second});
      lock.unlock();
      const std::exception_ptr failure = send_cell(cell.second);
      lock.lock();
      if (failure && !failure_) failure_ = failure;
      if (failure) stop_.request_stop();
      held_.erase(cell.first.first);
      held_.erase(cell.first.second);
      freed_.notify_all();
    }
  }

  std::exception_ptr send_cell(std::span<const std::int64_t> rows) {
    try {
      // In batches of equal size.
      for (std::size_t left = (rows.size() - 1) / sending_.limits.batch_rows + 1; left > 0; --left) {
        throw_if_stopped(stop_.get_token());
        send_batch(rows.first(rows.size() / left), false);
        rows = rows.subspan(rows.size() / left);
      }
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  void send_batch(std::span<const std::int64_t> rows, bool may_repeat) {
    try {
      std::optional<std::string> saved;
      persevere(sending_.limits.retry_seconds, stop_.get_token(), [&](bool was_lost) {
        may_repeat = may_repeat || was_lost;
        const Batch batch{elements_, rows, may_repeat};
        if (saved && was_lost) {
          sleep_unless_stopped(sending_.limits.linger_seconds, stop_.get_token());
          sending_.restore(*saved);
        }
        if (!saved && sending_.keep_undo) sending_.keep_undo(saved.emplace(sending_.writer.save(batch)));
        add(sending_.writer.write(batch), rows.size());
      });
    } catch (const ServerFailure& failure) {
      if (failure.cause != ServerFailure::refused) throw;
      if (rows.size() > 1) {
        send_batch(rows.first(rows.size() / 2), may_repeat);
        return send_batch(rows.subspan(rows.size() / 2), may_repeat);
      }
      const std::scoped_lock lock(mutex_);
      refusals_.emplace_back(rows[0], SIZE_MAX, "the server refused it: " + failure.problems()[0].what,
                             failure.problems()[0].fix);
    }
  }

  void add(const BatchOutcome& outcome, std::size_t rows) {
    const std::scoped_lock lock(mutex_);
    counts_.created += outcome.created;
    counts_.deleted += outcome.deleted;
    if (mapping_.mode != Mode::remove)
      counts_.updated += std::max<std::int64_t>(
          static_cast<std::int64_t>(rows - outcome.missing_ends.size()) - outcome.created, 0);
    for (const auto& [element, end] : outcome.missing_ends) {
      std::vector<std::string> id;
      for (const auto& part : elements_.ends[end]) append_text(id.emplace_back(), *part, element);
      refusals_.emplace_back(element, end,
                             fmt::format("the server has no {} vertex {}", quote(mapping_.ends[end].label),
                                         quote(fmt::to_string(fmt::join(id, ", ")))),
                             "load it and then use --retry-rejects, or add missing_vertex: create");
    }
  }

  const Sending& sending_;
  const MappingShape& mapping_;
  Elements& elements_;
  std::mutex mutex_;
  std::condition_variable_any freed_;
  std::list<Cell> cells_;
  std::set<std::size_t> held_;
  std::stop_source stop_;
  std::exception_ptr failure_;
  ElementCounts counts_;
  std::vector<std::tuple<std::int64_t, std::size_t, std::string, std::string>> refusals_;
};

}  // namespace

ElementCounts send(const Sending& sending, const MappingShape& mapping, Elements& elements) {
  return Sender(sending, mapping, elements).run();
}

}  // namespace edgemill::remote
