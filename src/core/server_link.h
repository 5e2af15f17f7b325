// Reaching a server: its address and settings, its failures, and trying again.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

#include "edgemill/error.h"

namespace edgemill {

class ServerFailure : public IoError {
 public:
  enum Cause {
    passing,  // nothing was done, and trying again may help
    lost,     // likewise, but it may have been done
    refused,  // over the data; nothing was done
    fatal,
  };

  ServerFailure(Cause why, Problem problem) : IoError(std::move(problem)), cause(why) {}

  Cause cause;
};

class ServerAddress {
 public:
  // `known` lists the settings besides user, password, sslrootcert, timeout and retry_seconds. Without a
  // password it takes that variable's. Throws UsageError, which never shows the URL.
  ServerAddress(const std::string& url, const std::map<std::string, std::string>& client,
                std::vector<std::string> known, const char* password_variable);

  std::string get(const std::string& name, const std::string& otherwise = "") const;
  // Throws UsageError unless it is from `least` to a million.
  int number(const std::string& name, int otherwise, int least = 1) const;
  [[noreturn]] void fail(ServerFailure::Cause cause, const std::string& what, std::string fix = "") const;

  std::string scheme;
  std::string host;  // in brackets if it has colons
  std::string port;
  std::string path;
  std::string shown;      // with no user, password or setting
  std::string shareable;  // with all but secrets
  double connect_seconds = 15;
  std::string authorities;  // as PEM, in place of sslrootcert
  std::string identity;     // the client's certificate and key, as PEM

 private:
  std::map<std::string, std::string> settings_;
};

// Runs `work` again, after growing pauses, for as long as it fails in a way that may pass. It is told whether
// an earlier try may have been done.
void persevere(double seconds, const std::stop_token& stop, const std::function<void(bool may_repeat)>& work);

// Any number of threads may share one. A connection whose use throws is dropped.
template <class Connection>
class ConnectionPool {
 public:
  explicit ConnectionPool(std::function<std::unique_ptr<Connection>()> open) : open_(std::move(open)) {}

  template <class Work>
  auto use(Work work) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<Connection> connection;
    if (!idle_.empty()) {
      connection = std::move(idle_.back());
      idle_.pop_back();
    }
    lock.unlock();
    if (!connection) connection = open_();
    auto result = work(*connection);
    lock.lock();
    idle_.push_back(std::move(connection));
    return result;
  }

 private:
  std::function<std::unique_ptr<Connection>()> open_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace edgemill
