// One connection, in RESP2. A reply is read a token at a time, straight from the socket's buffer.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "connectors/redis/settings.h"
#include "core/network.h"

namespace edgemill::redis {

struct Reply {
  enum Kind { string, error, integer, nil, array };

  Kind kind = nil;
  std::string_view text;    // until the next read
  std::int64_t number = 0;  // for an array, how many replies follow
};

// Use it from one thread at a time, and drop it after a throw. Failures are ServerFailure.
class Connection {
 public:
  // Logs in and selects the database. The settings must outlive it.
  Connection(const Settings& settings, const std::string& node, const std::stop_token& stop);

  // Unset if the server did not say.
  std::optional<bool> is_in_cluster() const { return is_in_cluster_; }

  // Nothing is sent before flush().
  void add(std::initializer_list<std::string_view> words, std::span<const std::string> more = {});
  void flush();

  Reply read();
  // Throws for an error, or a reply of another kind.
  Reply read(Reply::Kind kind) { return require(read(), kind); }
  Reply require(const Reply& reply, Reply::Kind kind) const;
  // Reads the items of an array, whatever they are.
  void skip_items(const Reply& reply);

  [[noreturn]] void fail(const std::string& what, const std::string& fix = "") const;

 private:
  void log_in();
  // Runs a call of the socket, whose advice is not in a catalog's terms.
  template <class Call>
  auto with_advice(Call call);
  void receive();

  const Settings& settings_;
  ServerAddress address_;
  std::optional<Socket> socket_;
  std::optional<bool> is_in_cluster_;
  bool has_logged_in_ = false;
  std::string out_;
  std::string in_;
  std::size_t begin_ = 0;  // of what is unread in in_
  std::size_t end_ = 0;
};

}  // namespace edgemill::redis
