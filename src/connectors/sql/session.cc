#include "connectors/sql/session.h"

#include "core/names.h"
#include "core/schema.h"
#include "core/threads.h"

namespace edgemill::sql {
namespace {

std::vector<std::string> texts_of(const std::vector<TableName>& tables) {
  std::vector<std::string> texts(tables.size());
  std::ranges::transform(tables, texts.begin(), &TableName::text);
  return texts;
}

}  // namespace

std::optional<TableName> match_table(const std::vector<TableName>& tables, const std::string& name) {
  auto found = find_name(texts_of(tables), name);
  if (!found && std::ranges::count(tables, name, &TableName::name) <= 1)
    found = find_name(names_of(tables), name);
  return found ? std::optional(tables[*found]) : std::nullopt;
}

TableName split_table_name(const std::string& name) {
  const std::size_t dot = name.find('.');
  return dot == std::string::npos ? TableName{"", name}
                                  : TableName{name.substr(0, dot), name.substr(dot + 1)};
}

Session::Session(Address address, bool holds_snapshot, std::stop_token stop)
    : address_(std::move(address)), holds_snapshot_(holds_snapshot), stop_(std::move(stop)) {}

const Dialect& Session::dialect() {
  if (!dialect_) use([](Connection&) {});
  return dialect_.value();
}

std::unique_ptr<Connection> Session::open() {
  auto connection = connect(address_, Access::read);
  if (!dialect_) dialect_ = connection->dialect();
  has_connected_ = true;
  return connection;
}

std::unique_ptr<Connection> Session::take() {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Connection> connection;
  if (!idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
    if (!holds_snapshot_) connection->begin_reading("");
    return connection;
  }
  connection = open();
  if (anchor_) {
    try {
      connection->begin_reading(snapshot_);
      return connection;
    } catch (const Failure& failure) {
      if (failure.cause == Failure::connection) throw;
      anchor_.reset();
      has_lost_snapshot_ = true;
      connection = open();
    }
  }
  snapshot_ = connection->begin_reading("");
  if (!holds_snapshot_ || snapshot_.empty()) return connection;
  anchor_ = std::exchange(connection, open());
  connection->begin_reading(snapshot_);
  return connection;
}

void Session::use(const std::function<void(Connection&)>& work, const std::stop_token& stop,
                  const std::function<Retry()>& may_retry) {
  constexpr double first_pause = 0.25;
  constexpr double longest_pause = 8;
  std::stop_source either;
  const std::stop_callback on_session(stop_, [&] { either.request_stop(); });
  const std::stop_callback on_own(stop, [&] { either.request_stop(); });
  for (double pause = first_pause;; pause *= 2) {
    try {
      const Clock::time_point start = Clock::now();
      auto connection = take();
      {
        const std::stop_callback on_stop(either.get_token(), [&] { connection->interrupt(); });
        work(*connection);
      }
      throw_if_stopped(either.get_token());
      if (!holds_snapshot_) connection->commit();
      const std::scoped_lock lock(mutex_);
      idle_.push_back(std::move(connection));
      last_use_ = Clock::now();
      busy_seconds_ += seconds_since(start);
      return;
    } catch (const Failure& failure) {
      throw_if_stopped(either.get_token());
      if (failure.cause != Failure::connection || !has_connected_) throw;
      const Retry retry = may_retry();
      if (retry == Retry::afresh) pause = first_pause;
      if (retry == Retry::no || pause > longest_pause) throw;
      const std::scoped_lock lock(mutex_);
      // What cut one connection has most likely cut the others.
      idle_.clear();
      if (holds_snapshot_ && !anchor_) has_lost_snapshot_ = true;
    }
    sleep_unless_stopped(pause, either.get_token());
  }
}

const std::vector<TableName>& Session::tables() {
  if (!tables_) use([&](Connection& connection) { tables_ = connection.tables(); });
  return tables_.value();
}

TableName Session::find_table(const std::string& name) {
  if (auto table = match_table(tables(), name)) return std::move(*table);
  if (name.find('.') != std::string::npos) return split_table_name(name);
  throw UsageError(Problem{.file = address_.shown,
                           .what = "there is no table " + quote(name),
                           .fix = tables().empty() ? "the database has none that this user can see"
                                                   : suggest(name, names_of(tables()), "tables")});
}

std::int64_t Session::turn() {
  const std::scoped_lock lock(mutex_);
  if (seconds_since(last_use_) < std::max(1.0, busy_seconds_)) return turn_;
  last_use_ = Clock::now();
  busy_seconds_ = 0;
  return ++turn_;
}

}  // namespace edgemill::sql
