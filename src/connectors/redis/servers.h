// The server or the cluster behind a catalog.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "connectors/redis/connection.h"

namespace edgemill::redis {

using Keys = std::vector<std::string>;

// Whether the command would have to go to another node, or be sent again later.
bool is_redirection(const Reply& reply);

// Use it from one thread at a time.
class Servers {
 public:
  // Connects to any of the nodes that answers, and learns whether it is part of a cluster.
  Servers(std::shared_ptr<const Settings> settings, std::stop_token stop);
  // For another thread. It connects when it is first used.
  Servers fork(std::stop_token stop) const;

  const Settings& settings() const { return *settings_; }
  bool is_cluster() const { return !owners_.empty(); }
  // Together they hold each key once.
  std::vector<std::string> primaries() const;
  std::unique_ptr<Connection> connect(const std::string& node) const;
  // The one kept for that node.
  Connection& connection(const std::string& node);

  // Sends a command about each key to the node that has it, pipelined, and follows redirections. `take` gets
  // the start of each reply and reads its rest.
  void run(std::span<const std::string_view> keys, const std::function<void(Connection&, std::size_t)>& add,
           const std::function<void(Connection&, const Reply&, std::size_t)>& take);

  // Throws if a slot has another owner than at the start, since a scan may then have missed its keys.
  void require_same_slots();

 private:
  Servers() = default;
  // By the first slot of each run. Empty if the node is in no cluster.
  std::map<int, std::string> read_owners(Connection& link) const;
  const std::string& owner(std::string_view key) const;

  std::shared_ptr<const Settings> settings_;
  std::stop_token stop_;
  std::string first_node_;
  std::map<int, std::string> owners_;
  std::map<int, std::string> moved_;  // single slots, as redirections have told
  std::map<std::string, std::unique_ptr<Connection>> connections_;
};

}  // namespace edgemill::redis
