#include "core/server_link.h"

#include <random>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/names.h"
#include "core/stopwatch.h"
#include "core/threads.h"
#include "core/url.h"

namespace edgemill {

ServerAddress::ServerAddress(const std::string& url, const std::map<std::string, std::string>& client,
                             std::vector<std::string> known, const char* password_variable)
    : scheme(fold_name(url.substr(0, url.find(':')))) {
  auto parts = parse_server_url(std::string_view(url).substr(std::min(scheme.size() + 1, url.size())));
  if (!parts || parts->servers.size() != 1 || parts->servers[0].host.empty()) {
    throw UsageError(
        Problem{.what = fmt::format("the URL is not of the form {}://USER@HOST:PORT/NAME", scheme),
                .fix = "put a password that has signs in it under client: {password: ...}"});
  }
  host = parts->servers[0].host;
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  port = parts->servers[0].port;
  path = parts->path.substr(0, parts->path.find_last_not_of('/') + 1);
  shown = fmt::format("{}://{}{}{}", scheme, parts->authority, path.empty() ? "" : "/", path);
  settings_ = client;
  settings_.insert(parts->options.begin(), parts->options.end());
  if (!parts->user.empty()) settings_.emplace("user", parts->user);
  if (!parts->password.empty()) settings_.emplace("password", parts->password);
  if (const char* password = std::getenv(password_variable)) settings_.emplace("password", password);
  known.insert(known.end(), {"user", "password", "sslrootcert", "timeout", "retry_seconds"});
  for (const auto& [name, value] : settings_) {
    if (std::ranges::count(known, name) == 0)
      throw UsageError(Problem{.file = shown,
                               .what = "there is no setting " + quote(name),
                               .fix = suggest(name, known, "settings")});
  }
  std::erase_if(parts->options,
                [](const auto& option) { return option.first == "password" || option.first == "token"; });
  shareable = scheme + ':' + parts->without_password();
}

std::string ServerAddress::get(const std::string& name, const std::string& otherwise) const {
  return settings_.contains(name) ? settings_.at(name) : otherwise;
}

int ServerAddress::number(const std::string& name, int otherwise, int least) const {
  if (!settings_.contains(name) ||
      (RE2::FullMatch(get(name), R"((\d{1,6}))", &otherwise) && otherwise >= least))
    return otherwise;
  throw UsageError(Problem{.file = shown,
                           .what = fmt::format("{} must be a whole number from {} to 999999", name, least)});
}

void ServerAddress::fail(ServerFailure::Cause cause, const std::string& what, std::string fix) const {
  throw ServerFailure(cause, {.file = shown,
                              .what = hide_secret(hide_secret(what, get("password")), get("token")),
                              .fix = std::move(fix)});
}

void persevere(double seconds, const std::stop_token& stop, const std::function<void(bool)>& work) {
  constexpr double longest_pause = 2;
  std::optional<Clock::time_point> first_failure;
  bool may_repeat = false;
  for (double pause = 0.02;; pause = std::min(2 * pause, longest_pause)) {
    try {
      return work(may_repeat);
    } catch (ServerFailure& failure) {
      throw_if_stopped(stop);
      if (failure.cause >= ServerFailure::refused) throw;
      if (!first_failure) first_failure = Clock::now();
      if (seconds_since(*first_failure) >= seconds) {
        failure.cause = ServerFailure::fatal;
        failure.problems()[0].what += fmt::format(" (tried again for {} s)", seconds);
        throw;
      }
      may_repeat = may_repeat || failure.cause == ServerFailure::lost;
    }
    // So that writers that collided do not meet again.
    std::random_device dice;
    sleep_unless_stopped(pause * std::uniform_real_distribution(0.5, 1.5)(dice), stop);
  }
}

}  // namespace edgemill
