#include "core/url.h"

#include <ranges>

#include <arrow/util/uri.h>
#include <fmt/format.h>
#include <re2/re2.h>

namespace edgemill {

std::optional<ServerUrl> parse_server_url(std::string_view text) {
  // The password is the shortest text after which the rest makes sense, so it may hold @ / ? and #.
  static const std::string server = R"((?:\[[0-9a-fA-F:.]+\]|[\w.%-]*)(?::\d+)?)";
  static const RE2 whole(fmt::format(
      R"((?s)//(?:([^:/?]*?)(?::(.*?))?@)??({0}(?:,{0})*)(?:/([^?@]*))?(?:\?((?:[\w.-]+(?:=[^&]*)?&?)*))?)",
      server));
  static const RE2 host_and_port(R"(\[?(.*?)\]?(?::(\d+))?)");
  ServerUrl url;
  std::string options;
  if (!RE2::FullMatch(text, whole, &url.user, &url.password, &url.authority, &url.path, &options))
    return std::nullopt;
  for (std::string* part : {&url.user, &url.password, &url.path}) *part = arrow::util::UriUnescape(*part);
  for (const auto each : std::views::split(url.authority, ',')) {
    auto& [host, port] = url.servers.emplace_back();
    RE2::FullMatch(std::string_view(each.begin(), each.end()), host_and_port, &host, &port);
    host = arrow::util::UriUnescape(host);
  }
  for (const auto each : std::views::split(options, '&')) {
    const std::string_view option(each.begin(), each.end());
    const std::size_t equals = option.find('=');
    if (option.empty()) continue;
    url.options[std::string(option.substr(0, equals))] =
        equals == std::string_view::npos ? "" : arrow::util::UriUnescape(option.substr(equals + 1));
  }
  return url;
}

std::string ServerUrl::without_password() const {
  std::string text = fmt::format("//{}{}{}/{}", arrow::util::UriEscape(user), user.empty() ? "" : "@",
                                 authority, arrow::util::UriEscape(path));
  char sign = '?';
  for (const auto& [name, value] : options)
    text += fmt::format("{}{}={}", std::exchange(sign, '&'), name, arrow::util::UriEscape(value));
  return text;
}

std::string hide_secret(std::string text, const std::string& secret) {
  if (secret.size() < 4) return text;
  for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += 3)
    text.replace(at, secret.size(), "***");
  return text;
}

}  // namespace edgemill
