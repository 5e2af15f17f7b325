#include "connectors/redis/servers.h"

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/stopwatch.h"
#include "core/threads.h"

namespace edgemill::redis {
namespace {

constexpr int slots = 16384;

// CRC-16/XMODEM of the key, or of its tag in braces.
int slot_of(std::string_view key) {
  static constexpr auto table = [] {
    std::array<std::uint16_t, 256> sums{};
    for (unsigned byte = 0; byte < sums.size(); ++byte) {
      unsigned sum = byte << 8;
      for (int bit = 0; bit < 8; ++bit) sum = sum << 1 ^ ((sum & 0x8000) != 0 ? 0x1021 : 0);
      sums[byte] = static_cast<std::uint16_t>(sum);
    }
    return sums;
  }();
  const std::size_t open = key.find('{');
  const std::size_t close = key.find('}', open);
  if (close != std::string_view::npos && close > open + 1) key = key.substr(open + 1, close - open - 1);
  std::uint16_t sum = 0;
  for (const unsigned char byte : key) sum = static_cast<std::uint16_t>(sum << 8 ^ table[sum >> 8 ^ byte]);
  return sum % slots;
}

// A node that does not know its own address gives none, which means the host that was asked.
std::string node_name(std::string_view host, std::int64_t port, std::string_view asked) {
  if (host.empty() || host == "?") return fmt::format("{}:{}", asked.substr(0, asked.rfind(':')), port);
  return host.find(':') != std::string_view::npos ? fmt::format("[{}]:{}", host, port)
                                                  : fmt::format("{}:{}", host, port);
}

struct Errand {
  std::size_t index;
  bool is_asking = false;
};

}  // namespace

bool is_redirection(const Reply& reply) {
  return reply.kind == Reply::error &&
         std::ranges::any_of(std::array{"MOVED ", "ASK ", "TRYAGAIN ", "CLUSTERDOWN ", "LOADING "},
                             [&](const char* start) { return reply.text.starts_with(start); });
}

Servers::Servers(std::shared_ptr<const Settings> settings, std::stop_token stop)
    : settings_(std::move(settings)), stop_(std::move(stop)) {
  std::vector<std::string> nodes = settings_->nodes;
  std::ranges::shuffle(nodes, std::random_device());
  std::vector<Problem> failures;
  for (const std::string& node : nodes) {
    try {
      connection(first_node_ = node);
      break;
    } catch (const ServerFailure& failure) {
      failures.push_back(failure.problems()[0]);
    }
  }
  if (connections_.empty()) throw IoError(std::move(failures));
  Connection& link = connection(first_node_);
  if (link.is_in_cluster() != false) owners_ = read_owners(link);
  if (settings_->must_be_cluster && !is_cluster())
    link.fail("this server is in no cluster", "remove redis.cluster.enabled");
}

Servers Servers::fork(std::stop_token stop) const {
  Servers copy;
  copy.settings_ = settings_;
  copy.stop_ = std::move(stop);
  copy.first_node_ = first_node_;
  copy.owners_ = owners_;
  return copy;
}

std::map<int, std::string> Servers::read_owners(Connection& link) const {
  link.add({"CLUSTER", "SLOTS"});
  link.flush();
  const Reply answer = link.read();
  if (answer.kind == Reply::error && !link.is_in_cluster()) return {};
  std::map<int, std::string> owners;
  std::int64_t covered = 0;
  for (std::int64_t left = link.require(answer, Reply::array).number; left > 0; --left) {
    const std::int64_t replicas = link.read(Reply::array).number - 3;
    const std::int64_t first = link.read(Reply::integer).number;
    covered += link.read(Reply::integer).number - first + 1;
    const std::int64_t details = link.read(Reply::array).number - 2;
    const std::string host(link.read().text);
    owners[static_cast<int>(first)] = node_name(host, link.read(Reply::integer).number, first_node_);
    link.skip_items({.kind = Reply::array, .number = std::max<std::int64_t>(details + replicas, 0)});
  }
  if (covered != slots || !owners.contains(0))
    link.fail(fmt::format("the cluster serves only {} of its {} slots", covered, slots),
              "bring up its missing nodes");
  return owners;
}

void Servers::require_same_slots() {
  if (is_cluster() && read_owners(connection(first_node_)) != owners_)
    connection(first_node_)
        .fail("slots moved during the scan, so keys may have been missed",
              "try again once the cluster has settled");
}

std::vector<std::string> Servers::primaries() const {
  if (!is_cluster()) return {first_node_};
  std::set<std::string> nodes;
  for (const auto& [slot, node] : owners_) nodes.insert(node);
  return {nodes.begin(), nodes.end()};
}

std::unique_ptr<Connection> Servers::connect(const std::string& node) const {
  return std::make_unique<Connection>(*settings_, node, stop_);
}

Connection& Servers::connection(const std::string& node) {
  const auto found = connections_.find(node);
  return *(found != connections_.end() ? found : connections_.emplace(node, connect(node)).first)->second;
}

const std::string& Servers::owner(std::string_view key) const {
  if (!is_cluster()) return first_node_;
  const int slot = slot_of(key);
  return moved_.contains(slot) ? moved_.at(slot) : std::prev(owners_.upper_bound(slot))->second;
}

void Servers::run(std::span<const std::string_view> keys,
                  const std::function<void(Connection&, std::size_t)>& add,
                  const std::function<void(Connection&, const Reply&, std::size_t)>& take) {
  static const RE2 redirection(R"((MOVED|ASK) (\d+) (.*):(\d+))");
  constexpr int rounds_without_pause = 3;
  std::map<std::string, std::vector<Errand>> waiting;
  for (std::size_t i = 0; i < keys.size(); ++i) waiting[owner(keys[i])].push_back({i});
  const Clock::time_point start = Clock::now();
  for (int round = 0; !waiting.empty(); ++round) {
    if (round >= rounds_without_pause) sleep_unless_stopped(0.05, stop_);
    const bool is_last = round >= rounds_without_pause && seconds_since(start) > settings_->connect_seconds;
    const auto sent = std::exchange(waiting, {});
    for (const auto& [node, errands] : sent) {
      Connection& link = connection(node);
      for (const Errand& errand : errands) {
        if (errand.is_asking) link.add({"ASKING"});
        add(link, errand.index);
      }
      link.flush();
    }
    for (const auto& [node, errands] : sent) {
      Connection& link = connection(node);
      for (const Errand& errand : errands) {
        if (errand.is_asking) link.read(Reply::string);
        const Reply reply = link.read();
        std::string kind;
        std::string host;
        int slot = 0;
        int port = 0;
        if (is_last || !is_redirection(reply)) {
          take(link, reply, errand.index);
        } else if (RE2::FullMatch(reply.text, redirection, &kind, &slot, &host, &port)) {
          if (kind == "MOVED") moved_[slot] = node_name(host, port, node);
          waiting[node_name(host, port, node)].push_back({errand.index, kind == "ASK"});
        } else {
          waiting[node].push_back(errand);
        }
      }
    }
  }
}

}  // namespace edgemill::redis
