// A split is a partition, up to the end that it had at the last refresh. Its position holds the next offset
// in `rows`, and the topic's id in `hash`.
#include "connectors/kafka/kafka_source.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "connectors/kafka/consumer.h"
#include "connectors/kafka/messages.h"
#include "connectors/kafka/options.h"

namespace edgemill {
namespace kafka {
namespace {

// What all splits of a source share.
struct Origin {
  SourceSpec spec;
  Address address;
};

class PartitionSplit final : public Split {
 public:
  PartitionSplit(std::shared_ptr<const Origin> origin, Partition partition, std::int64_t offset)
      : origin_(std::move(origin)), partition_(std::move(partition)), offset_(offset) {}

  const Partition& partition() const { return partition_; }
  bool is_empty() const { return std::max(offset_, partition_.first) >= partition_.end; }

  const std::string& name() const override { return partition_.name; }
  std::int64_t bytes() const override { return 0; }  // Offsets do not tell.
  std::unique_ptr<SplitReader> open(const ReadRequest& request) const override;
  std::string stamp() const override { return fmt::format("{} {}", partition_.topic_id, partition_.end); }
  bool can_grow() const override { return true; }

 private:
  std::shared_ptr<const Origin> origin_;
  Partition partition_;
  std::int64_t offset_;
};

class PartitionReader final : public SplitReader {
 public:
  PartitionReader(const std::shared_ptr<const Origin>& origin, const Partition& partition,
                  std::int64_t offset, const ReadRequest& request)
      : spec_(origin, &origin->spec),
        partition_(partition),
        request_(request),
        consumer_(origin->address, partition, offset, request.follows) {}

  // While a broker is away the blocks have no rows, which lets the load notice an interrupt.
  std::unique_ptr<Block> next() override {
    std::vector<Problem> messages = consumer_.take(partition_.end, request_.block_bytes);
    if (messages.empty() && consumer_.offset() >= partition_.end) return nullptr;
    return make_block(std::move(messages), consumer_.offset(), spec_, request_);
  }

  std::int64_t bytes_read() const override { return 0; }
  Position position() override { return {.hash = partition_.topic_id}; }

  bool extend(const Split& now) override {
    const Partition& grown = static_cast<const PartitionSplit&>(now).partition();
    if (grown.topic_id != partition_.topic_id || grown.end < partition_.end) return false;
    partition_ = grown;
    return true;
  }

 private:
  std::shared_ptr<const SourceSpec> spec_;
  Partition partition_;
  ReadRequest request_;
  Consumer consumer_;
};

std::unique_ptr<SplitReader> PartitionSplit::open(const ReadRequest& request) const {
  return std::make_unique<PartitionReader>(origin_, partition_, offset_, request);
}

class KafkaSource final : public Source {
 public:
  KafkaSource(Origin origin, bool follows)
      : origin_(std::make_shared<Origin>(std::move(origin))), topic_(origin_->address), follows_(follows) {}

  SourceDescription describe(const std::vector<std::string>& expected) override {
    return describe_messages(sample(), origin_->spec, expected);
  }

  std::vector<std::shared_ptr<Split>> splits() override {
    std::vector<std::shared_ptr<Split>> result;
    result.reserve(topic_.partitions().size());
    for (const Partition& partition : topic_.partitions())
      result.push_back(std::make_shared<PartitionSplit>(origin_, partition, 0));
    return result;
  }

  std::vector<Unread> find_unread(const std::vector<std::shared_ptr<Split>>& wanted,
                                  const Positions& known) override {
    std::vector<Unread> found;
    for (const auto& split : wanted) {
      const Partition& partition = static_cast<const PartitionSplit&>(*split).partition();
      const auto stored = known.find(partition.name);
      const Position from = stored != known.end() ? stored->second : Position();
      check_resumable(partition, from.rows, from.hash);
      const auto rest = std::make_shared<PartitionSplit>(origin_, partition, from.rows);
      found.push_back({.split = rest, .name = partition.name, .from = from, .is_done = rest->is_empty()});
    }
    return found;
  }

  void refresh() override { topic_.refresh(); }

 private:
  std::vector<Problem> sample() const {
    constexpr std::size_t enough_messages = 1000;
    constexpr std::int64_t step_bytes = 256 << 10;
    std::int64_t bytes_left = 2 << 20;
    std::vector<Problem> messages;
    const auto wants_more = [&] { return messages.size() < enough_messages && bytes_left > 0; };
    for (const Partition& partition : topic_.partitions()) {
      if (partition.first >= partition.end || !wants_more()) continue;
      Consumer consumer(origin_->address, partition, 0, follows_);
      while (consumer.offset() < partition.end && wants_more()) {
        for (Problem& message : consumer.take(partition.end, step_bytes)) {
          bytes_left -= std::ssize(message.text);
          if (!message.text.empty()) messages.push_back(std::move(message));
        }
      }
    }
    return messages;
  }

  std::shared_ptr<const Origin> origin_;
  Topic topic_;
  bool follows_;
};

}  // namespace
}  // namespace kafka

std::unique_ptr<Source> open_kafka_source(const SourceSpec& spec, const SourceOptions& options) {
  return std::make_unique<kafka::KafkaSource>(kafka::Origin{spec, kafka::read_options(spec)},
                                              options.follows);
}

}  // namespace edgemill
