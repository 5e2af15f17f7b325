#include "connectors/kafka/client.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "core/names.h"

namespace edgemill::kafka {
namespace {

using Configuration = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Settings = std::map<std::string, std::string>;

// Each open partition has a client of its own, so its queue is kept small. The end of a partition that
// closes with a gap shows only in an empty fetch, so fetches do not wait long.
const Settings defaults = {{"client.id", "edgemill"},
                           {"check.crcs", "true"},
                           {"enable.metrics.push", "false"},
                           {"fetch.queue.backoff.ms", "5"},
                           {"fetch.wait.max.ms", "50"},
                           {"queued.max.messages.kbytes", "8192"},
                           {"reconnect.backoff.max.ms", "1000"},
                           {"socket.keepalive.enable", "true"}};

// Loading each committed message exactly once rests on these.
const Settings fixed = {{"allow.auto.create.topics", "false"}, {"auto.commit.enable", "false"},
                        {"auto.offset.reset", "error"},        {"enable.auto.commit", "false"},
                        {"enable.auto.offset.store", "false"}, {"enable.partition.eof", "true"},
                        {"isolation.level", "read_committed"}};

// The library's own message would repeat the value.
rd_kafka_conf_res_t set(const Configuration& configuration, const std::string& name,
                        const std::string& value) {
  std::array<char, 512> unused{};
  return rd_kafka_conf_set(configuration.get(), name.c_str(), value.c_str(), unused.data(), unused.size());
}

// Where it stands as a whole word, so that a value such as 1 does not spoil every number.
void hide(std::string& text, const std::string& secret) {
  constexpr std::string_view mask = "***";
  const auto is_in_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  for (auto at = text.find(secret); !secret.empty() && at != text.npos; at = text.find(secret, at + 1)) {
    if (is_in_word(at - 1) || is_in_word(at + secret.size())) continue;
    text.replace(at, secret.size(), mask);
    at += mask.size() - 1;
  }
}

}  // namespace

std::vector<Problem> check_settings(const Settings& settings) {
  const Configuration configuration(rd_kafka_conf_new());
  std::vector<Problem> problems;
  for (const auto& [name, value] : settings) {
    // NAME=VALUE, written by mistake, is all name.
    const std::string shown = quote(name.substr(0, name.find_first_of("=: ")));
    if (name == "bootstrap.servers" || name == "metadata.broker.list") {
      problems.push_back(
          {.what = fmt::format("client cannot set {}", shown), .fix = "list the brokers in url"});
    } else if (fixed.contains(name) || name.starts_with("group.")) {
      problems.push_back({.what = fmt::format("client cannot set {}", shown),
                          .fix = "remove it; committed messages are read, and the graph keeps the offsets"});
    } else if (const auto result = set(configuration, name, value); result != RD_KAFKA_CONF_OK) {
      problems.push_back({.what = result == RD_KAFKA_CONF_UNKNOWN
                                      ? fmt::format("client has no setting {}", shown)
                                      : fmt::format("client has a wrong value for {}", shown),
                          .fix = "write NAME: VALUE, as listed in librdkafka's CONFIGURATION.md"});
    }
  }
  return problems;
}

Client::Client(Address address) : address_(std::move(address)) {
  Configuration configuration(rd_kafka_conf_new());
  for (const Settings* settings : {&defaults, &std::as_const(address_.settings), &fixed}) {
    for (const auto& [name, value] : *settings) set(configuration, name, value);
  }
  set(configuration, "bootstrap.servers", address_.brokers);
  rd_kafka_conf_set_log_cb(configuration.get(), [](const rd_kafka_t*, int, const char*, const char*) {});
  rd_kafka_conf_set_error_cb(configuration.get(), on_error);
  rd_kafka_conf_set_opaque(configuration.get(), this);
  std::array<char, 4096> reason{};
  handle_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, configuration.get(), reason.data(), reason.size()));
  if (!handle_) {
    throw UsageError(Problem{.what = "the client settings cannot be used: " + without_secrets(reason.data()),
                             .fix = "correct them under client"});
  }
  std::ignore = configuration.release();  // The handle owns it now.
}

void Client::on_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* client) {
  Client& self = *static_cast<Client*>(client);
  // That all brokers are down follows the error that says why.
  if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || self.is_refused_) return;
  self.last_error_ = self.without_secrets(reason);
  self.is_refused_ = code == RD_KAFKA_RESP_ERR__AUTHENTICATION;
}

// A value may also be quoted in part, so its words are hidden too.
std::string Client::without_secrets(std::string text) const {
  for (const auto& [name, value] : address_.settings) hide(text, value);
  for (const auto& [name, value] : address_.settings) {
    std::istringstream words(value);
    for (std::string word; words >> word;) hide(text, word);
  }
  return text;
}

void Client::check_login() {
  rd_kafka_poll(handle(), 0);
  if (!is_refused_) return;
  throw IoError(
      Problem{.what = fmt::format("Kafka at {} refused the login: {}", address_.brokers, last_error_),
              .fix = "check sasl.mechanism, sasl.username and sasl.password under client"});
}

Problem Client::silence() const {
  return {.what = fmt::format("Kafka at {} does not answer for topic {}{}{}", address_.brokers,
                              quote(address_.topic), last_error_.empty() ? "" : ": ", last_error_),
          .outcome = "The graph keeps its offsets, so the next load misses nothing.",
          .fix = "check url, that the brokers are running, and security.protocol under client"};
}

}  // namespace edgemill::kafka
