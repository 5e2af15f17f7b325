#include "core/network.h"

#include <poll.h>

#include <algorithm>
#include <utility>

#include <curl/curl.h>
#include <fmt/format.h>

#include "core/stopwatch.h"
#include "core/threads.h"

namespace edgemill {

CurlLink::CurlLink(const ServerAddress& address, Tls tls, std::stop_token stop)
    : address_(address),
      stop_(std::move(stop)),
      timeout_seconds_(address.number("timeout", 600)),
      handle_(curl_easy_init()) {
  if (handle_ == nullptr) throw std::bad_alloc();
  static_assert(sizeof message_ >= CURL_ERROR_SIZE);
  curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, message_.data());
  curl_easy_setopt(handle_, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle_, CURLOPT_NOPROXY, "*");
  curl_easy_setopt(handle_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle_, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle_, CURLOPT_CONNECTTIMEOUT_MS,
                   static_cast<long>(std::clamp(1000 * address.connect_seconds, 1.0, 1e9)));
  curl_easy_setopt(handle_, CURLOPT_SSL_ENABLE_ALPN, 0L);
  curl_easy_setopt(handle_, CURLOPT_SSL_VERIFYPEER, tls == Tls::unverified ? 0L : 1L);
  curl_easy_setopt(handle_, CURLOPT_SSL_VERIFYHOST, tls == Tls::unverified ? 0L : 2L);
  const char* system_authorities = std::getenv("SSL_CERT_FILE");
  const std::string authorities =
      address.get("sslrootcert", system_authorities != nullptr ? system_authorities : "");
  if (!authorities.empty()) curl_easy_setopt(handle_, CURLOPT_CAINFO, authorities.c_str());
  for (auto [option, pem] : {std::pair(CURLOPT_CAINFO_BLOB, address.authorities),
                             std::pair(CURLOPT_SSLCERT_BLOB, address.identity),
                             std::pair(CURLOPT_SSLKEY_BLOB, address.identity)}) {
    curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
    if (!pem.empty()) curl_easy_setopt(handle_, option, &blob);
  }
  const curl_xferinfo_callback is_stopped = [](void* token, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<std::stop_token*>(token)->stop_requested() ? 1 : 0;
  };
  curl_easy_setopt(handle_, CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(handle_, CURLOPT_XFERINFODATA, &stop_);
  curl_easy_setopt(handle_, CURLOPT_NOPROGRESS, 0L);
}

CurlLink::~CurlLink() { curl_easy_cleanup(handle_); }

void CurlLink::check(int code) const {
  if (code == CURLE_OK) return;
  throw_if_stopped(stop_);
  const std::string what =
      message_[0] != '\0' ? message_.data() : curl_easy_strerror(static_cast<CURLcode>(code));
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      address_.fail(ServerFailure::fatal, what,
                    "give the certificate of the server's authority as ?sslrootcert=FILE");
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
      address_.fail(ServerFailure::passing, what,
                    "check the host and the port, and that the server is running");
    case CURLE_SSL_CONNECT_ERROR:
      address_.fail(ServerFailure::passing, what, "check that the server offers TLS on that port");
    default: address_.fail(ServerFailure::lost, what);
  }
}

Socket::Socket(const ServerAddress& address, const std::string& host_and_port, Tls tls, std::stop_token stop)
    : CurlLink(address, tls, std::move(stop)) {
  curl_easy_setopt(handle_, CURLOPT_URL,
                   ((tls == Tls::off ? "http://" : "https://") + host_and_port).c_str());
  curl_easy_setopt(handle_, CURLOPT_CONNECT_ONLY, 1L);
  check(curl_easy_perform(handle_));
}

void Socket::wait(short events) const {
  pollfd socket{.events = events};
  curl_easy_getinfo(handle_, CURLINFO_ACTIVESOCKET, &socket.fd);
  for (const Clock::time_point start = Clock::now(); poll(&socket, 1, 100) <= 0; throw_if_stopped(stop_)) {
    if (seconds_since(start) > timeout_seconds_)
      address_.fail(ServerFailure::lost, fmt::format("no answer came in {} s", timeout_seconds_),
                    "raise ?timeout=SECONDS");
  }
}

void Socket::send(std::string_view bytes) {
  while (!bytes.empty()) {
    std::size_t sent = 0;
    const CURLcode code = curl_easy_send(handle_, bytes.data(), bytes.size(), &sent);
    code == CURLE_AGAIN ? wait(POLLOUT) : check(code);
    bytes.remove_prefix(sent);
  }
}

std::size_t Socket::receive_some(std::span<char> room) {
  std::size_t received = 0;
  CURLcode code = CURLE_OK;
  while ((code = curl_easy_recv(handle_, room.data(), room.size(), &received)) == CURLE_AGAIN) wait(POLLIN);
  check(code);
  if (received == 0) address_.fail(ServerFailure::lost, "the server closed the connection");
  return received;
}

void Socket::receive(std::string& out, std::size_t count) {
  while (buffer_.size() - used_ < count) {
    std::array<char, 16 << 10> piece;
    const std::size_t received = receive_some(piece);
    buffer_.erase(0, std::exchange(used_, 0)).append(piece.data(), received);
  }
  out.append(buffer_, used_, count);
  used_ += count;
}

HttpReply HttpClient::send(const HttpRequest& request) {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  HttpReply reply;
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const std::string& header : request.headers) {
    if (header.find_first_of("\r\n") != std::string::npos)
      address_.fail(ServerFailure::fatal, "a token cannot have a line break");
    curl_slist_append(headers.get(), header.c_str());
  }
  const curl_write_callback add = [](char* bytes, std::size_t, std::size_t count, void* body) {
    return static_cast<std::string*>(body)->append(bytes, count).size() > most_bytes ? 0 : count;
  };
  curl_easy_setopt(handle_, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle_, CURLOPT_ACCEPT_ENCODING, "gzip");
  curl_easy_setopt(handle_, CURLOPT_TIMEOUT,
                   static_cast<long>(request.seconds > 0 ? request.seconds : timeout_seconds_));
  curl_easy_setopt(handle_, CURLOPT_FOLLOWLOCATION, request.follows_redirects ? 1L : 0L);
  curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, add);
  curl_easy_setopt(handle_, CURLOPT_WRITEDATA, &reply.body);
  curl_easy_setopt(handle_, CURLOPT_HTTPGET, 1L);
  if (!request.body.empty()) {
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDS, request.body.data());
  }
  curl_easy_setopt(handle_, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  // libcurl would send it again by itself when a kept connection dies, and the caller must know of that.
  int tries = 0;
  const curl_prereq_callback only_once = [](void* count, char*, char*, int, int) {
    return ++*static_cast<int*>(count) > 1 ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  };
  curl_easy_setopt(handle_, CURLOPT_PREREQFUNCTION, request.body.empty() ? nullptr : only_once);
  curl_easy_setopt(handle_, CURLOPT_PREREQDATA, &tries);
  const CURLcode code = curl_easy_perform(handle_);
  if (code != CURLE_OK && tries > 0 && !stop_.stop_requested())
    address_.fail(ServerFailure::lost, fmt::format("the connection was lost: {}", curl_easy_strerror(code)));
  check(code);
  curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &reply.status);
  return reply;
}

}  // namespace edgemill
