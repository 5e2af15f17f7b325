// Asks the brokers which partitions a topic has, and which offsets they hold.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "connectors/kafka/client.h"

namespace edgemill::kafka {

struct Partition {
  std::string name;      // TOPIC/NUMBER
  std::string topic_id;  // differs once the topic is made again; empty before Kafka 2.8
  std::int32_t number = 0;
  std::int64_t first = 0;  // as of when `end` last moved
  std::int64_t end = 0;    // no transaction below it is open
};

class Topic {
 public:
  // Throws IoError if no broker answers in some seconds, and UsageError if there is no such topic.
  explicit Topic(Address address);

  const std::vector<Partition>& partitions() const { return partitions_; }
  // Usually one request to each leader. Changes nothing if they do not answer in about a second.
  void refresh();

 private:
  using Clock = std::chrono::steady_clock;

  const Address& address() const { return client_.address(); }
  bool try_refresh(Clock::time_point deadline);
  std::optional<std::vector<Partition>> ask_partitions(Clock::time_point deadline);
  bool ask_offsets(std::vector<Partition>& partitions, std::int64_t Partition::* which,
                   Clock::time_point deadline);

  Client client_;
  std::vector<Partition> partitions_;
  Clock::time_point next_listing_;
};

}  // namespace edgemill::kafka
