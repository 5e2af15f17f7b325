// Fetching the values of known keys. One that is gone, or of another type, gives no row.
#pragma once

#include "connectors/redis/description.h"
#include "connectors/redis/page.h"
#include "connectors/redis/servers.h"

namespace edgemill::redis {

// How much of each value is needed.
struct Wanted {
  // What those fields of the table need, and no more.
  Wanted(const Table& table, const std::vector<int>& fields);
  // All of it.
  explicit Wanted(const Table& table) : is_hash(table.value.format == Format::hash), is_whole(true) {}

  bool is_nothing() const { return !is_whole && hash_fields.empty(); }

  bool is_hash;
  bool is_whole = false;
  std::vector<std::string> hash_fields;
};

// Use it from one thread at a time.
class ValueReader {
 public:
  ValueReader(Servers servers, Wanted wanted) : servers_(std::move(servers)), wanted_(std::move(wanted)) {}

  Servers& servers() { return servers_; }

  void fetch(const Keys& keys, Page& page);

  // The same in two steps, over a connection of the caller's to the node that should have the keys.
  void request(Connection& link, const Keys& keys) const;
  void receive(Connection& link, const Keys& keys, Page& page);

 private:
  using Views = std::vector<std::string_view>;

  // One MGET cannot span the slots of a cluster.
  bool uses_mget() const { return !wanted_.is_hash && !servers_.is_cluster(); }
  void add_command(Connection& link, std::string_view key) const;
  // False if the reply does not tell whether the key exists.
  bool take_reply(Connection& link, const Reply& reply, std::string_view key, Page& page) const;
  void fetch_each(const Views& keys, Views doubtful, Page& page);

  Servers servers_;
  Wanted wanted_;
};

}  // namespace edgemill::redis
