// The least that a reader of Redis can do: SCAN and MGET, pipelined, with the values thrown away unread.
// Usage: redis_discard PORT PATTERN COUNT. It prints the number of values.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace {

class Link {
 public:
  explicit Link(int port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    const int on = 1;
    setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) std::exit(1);
  }

  void send(std::string_view bytes) const {
    if (write(socket_, bytes.data(), bytes.size()) != std::ssize(bytes)) std::exit(1);
  }

  // Of an array or a string.
  long length() {
    while (unread_.find('\n') == std::string_view::npos) receive();
    long number = 0;
    unread_.remove_prefix(std::from_chars(unread_.begin() + 1, unread_.end(), number).ptr + 2 -
                          unread_.begin());
    return number;
  }

  std::string_view string() {
    const auto size = static_cast<std::size_t>(length());
    while (unread_.size() < size + 2) receive();
    unread_.remove_prefix(size + 2);
    return {unread_.data() - size - 2, size};
  }

 private:
  void receive() {
    std::memmove(buffer_.data(), unread_.data(), unread_.size());
    const ssize_t count = read(socket_, buffer_.data() + unread_.size(), buffer_.size() - unread_.size());
    if (count <= 0) std::exit(1);
    unread_ = {buffer_.data(), unread_.size() + count};
  }

  int socket_;
  std::string buffer_ = std::string(1 << 20, '\0');
  std::string_view unread_ = "";
};

}  // namespace

int main(int count, char** words) {
  if (count != 4) return 2;
  Link link(static_cast<int>(std::strtol(words[1], nullptr, 10)));
  const std::string options = std::string(" MATCH ") + words[2] + " COUNT " + words[3] + "\r\n";
  link.send("SCAN 0" + options);
  long values = 0;
  std::string fetch;
  bool is_fetching = false;
  for (bool is_scanning = true; is_scanning || is_fetching || !fetch.empty();) {
    const bool has_keys = is_scanning;
    const std::string cursor(has_keys && link.length() == 2 ? link.string() : "0");
    is_scanning = cursor != "0";
    const bool has_values = is_fetching;
    is_fetching = !fetch.empty();
    link.send((is_scanning ? std::string("SCAN ").append(cursor).append(options) : "") + fetch);
    const long keys = has_keys ? link.length() : 0;
    fetch = keys > 0 ? "*" + std::to_string(keys + 1) + "\r\n$4\r\nMGET\r\n" : "";
    for (long i = 0; i < keys; ++i) {
      const std::string_view key = link.string();
      fetch.append("$").append(std::to_string(key.size())).append("\r\n").append(key).append("\r\n");
    }
    for (long left = has_values ? link.length() : 0; left > 0; --left, ++values) link.string();
  }
  std::printf("%ld\n", values);
}
