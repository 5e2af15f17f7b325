// This uses librdkafka's simple consumer, which unlike the usual one needs no group, nor rights to one.
#include "connectors/kafka/consumer.h"

#include <algorithm>

#include <fmt/format.h>

namespace edgemill::kafka {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_wait = 250ms;
constexpr auto longest_silence = 30s;

[[noreturn]] void fail_to_resume(const Partition& partition, std::string what) {
  throw DataError(Problem{.file = partition.name,
                          .what = std::move(what),
                          .outcome = "The graph keeps its last version, and its offsets.",
                          .fix = "load with --reload to start afresh from what the topic holds now"});
}

}  // namespace

void check_resumable(const Partition& partition, std::int64_t offset, const std::string& topic_id) {
  if (offset == 0) return;
  if (!topic_id.empty() && !partition.topic_id.empty() && topic_id != partition.topic_id) {
    fail_to_resume(
        partition,
        fmt::format("the topic was created again, or is another cluster's, so going on at offset {} "
                    "would miss the messages before it",
                    offset));
  }
  if (offset > partition.end) {
    fail_to_resume(partition,
                   fmt::format("the next offset to load is {}, but the partition ends at {}; it was "
                               "cut short or created again",
                               offset, partition.end));
  }
  if (offset < partition.first) {
    fail_to_resume(partition, fmt::format("offsets {} to {} were removed from Kafka before they were loaded",
                                          offset, partition.first - 1));
  }
}

Consumer::Consumer(const Address& address, Partition partition, std::int64_t offset, bool is_patient)
    : client_(address),
      partition_(std::move(partition)),
      offset_(offset == 0 ? partition_.first : offset),
      may_skip_ahead_(offset == 0),
      is_patient_(is_patient),
      topic_(rd_kafka_topic_new(client_.handle(), address.topic.c_str(), nullptr)) {}

Consumer::~Consumer() {
  ahead_.reset();
  if (is_started_) rd_kafka_consume_stop(topic_.get(), partition_.number);
}

void Consumer::start(std::int64_t offset) {
  is_started_ = topic_ && rd_kafka_consume_start(topic_.get(), partition_.number, offset) == 0;
  if (is_started_) return;
  throw IoError(
      Problem{.file = partition_.name,
              .what = fmt::format("cannot start to read: {}", rd_kafka_err2str(rd_kafka_last_error())),
              .fix = "check the settings under client"});
}

// Compaction and transactions leave gaps, so the offset moves up to whatever comes next. A stored offset then
// lies past a transaction's marker, whose removal is no loss.
std::vector<Problem> Consumer::take(std::int64_t end, std::int64_t bytes) {
  std::vector<Problem> records;
  while (offset_ < end && peek()) {
    const bool is_message = ahead_->err == RD_KAFKA_RESP_ERR_NO_ERROR;
    const bool is_new = ahead_->offset >= offset_;
    offset_ = std::clamp(ahead_->offset, offset_, end);
    if (offset_ == end || (bytes <= 0 && !records.empty())) break;
    if (is_message && is_new) {
      Problem& record = records.emplace_back(Problem{.file = partition_.name, .line = offset_++});
      if (ahead_->payload != nullptr) record.text.assign(static_cast<char*>(ahead_->payload), ahead_->len);
      bytes -= std::ssize(record.text) + std::int64_t{sizeof record};
      may_skip_ahead_ = false;
    }
    ahead_.reset();
  }
  client_.check_login();
  if (silence_ >= longest_silence && !is_patient_) throw IoError(client_.silence());
  return records;
}

bool Consumer::peek() {
  // No sooner, since the library leaks a partition that is stopped before it is read.
  if (!is_started_) start(offset_);
  if (!ahead_) ahead_.reset(rd_kafka_consume(topic_.get(), partition_.number, longest_wait.count()));
  const rd_kafka_resp_err_t code = ahead_ ? ahead_->err : rd_kafka_last_error();
  if (ahead_ && (code == RD_KAFKA_RESP_ERR_NO_ERROR || code == RD_KAFKA_RESP_ERR__PARTITION_EOF)) {
    silence_ = {};
    return true;
  }
  ahead_.reset();
  silence_ += longest_wait;
  handle_error(code);
  return false;
}

// The library passes over a batch that it cannot read, so only errors that are known to be harmless may pass.
void Consumer::handle_error(rd_kafka_resp_err_t code) {
  if (code == RD_KAFKA_RESP_ERR__TIMED_OUT || code == RD_KAFKA_RESP_ERR__TRANSPORT) return;
  if (code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET && may_skip_ahead_) {
    rd_kafka_consume_stop(topic_.get(), partition_.number);
    return start(RD_KAFKA_OFFSET_BEGINNING);
  }
  if (code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET || code == RD_KAFKA_RESP_ERR__LOG_TRUNCATION) {
    fail_to_resume(
        partition_,
        fmt::format("messages from offset {} on were removed from Kafka before they were loaded", offset_));
  }
  throw IoError(Problem{.file = partition_.name,
                        .what = fmt::format("cannot read offset {}: {}", offset_, rd_kafka_err2str(code)),
                        .outcome = "The graph keeps its offsets, so the next load misses nothing.",
                        .fix = "check that the topic is there and this user may read it, then load again"});
}

}  // namespace edgemill::kafka
