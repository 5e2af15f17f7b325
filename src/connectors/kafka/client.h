// A librdkafka consumer that joins no group, commits nothing and prints nothing.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <librdkafka/rdkafka.h>

#include "edgemill/error.h"

namespace edgemill::kafka {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* object) const { Destroy(object); }
};

template <class Object, auto Destroy>
using Owned = std::unique_ptr<Object, Destroyer<Destroy>>;

struct Address {
  std::string brokers;  // HOST:PORT,HOST:PORT
  std::string topic;
  std::map<std::string, std::string> settings;  // the user's, whose values are secret
};

// The names and values that a Client would refuse. No value is shown.
std::vector<Problem> check_settings(const std::map<std::string, std::string>& settings);

// Use it from one thread at a time.
class Client {
 public:
  // Connects on first use. Throws UsageError for settings that cannot work together.
  explicit Client(Address address);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  rd_kafka_t* handle() const { return handle_.get(); }
  const Address& address() const { return address_; }

  // Takes in what the library has reported since the last call. Throws IoError if a login was refused.
  void check_login();
  // Says that the brokers do not answer, with the last reason that the library gave.
  Problem silence() const;

 private:
  static void on_error(rd_kafka_t* handle, int code, const char* reason, void* client);
  std::string without_secrets(std::string text) const;

  Address address_;
  std::string last_error_;
  bool is_refused_ = false;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
};

}  // namespace edgemill::kafka
