// HTTP: who is let in, and from a request to its route. This is the one file that includes cpp-httplib.
#include "server/server.h"

#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <httplib.h>
#include <openssl/crypto.h>
#include <re2/re2.h>

#include "core/names.h"
#include "server/json_values.h"
#include "server/page.h"
#include "workspace/job_secrets.h"

namespace edgemill::server {
namespace {

constexpr std::size_t most_body_bytes = std::size_t{5} << 20;
constexpr int most_nesting = 8;
constexpr int most_keys = 5000;

Json fields_of(const httplib::Request& request) {
  Json fields = Json::object();
  if (request.method == "GET") {
    for (const auto& [name, value] : request.params) fields[name] = value;
    return fields;
  }
  // Copying a value recurses, and an ordered object takes quadratic time to fill.
  const auto limit = [keys = 0](int depth, Json::parse_event_t event, Json& /*value*/) mutable {
    if (depth > most_nesting || (event == Json::parse_event_t::key && ++keys > most_keys))
      throw UsageError(Problem{.what = "the body nests too deeply, or has too many keys"});
    return true;
  };
  if (fields = Json::parse(request.body, limit, false); fields.is_object()) return fields;
  throw UsageError(Problem{.what = "the body is not a JSON object", .fix = "see /api/openapi.json"});
}

// Requests a stop once the client has left or the server is stopping.
class Patience {
 public:
  Patience(const httplib::Request& request, const std::stop_token& server)
      : watcher_([&request, server, source = source_](const std::stop_token& answered) mutable {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          const auto is_over = [&] { return server.stop_requested() || request.is_connection_closed(); };
          while (!answered.stop_requested()) {
            if (std::condition_variable_any().wait_for(lock, answered, std::chrono::milliseconds(100),
                                                       is_over))
              break;
          }
          source.request_stop();
        }) {}

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread watcher_;
};

class Server {
 public:
  explicit Server(const ServerOptions& options) : options_(options), workspace_(options.variables) {
    for (const auto add :
         {add_job_routes, add_run_routes, add_reject_routes, add_query_routes, add_explorer_routes})
      add(routes_, workspace_);
    http_.set_payload_max_length(most_body_bytes);
    http_.set_tcp_nodelay(true);
    http_.set_keep_alive_timeout(1);
    // The default would let a second server share the port.
    http_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http_.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; "
          "form-action 'none'; frame-ancestors 'none'"},
         {"X-Content-Type-Options", "nosniff"},
         {"Referrer-Policy", "same-origin"},
         {"Cache-Control", "no-store"}});
    http_.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (admit(request, response)) return httplib::Server::HandlerResponse::Unhandled;
      // Its body has not been read.
      response.set_header("Connection", "close");
      return httplib::Server::HandlerResponse::Handled;
    });
    http_.set_error_handler([this](const httplib::Request&, httplib::Response& response) {
      if (!response.body.empty()) return;
      fail(response, response.status,
           {{.what = response.status == 413 ? "the request is over 5 MiB"
                                            : httplib::status_message(response.status)}});
    });
    const auto handle = [this](const httplib::Request& request, httplib::Response& response) {
      answer(request, response);
    };
    // Not a regular expression, which would recurse on a long path.
    for (const char* path : {"/", "/:a", "/:a/:b", "/:a/:b/:c"})
      http_.Get(path, handle).Post(path, handle).Put(path, handle);
  }

  void run(const std::function<void(const std::string&)>& on_ready) {
    const std::string& host = options_.host;
    const int port = options_.port == 0                        ? http_.bind_to_any_port(host)
                     : http_.bind_to_port(host, options_.port) ? options_.port
                                                               : -1;
    if (port < 0)
      throw IoError(Problem{.what = fmt::format("cannot listen on port {} of {}", options_.port, quote(host)),
                            .fix = "if it is in use, give another --port; 0 takes any that is free"});
    on_ready(fmt::format("http://{}:{}/?token={}", is_wildcard() ? "127.0.0.1" : own_name(), port, token_));
    const std::stop_callback stopping(options_.stop, [this] { http_.stop(); });
    if (!options_.stop.stop_requested()) http_.listen_after_bind();
  }

 private:
  bool is_wildcard() const { return options_.host == "0.0.0.0" || options_.host == "::"; }
  std::string own_name() const {
    return options_.host.find(':') == std::string::npos ? fold_name(options_.host)
                                                        : '[' + options_.host + ']';
  }

  // A foreign site can point its own name at this address. Any port will do, for a tunnel.
  bool is_own(const std::string& host) const {
    static const RE2 host_and_port(R"((\[[^\]]*\]|[^:]*)(?::\d+)?)");
    static const RE2 address(R"(\[[\da-f:.]*\]|\d+\.\d+\.\d+\.\d+)");
    std::string name;
    return RE2::FullMatch(fold_name(host), host_and_port, &name) &&
           (name == "localhost" || name == "127.0.0.1" || name == "[::1]" || name == own_name() ||
            (is_wildcard() && RE2::FullMatch(name, address)));
  }

  bool has_token(const httplib::Request& request) const {
    const std::string expected = "Bearer " + token_;
    const std::string given = request.has_header("Authorization")
                                  ? request.get_header_value("Authorization")
                                  : "Bearer " + request.get_param_value("token");
    return given.size() == expected.size() && CRYPTO_memcmp(given.data(), expected.data(), given.size()) == 0;
  }

  bool admit(const httplib::Request& request, httplib::Response& response) const {
    const std::string host = request.get_header_value("Host");
    const char* fix = "open the URL that `edgemill serve` printed";
    if (!is_own(host) ||
        (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)) {
      fail(response, 403,
           {{.what = "the request is for another host, or comes from another site", .fix = fix}});
    } else if (!page_files().contains(request.path) && !has_token(request)) {
      fail(response, 401, {{.what = "the token is missing or wrong", .fix = fix}});
    }
    return response.body.empty();
  }

  void answer(const httplib::Request& request, httplib::Response& response) const {
    const std::string route = request.method + ' ' + request.path;
    try {
      const Patience patience(request, options_.stop);
      if (const auto file = page_files().find(request.path); file != page_files().end()) {
        response.set_content(file->second.bytes.data(), file->second.bytes.size(), file->second.type);
      } else if (routes_.json.contains(route)) {
        reply(response, routes_.json.at(route)({fields_of(request), patience.token()}));
      } else if (routes_.downloads.contains(route)) {
        download(response, routes_.downloads.at(route), {fields_of(request), patience.token()});
      } else {
        fail(response, 404, {{.what = "there is no route " + quote(route), .fix = "see /api/openapi.json"}});
      }
    } catch (const workspace::Conflict& error) {
      fail(response, 409, error.problems());
    } catch (const UsageError& error) {
      fail(response, 400, error.problems());
    } catch (const Error& error) {
      fail(response, 422, error.problems());
    } catch (const std::filesystem::filesystem_error& error) {
      fail(response, 422, {{.file = error.path1().filename(), .what = error.code().message()}});
    } catch (const std::exception& error) {
      fail(response, 500, {{.what = error.what()}});
    }
  }

  // The file is written whole first, so a failure never looks like a short download.
  template <class Write>
  static void download(httplib::Response& response, const Write& write, const Request& request) {
    std::string name = std::filesystem::temp_directory_path() / "edgemill-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw IoError(Problem{.file = name, .what = "cannot be made"});
    const std::shared_ptr<void> removal(nullptr, [name](void*) {
      std::error_code ignored;
      std::filesystem::remove_all(name, ignored);
    });
    const std::string file = name + "/download.csv";
    write(request, file);
    response.set_header("Content-Disposition", "attachment");
    response.set_chunked_content_provider(
        "text/csv; charset=utf-8",
        [bytes = std::make_shared<std::ifstream>(file)](std::size_t, httplib::DataSink& sink) {
          sink.os << bytes->rdbuf();
          sink.done();
          return true;
        });
  }

  static void reply(httplib::Response& response, const Json& json) {
    response.set_content(json.dump(-1, ' ', false, Json::error_handler_t::replace), "application/json");
  }

  void fail(httplib::Response& response, int status, const std::vector<Problem>& problems) const {
    response.status = status;
    reply(response, {{"problems", problems_json(workspace_, problems)}});
  }

  const ServerOptions& options_;
  const std::string token_ = workspace::random_hex();
  Workspace workspace_;
  Routes routes_;
  httplib::Server http_;
};

}  // namespace

void serve(const ServerOptions& options, const std::function<void(const std::string&)>& on_ready) {
  Server(options).run(on_ready);
}

}  // namespace edgemill::server
