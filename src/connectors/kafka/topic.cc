#include "connectors/kafka/topic.h"

#include <algorithm>
#include <span>
#include <thread>

#include <fmt/format.h>

#include "core/names.h"

namespace edgemill::kafka {
namespace {

using namespace std::chrono_literals;

constexpr auto time_to_connect = 8s;
constexpr auto time_to_refresh = 1s;
constexpr auto between_listings = 1s;
constexpr auto short_wait = 50ms;

int milliseconds_until(std::chrono::steady_clock::time_point deadline) {
  return static_cast<int>(std::max<std::int64_t>((deadline - std::chrono::steady_clock::now()) / 1ms, 1));
}

// Any other error may pass, as while a leader is elected.
void throw_if_lasting(rd_kafka_resp_err_t code, const Address& address) {
  if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    throw UsageError(
        Problem{.what = fmt::format("Kafka at {} has no topic {}", address.brokers, quote(address.topic)),
                .fix = "check its name in url, or create it"});
  }
  if (code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
    throw IoError(Problem{
        .what = fmt::format("Kafka at {} denies access to topic {}", address.brokers, quote(address.topic)),
        .fix = "grant this user Describe and Read on it"});
  }
}

std::string id_of(const rd_kafka_TopicDescription_t* topic) {
  const rd_kafka_Uuid_t* id = rd_kafka_TopicDescription_topic_id(topic);
  const bool is_set =
      rd_kafka_Uuid_most_significant_bits(id) != 0 || rd_kafka_Uuid_least_significant_bits(id) != 0;
  return is_set ? rd_kafka_Uuid_base64str(id) : "";
}

}  // namespace

Topic::Topic(Address address) : client_(std::move(address)) {
  const Clock::time_point deadline = Clock::now() + time_to_connect;
  while (!try_refresh(deadline)) {
    if (Clock::now() >= deadline) throw IoError(client_.silence());
    std::this_thread::sleep_for(short_wait);
  }
}

void Topic::refresh() {
  try {
    try_refresh(Clock::now() + time_to_refresh);
  } catch (const UsageError& error) {
    // The topic was there at the start, so the job is not at fault.
    throw IoError(error.problems());
  }
}

bool Topic::try_refresh(Clock::time_point deadline) {
  client_.check_login();
  const bool lists = Clock::now() >= next_listing_;
  auto found = lists ? ask_partitions(deadline) : partitions_;
  if (!found || !ask_offsets(*found, &Partition::end, deadline)) return false;
  const bool has_moved = !std::ranges::equal(*found, partitions_, {}, &Partition::end, &Partition::end);
  if ((lists || has_moved) && !ask_offsets(*found, &Partition::first, deadline)) return false;
  if (lists) next_listing_ = Clock::now() + between_listings;
  partitions_ = std::move(*found);
  return true;
}

std::optional<std::vector<Partition>> Topic::ask_partitions(Clock::time_point deadline) {
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> answers(rd_kafka_queue_new(client_.handle()));
  const char* name = address().topic.c_str();
  const Owned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> names(
      rd_kafka_TopicCollection_of_topic_names(&name, 1));
  const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(client_.handle(), RD_KAFKA_ADMIN_OP_DESCRIBETOPICS));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), milliseconds_until(deadline), nullptr, 0);
  rd_kafka_DescribeTopics(client_.handle(), names.get(), options.get(), answers.get());
  Owned<rd_kafka_event_t, rd_kafka_event_destroy> answer;
  while (!answer && Clock::now() < deadline) {
    answer.reset(rd_kafka_queue_poll(answers.get(), short_wait.count()));
    client_.check_login();
  }
  if (!answer || rd_kafka_event_error(answer.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;

  std::size_t count = 0;
  const auto* topics =
      rd_kafka_DescribeTopics_result_topics(rd_kafka_event_DescribeTopics_result(answer.get()), &count);
  if (count != 1) return std::nullopt;
  throw_if_lasting(rd_kafka_error_code(rd_kafka_TopicDescription_error(topics[0])), address());
  rd_kafka_TopicDescription_partitions(topics[0], &count);
  if (count == 0) return std::nullopt;
  std::vector<Partition> partitions;
  partitions.reserve(count);
  for (std::int32_t number = 0; partitions.size() < count; ++number)
    partitions.push_back({fmt::format("{}/{}", name, number), id_of(topics[0]), number});
  return partitions;
}

// Two special times stand for a partition's ends. The answer heeds isolation.level.
bool Topic::ask_offsets(std::vector<Partition>& partitions, std::int64_t Partition::* which,
                        Clock::time_point deadline) {
  const Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> list(
      rd_kafka_topic_partition_list_new(static_cast<int>(partitions.size())));
  for (const Partition& partition : partitions) {
    rd_kafka_topic_partition_list_add(list.get(), address().topic.c_str(), partition.number)->offset =
        which == &Partition::end ? RD_KAFKA_OFFSET_END : RD_KAFKA_OFFSET_BEGINNING;
  }
  if (rd_kafka_offsets_for_times(client_.handle(), list.get(), milliseconds_until(deadline)) !=
      RD_KAFKA_RESP_ERR_NO_ERROR) {
    return false;
  }
  for (const rd_kafka_topic_partition_t& answer : std::span(list->elems, list->cnt)) {
    if (answer.err != RD_KAFKA_RESP_ERR_NO_ERROR || answer.offset < 0) return false;
    partitions.at(answer.partition).*which = answer.offset;
  }
  return true;
}

}  // namespace edgemill::kafka
