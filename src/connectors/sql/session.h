// The connections of one job to one database. They all see the same rows, as far as the database allows:
// PostgreSQL shares a snapshot among any number, and elsewhere one connection is used again while it is free.
#pragma once

#include <atomic>
#include <mutex>
#include <stop_token>

#include "connectors/sql/connection.h"
#include "core/stopwatch.h"

namespace edgemill::sql {

// Any number of threads may share one.
class Session {
 public:
  // Without `holds_snapshot`, each use of a connection is a transaction of its own.
  Session(Address address, bool holds_snapshot, std::stop_token stop);

  const Address& address() const { return address_; }
  const Dialect& dialect();
  bool reads_in_parallel() { return holds_snapshot_ && dialect().shares_snapshots; }
  // Whether a lost connection took the snapshot with it.
  bool has_lost_snapshot() const { return has_lost_snapshot_; }

  // Runs `work` with a connection. If that is lost, it runs again on another, after a growing pause, for as
  // long as `may_retry` agrees. That says too whether the last try got anywhere. Throws Cancelled once the
  // session's token or `stop` is set.
  enum class Retry { no, again, afresh };
  void use(
      const std::function<void(Connection&)>& work, const std::stop_token& stop = {},
      const std::function<Retry()>& may_retry = [] { return Retry::again; });

  // Throws UsageError, with a suggestion, if there is none.
  TableName find_table(const std::string& name);
  const std::vector<TableName>& tables();

  // For following. It rises when it is time to look again, which keeps the database mostly idle.
  std::int64_t turn();

 private:
  std::unique_ptr<Connection> take();
  std::unique_ptr<Connection> open();

  Address address_;
  bool holds_snapshot_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::unique_ptr<Connection> anchor_;  // keeps the shared snapshot alive
  std::string snapshot_;
  std::optional<Dialect> dialect_;
  std::atomic<bool> has_connected_ = false;
  std::atomic<bool> has_lost_snapshot_ = false;
  std::optional<std::vector<TableName>> tables_;
  std::int64_t turn_ = 0;
  Clock::time_point last_use_ = Clock::now();
  double busy_seconds_ = 0;
};

// The table that a job means by NAME or SCHEMA.NAME, if it is one of these.
std::optional<TableName> match_table(const std::vector<TableName>& tables, const std::string& name);
// The name cut at its first dot.
TableName split_table_name(const std::string& name);

}  // namespace edgemill::sql
