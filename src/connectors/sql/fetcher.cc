#include "connectors/sql/fetcher.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>

#include "connectors/sql/cells.h"
#include "core/threads.h"

namespace edgemill::sql {
namespace {

constexpr std::size_t most_connections = 4;
constexpr std::size_t most_blocks_waiting = 8;

}  // namespace

Fetcher::Fetcher(std::shared_ptr<Session> session, Scan scan)
    : session_(std::move(session)),
      scan_(std::move(scan)),
      lanes_(scan_.ranges.size()),
      most_ahead_(session_->reads_in_parallel() ? std::min<std::size_t>(most_connections, thread_count())
                                                : 1) {
  while (workers_.size() < std::min(most_ahead_, lanes_.size())) workers_.emplace_back([this] { work(); });
}

Fetcher::~Fetcher() { stop_.request_stop(); }

std::optional<RawRows> Fetcher::next() {
  std::unique_lock lock(mutex_);
  for (; reading_ < lanes_.size(); ++reading_) {
    Lane& lane = lanes_[reading_];
    changed_.notify_all();
    changed_.wait(lock, [&] { return !lane.blocks.empty() || lane.is_done; });
    if (lane.failure) std::rethrow_exception(lane.failure);
    if (lane.blocks.empty()) continue;
    RawRows rows = std::move(lane.blocks.front());
    lane.blocks.pop_front();
    changed_.notify_all();
    return rows;
  }
  return std::nullopt;
}

void Fetcher::work() {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop_.get_token(), [&] { return begun_ <= reading_ + most_ahead_; }) &&
         begun_ < lanes_.size() && !stop_.stop_requested()) {
    const std::size_t range = begun_++;
    lock.unlock();
    std::exception_ptr failure;
    try {
      fetch(range);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    lanes_[range].failure = failure;
    lanes_[range].is_done = true;
    changed_.notify_all();
    if (failure) return;
  }
}

void Fetcher::hand_over(std::size_t range, RawRows rows) {
  if (rows.width() != std::ssize(scan_.columns))
    throw DataError(
        Problem{.file = scan_.name, .what = "its columns changed during the load", .fix = "load again"});
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop_.get_token(), [&] { return lanes_[range].blocks.size() < most_blocks_waiting; });
  throw_if_stopped(stop_.get_token());
  lanes_[range].blocks.push_back(std::move(rows));
  changed_.notify_all();
}

// A key need not be unique, so the last one may have more rows to come.
std::int64_t Fetcher::rows_before_last_key(const RawRows& rows) const {
  const std::int64_t last = rows.count() - 1;
  const auto has_last_key = [&](std::int64_t row) {
    return std::ranges::all_of(scan_.key,
                               [&](int column) { return rows.cell(row, column) == rows.cell(last, column); });
  };
  std::int64_t count = last;
  while (count > 0 && has_last_key(count - 1)) --count;
  return count;
}

std::string Fetcher::condition_after(Connection& connection, const std::vector<std::string>& key) const {
  std::string condition;
  for (std::size_t part = key.size(); part-- > 0;) {
    const auto& [column, sql] = scan_.columns[scan_.key[part]];
    const bool is_integer =
        !arrow::is_binary_like(column.type->id()) &&
        key[part].find_first_not_of("0123456789", key[part].starts_with('-') ? 1 : 0) == std::string::npos;
    const std::string value = is_integer ? key[part] : connection.literal(key[part]);
    condition =
        fmt::format(fmt::runtime(condition.empty() ? "{0} > {1}" : "{0} >= {1} AND ({0} > {1} OR ({2}))"),
                    sql, value, condition);
  }
  return condition;
}

void Fetcher::fetch(std::size_t range) {
  const bool has_keys = !scan_.key.empty() && scan_.ranges[range].has_keys;
  std::optional<std::vector<std::string>> last_key =
      std::vector<std::string>();  // empty at first; unset where there is no resuming
  bool has_moved = false;
  RawRows rows;
  const auto pass_on = [&] {
    const std::int64_t count = has_keys ? rows_before_last_key(rows) : 0;
    last_key.reset();
    if (count > 0) {
      last_key.emplace();
      for (const int column : scan_.key)
        last_key->push_back(spell_cell(scan_.columns[column].column, rows.cell(count - 1, column)));
    }
    hand_over(range, rows.take_first(count > 0 ? count : rows.count()));
    has_moved = true;
  };
  const auto read = [&](Connection& connection) {
    std::vector<std::string> conditions = scan_.ranges[range].conditions;
    if (!last_key.value().empty()) conditions.push_back(condition_after(connection, *last_key));
    rows = {};
    connection.stream(
        scan_.plain_query.value_or(scan_.relation->select(scan_.columns, conditions, scan_.order)), rows,
        [&] {
          if (rows.bytes() >= scan_.block_bytes && (!has_keys || rows.count() > 1)) pass_on();
        });
  };
  try {
    session_->use(read, stop_.get_token(), [&] {
      return !last_key                         ? Session::Retry::no
             : std::exchange(has_moved, false) ? Session::Retry::afresh
                                               : Session::Retry::again;
    });
  } catch (Failure& failure) {
    Problem& problem = failure.problems().front();
    problem.file = scan_.name;
    if (failure.cause != Failure::connection) throw;
    problem.what = fmt::format("the connection was lost, and {}: {}",
                               last_key ? "could not be made again" : "these rows have no key to resume by",
                               problem.what);
    problem.fix = last_key ? "load again once the database is back"
                           : "load again; split_by names a column to resume by";
    throw;
  }
  if (rows.count() > 0) hand_over(range, std::move(rows));
}

}  // namespace edgemill::sql
