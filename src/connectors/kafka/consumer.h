// Fetches the committed messages of one partition, in order.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "connectors/kafka/topic.h"

namespace edgemill::kafka {

// Throws DataError unless reading can go on at `offset`, which was reached in the topic with that id.
void check_resumable(const Partition& partition, std::int64_t offset, const std::string& topic_id);

class Consumer {
 public:
  // An offset of 0 means the earliest that is left. A patient consumer waits for a broker without limit.
  Consumer(const Address& address, Partition partition, std::int64_t offset, bool is_patient);
  ~Consumer();

  // Every message below it has been taken.
  std::int64_t offset() const { return offset_; }

  // About `bytes` of the messages below `end`, as records for decode_records(). It returns within a moment,
  // with none if need be, so that the caller can be interrupted. Throws DataError if messages were removed
  // before they were read, and IoError if a broker stays silent.
  std::vector<Problem> take(std::int64_t end, std::int64_t bytes);

 private:
  void start(std::int64_t offset);
  bool peek();
  void handle_error(rd_kafka_resp_err_t code);

  Client client_;
  Partition partition_;
  std::int64_t offset_;
  bool may_skip_ahead_;  // nothing was read yet, by this load or an earlier one
  bool is_patient_;
  bool is_started_ = false;
  std::chrono::milliseconds silence_{};
  Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
  Owned<rd_kafka_message_t, rd_kafka_message_destroy> ahead_;  // a message, or a sighting of the end
};

}  // namespace edgemill::kafka
