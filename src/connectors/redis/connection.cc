#include "connectors/redis/connection.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "core/names.h"

namespace edgemill::redis {
namespace {

ServerAddress address_of(const Settings& settings, const std::string& node) {
  const auto seconds = static_cast<int>(std::min(std::ceil(settings.read_seconds), 999'999.0));
  ServerAddress address((settings.uses_tls ? "rediss://" : "redis://") + node,
                        {{"password", settings.password}, {"timeout", std::to_string(seconds)}}, {},
                        password_variable);
  address.connect_seconds = settings.connect_seconds;
  address.authorities = settings.authorities;
  address.identity = settings.identity;
  return address;
}

void add_count(std::string& out, char mark, std::size_t count) {
  out += mark;
  const fmt::format_int digits(count);
  out.append(digits.data(), digits.size()).append("\r\n");
}

// What to say before the server's own words, and the fix.
std::pair<std::string, std::string> explain(std::string_view error) {
  if (error.starts_with("WRONGPASS") || error.starts_with("ERR invalid password") ||
      error.starts_with("ERR AUTH"))
    return {"the login was refused",
            "check the user and the password: in a catalog, redis.user and redis.password"};
  if (error.starts_with("NOAUTH"))
    return {"the server wants a password",
            fmt::format("set redis.password, or {} in the environment", password_variable)};
  if (error.starts_with("NOPERM"))
    return {"the user lacks a permission",
            "allow it +@read on the table's keys, +select for a database but 0, and +cluster|slots +asking "
            "in a cluster"};
  if (error.starts_with("ERR DB index") || error.starts_with("ERR SELECT"))
    return {"the database cannot be selected", "check redis.database-index"};
  if (error.starts_with("WRONGTYPE"))
    return {"the table's index is not a sorted set", "check the name in its key group"};
  if (error.starts_with("LOADING") || error.starts_with("CLUSTERDOWN") || error.starts_with("TRYAGAIN") ||
      error.starts_with("BUSY") || error.starts_with("MASTERDOWN"))
    return {"the server is not ready", "try again once it is"};
  return {"the server refused", ""};
}

}  // namespace

template <class Call>
auto Connection::with_advice(Call call) {
  try {
    return call();
  } catch (ServerFailure& failure) {
    Problem& problem = failure.problems()[0];
    if (problem.fix.find("timeout") != std::string::npos) {
      problem.fix = "check that the server is running, or raise redis.read-timeout";
    } else if (problem.fix.find("sslrootcert") != std::string::npos) {
      problem.fix = "give the certificate of the server's authority as redis.tls.truststore-path";
    } else if (has_logged_in_) {
      problem.what = "the connection was lost: " + problem.what;
      problem.fix = "check that the server is running, and try again";
    } else if (problem.fix.empty()) {
      problem.fix = settings_.uses_tls
                        ? "check that the port is for TLS, and give a client certificate as "
                          "redis.tls.keystore-path if it wants one"
                        : "check redis.nodes, and set redis.tls.enabled=true if the port is for TLS";
    }
    throw;
  }
}

Connection::Connection(const Settings& settings, const std::string& node, const std::stop_token& stop)
    : settings_(settings), address_(address_of(settings, node)), in_(64 << 10, '\0') {
  with_advice([&] { socket_.emplace(address_, node, settings.uses_tls ? Tls::verified : Tls::off, stop); });
  log_in();
  has_logged_in_ = true;
}

void Connection::log_in() {
  const bool has_login = !settings_.user.empty() || !settings_.password.empty();
  if (has_login)
    settings_.user.empty() ? add({"AUTH", settings_.password})
                           : add({"AUTH", settings_.user, settings_.password});
  if (settings_.database != 0) add({"SELECT", std::to_string(settings_.database)});
  // Unlike INFO, this needs no permission.
  add({"HELLO", "2"});
  flush();
  if (has_login) read(Reply::string);
  if (settings_.database != 0) read(Reply::string);
  const Reply hello = read();
  if (hello.text.starts_with("NOAUTH") || hello.text.starts_with("DENIED")) require(hello, Reply::array);
  for (std::int64_t i = 0; hello.kind == Reply::array && i < hello.number; i += 2) {
    const bool is_mode = read().text == "mode";
    const Reply value = read();
    if (is_mode && value.text == "sentinel")
      fail("this is a Sentinel", "give the server itself in redis.nodes");
    if (is_mode) is_in_cluster_ = value.text == "cluster";
    skip_items(value);
  }
}

void Connection::add(std::initializer_list<std::string_view> words, std::span<const std::string> more) {
  const auto add_word = [&](std::string_view word) {
    add_count(out_, '$', word.size());
    out_.append(word).append("\r\n");
  };
  add_count(out_, '*', words.size() + more.size());
  std::ranges::for_each(words, add_word);
  std::ranges::for_each(more, add_word);
}

void Connection::flush() {
  with_advice([&] { socket_->send(out_); });
  out_.clear();
}

// The buffer grows with what has arrived, not with what a length promises.
void Connection::receive() {
  if (begin_ > 0) std::memmove(in_.data(), in_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ == in_.size()) in_.resize(2 * end_);
  end_ += with_advice([&] { return socket_->receive_some(std::span(in_).subspan(end_)); });
}

Reply Connection::read() {
  constexpr std::size_t longest_line = 32 << 10;
  const auto refuse = [&] {
    fail("the answer is not in Redis's protocol", "check redis.nodes and redis.tls.enabled");
  };
  for (;; receive()) {
    const std::string_view unread(in_.data() + begin_, end_ - begin_);
    const std::size_t line_end = unread.find('\n');
    if (line_end == std::string_view::npos) {
      if (unread.size() > longest_line) refuse();
      continue;
    }
    if (line_end < 2) refuse();
    const char mark = unread[0];
    Reply reply{.kind = mark == '-' ? Reply::error : Reply::string, .text = unread.substr(1, line_end - 2)};
    std::size_t size = line_end + 1;
    if (mark != '+' && mark != '-') {
      const auto [end, error] = std::from_chars(reply.text.begin(), reply.text.end(), reply.number);
      if (error != std::errc() || end != reply.text.end() || (mark != '$' && mark != '*' && mark != ':'))
        refuse();
      reply.kind = mark == ':'        ? Reply::integer
                   : reply.number < 0 ? Reply::nil
                   : mark == '*'      ? Reply::array
                                      : Reply::string;
      reply.text = {};
      if (reply.kind == Reply::string) {
        if (unread.size() - size < static_cast<std::size_t>(reply.number) + 2) continue;
        reply.text = unread.substr(size, reply.number);
        size += reply.number + 2;
      }
    }
    begin_ += size;
    return reply;
  }
}

Reply Connection::require(const Reply& reply, Reply::Kind kind) const {
  if (reply.kind == kind) return reply;
  if (reply.kind != Reply::error) fail("the server gave an answer that Redis does not give");
  const auto [cause, fix] = explain(reply.text);
  // An unknown command is quoted with its arguments, which may be a password.
  fail(fmt::format("{}: {}", cause, printable(reply.text.substr(0, reply.text.find(", with args")), 300)),
       fix);
}

void Connection::skip_items(const Reply& reply) {
  for (std::uint64_t left = reply.kind == Reply::array ? reply.number : 0; left > 0; --left) {
    if (const Reply item = read(); item.kind == Reply::array) left += item.number;
  }
}

void Connection::fail(const std::string& what, const std::string& fix) const {
  address_.fail(ServerFailure::fatal, what, fix);
}

}  // namespace edgemill::redis
