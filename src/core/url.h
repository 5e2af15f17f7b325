// The URLs of servers, whose passwords people seldom escape.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace edgemill {

// Every part but `authority` has its %XX escapes decoded.
struct ServerUrl {
  struct Server {
    std::string host;
    std::string port;
  };

  std::string user;
  std::string password;
  std::string authority;  // the hosts and ports, as written
  std::vector<Server> servers;
  std::string path;  // without its first slash
  std::map<std::string, std::string> options;

  // From the // on.
  std::string without_password() const;
};

// `text` is what follows the scheme's colon.
std::optional<ServerUrl> parse_server_url(std::string_view text);

// The text with *** for the secret. One of under four characters stays, as hiding it would give it away.
std::string hide_secret(std::string text, const std::string& secret);

}  // namespace edgemill
