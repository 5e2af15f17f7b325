// Fetches ranges of rows on threads of its own, a few ahead of their reader, and hands them over in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "connectors/sql/relation.h"

namespace edgemill::sql {

struct Range {
  std::vector<std::string> conditions;
  bool has_keys = true;  // false: they are null here
};

struct Scan {
  std::string name;  // for messages
  std::shared_ptr<const Relation> relation;
  std::vector<Selected> columns;
  std::optional<std::string> plain_query;  // to send as it is
  std::vector<std::string> order;
  std::vector<int> key;  // the columns that `order` lists, if a read can resume after their values
  std::vector<Range> ranges = {{}};
  std::size_t block_bytes = 0;
};

class Fetcher {
 public:
  Fetcher(std::shared_ptr<Session> session, Scan scan);
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;
  ~Fetcher();

  // Nothing at the end.
  std::optional<RawRows> next();

 private:
  struct Lane {
    std::deque<RawRows> blocks;
    bool is_done = false;
    std::exception_ptr failure;
  };

  void work();
  void fetch(std::size_t range);
  std::int64_t rows_before_last_key(const RawRows& rows) const;
  std::string condition_after(Connection& connection, const std::vector<std::string>& key) const;
  void hand_over(std::size_t range, RawRows rows);

  std::shared_ptr<Session> session_;
  Scan scan_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Lane> lanes_;  // by range
  std::size_t reading_ = 0;
  std::size_t begun_ = 0;
  std::size_t most_ahead_;
  std::stop_source stop_;
  std::vector<std::jthread> workers_;
};

}  // namespace edgemill::sql
