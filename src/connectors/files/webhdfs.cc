#include <arrow/util/uri.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include "connectors/files/remote_store.h"
#include "core/network.h"

namespace edgemill {
namespace {

class WebHdfs final : public RemoteStore {
 public:
  WebHdfs(const std::string& root, const std::map<std::string, std::string>& client)
      : address_(root, client, {"token"}, "HADOOP_PASSWORD"), pool_([this] {
          return std::make_unique<HttpClient>(address_, is_secure() ? Tls::verified : Tls::off,
                                              std::stop_token());
        }) {
    const char* usual = std::getenv("HADOOP_USER_NAME");
    const std::string user = address_.get("user", usual != nullptr ? usual : "");
    if (!address_.get("token").empty()) {
      login_ = "&delegation=" + arrow::util::UriEscape(address_.get("token"));
    } else if (!user.empty()) {
      login_ = "&user.name=" + arrow::util::UriEscape(user);
    }
  }

  std::vector<RemoteEntry> list(const std::string& path) override {
    std::vector<RemoteEntry> entries;
    const auto reply = get(path, "LISTSTATUS");
    if (!reply) return entries;
    try {
      const auto listing = nlohmann::json::parse(*reply);
      for (const auto& status : listing.at("FileStatuses").at("FileStatus")) {
        const std::string name = status.at("pathSuffix");
        const std::string whole = fmt::format("{}{}{}", path, name.empty() || path.empty() ? "" : "/", name);
        if (status.at("type") == "FILE")
          entries.push_back({whole, status.at("length"), status.at("modificationTime")});
        if (status.at("type") == "DIRECTORY" && !name.empty())
          std::ranges::move(list(whole), std::back_inserter(entries));
      }
    } catch (const nlohmann::json::exception&) {
      address_.fail(ServerFailure::fatal, "the reply is not from WebHDFS", port_fix);
    }
    return entries;
  }

  std::string read(const RemoteEntry& file, std::int64_t offset, std::int64_t count) override {
    return get(file.path, fmt::format("OPEN&offset={}&length={}", offset, count)).value_or("");
  }

 private:
  static constexpr const char* port_fix = "give the name node's HTTP port, usually 9870";

  bool is_secure() const { return address_.scheme == "swebhdfs"; }

  // Unset if there is no such file.
  std::optional<std::string> get(const std::string& path, const std::string& operation) {
    std::string escaped = arrow::util::UriEscape(path);
    RE2::GlobalReplace(&escaped, "%2F", "/");
    const std::string port = !address_.port.empty() ? address_.port : is_secure() ? "9871" : "9870";
    const HttpRequest request{
        .url = fmt::format("{}://{}:{}/webhdfs/v1/{}?op={}{}", is_secure() ? "https" : "http", address_.host,
                           port, escaped, operation, login_),
        .follows_redirects = true};
    HttpReply reply;
    persevere(address_.number("retry_seconds", 15, 0), {}, [&](bool) {
      reply = pool_.use([&](HttpClient& http) { return http.send(request); });
      if (reply.status == 200 ||
          (reply.status == 404 && reply.body.find("FileNotFoundException") != std::string::npos))
        return;
      std::string message;
      const bool is_hdfs =
          RE2::PartialMatch(reply.body, R"re("message"\s*:\s*("(?:[^"\\]|\\.)*"))re", &message);
      address_.fail(reply.status >= 500 ? ServerFailure::passing : ServerFailure::fatal,
                    fmt::format("HTTP status {} {}", reply.status, message),
                    is_hdfs || reply.status == 401 ? "check the source's client: {user: ...} or {token: ...}"
                                                   : port_fix);
    });
    return reply.status == 200 ? std::optional(std::move(reply.body)) : std::nullopt;
  }

  ServerAddress address_;
  ConnectionPool<HttpClient> pool_;
  std::string login_;
};

}  // namespace

std::shared_ptr<RemoteStore> open_webhdfs(const std::string& root,
                                          const std::map<std::string, std::string>& client) {
  return std::make_shared<WebHdfs>(root, client);
}

}  // namespace edgemill
