// TCP, TLS and HTTP, through libcurl. Use each from one thread at a time. Failures are ServerFailure.
#pragma once

#include <span>

#include "core/server_link.h"

namespace edgemill {

enum class Tls { off, verified, unverified };

class CurlLink {
 public:
  CurlLink(const CurlLink&) = delete;
  CurlLink& operator=(const CurlLink&) = delete;

 protected:
  // The address must outlive it.
  CurlLink(const ServerAddress& address, Tls tls, std::stop_token stop);
  ~CurlLink();
  void check(int code) const;

  const ServerAddress& address_;
  std::stop_token stop_;
  int timeout_seconds_;
  void* handle_;

 private:
  std::array<char, 256> message_{};
};

class Socket : CurlLink {
 public:
  Socket(const ServerAddress& address, const std::string& host_and_port, Tls tls, std::stop_token stop);
  void send(std::string_view bytes);
  // Appends exactly that many.
  void receive(std::string& out, std::size_t count);
  // At least one byte. It goes past the buffer of receive(), so use only one of them.
  std::size_t receive_some(std::span<char> room);

 private:
  void wait(short events) const;

  std::string buffer_;
  std::size_t used_ = 0;
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;
  std::string_view body;
  bool follows_redirects = false;
  int seconds = 0;  // in place of the address's timeout
};

struct HttpReply {
  long status = 0;
  std::string body;
};

class HttpClient : CurlLink {
 public:
  HttpClient(const ServerAddress& address, Tls tls, std::stop_token stop)
      : CurlLink(address, tls, std::move(stop)) {}
  HttpReply send(const HttpRequest& request);
};

}  // namespace edgemill
