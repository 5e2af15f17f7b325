#include "connectors/hugegraph/rest.h"

#include <set>

#include <arrow/util/base64.h>
#include <arrow/util/compression.h>
#include <arrow/util/uri.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "core/arrow_status.h"
#include "core/threads.h"

namespace edgemill::hugegraph {
namespace {

Tls tls_of(const ServerAddress& address) { return address.scheme.ends_with("+s") ? Tls::verified : Tls::off; }

// While the server starts or stops, its web container answers alone.
bool is_between_runs(const HttpReply& reply) { return reply.status == 404 && !reply.body.starts_with('{'); }

std::string gzip(std::string_view text) {
  thread_local const auto codec = require(arrow::util::Codec::Create(arrow::Compression::GZIP, 1));
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::string packed(codec->MaxCompressedLen(std::ssize(text), bytes), '\0');
  packed.resize(require(codec->Compress(std::ssize(text), bytes, std::ssize(packed),
                                        reinterpret_cast<std::uint8_t*>(packed.data()))));
  return packed;
}

}  // namespace

std::string escape(std::string_view part_of_url) { return arrow::util::UriEscape(part_of_url); }

Rest::Rest(const std::string& url, const std::map<std::string, std::string>& client,
           const std::stop_token& stop)
    : address_(url, client, {"token", "writers", "batch", "time_zone"}, "HUGEGRAPH_PASSWORD"),
      stop_(stop),
      pool_([this] { return std::make_unique<HttpClient>(address_, tls_of(address_), stop_); }) {
  if (const std::string token = address_.get("token"); !token.empty()) {
    headers_.push_back("Authorization: Bearer " + token);
  } else if (!address_.get("password").empty()) {
    headers_.push_back("Authorization: Basic " + arrow::util::base64_encode(address_.get("user", "admin") +
                                                                            ':' + address_.get("password")));
  }
  root_ = fmt::format("{}://{}:{}", tls_of(address_) == Tls::off ? "http" : "https", address_.host,
                      address_.port.empty() ? "8080" : address_.port);
  const HttpReply versions = exchange("GET", root_ + "/versions", {});
  if (versions.status == 401 || versions.status == 503) fail(versions);
  if (!RE2::PartialMatch(versions.body, R"("core"\s*:\s*"(\d+)\.(\d+))", &version_.first, &version_.second))
    address_.fail(ServerFailure::fatal, "this is no HugeGraph server",
                  "give the port of its REST API, usually 8080");
  const std::size_t slash = address_.path.find('/');
  const std::string space = slash == std::string::npos ? "DEFAULT" : address_.path.substr(0, slash);
  const std::string graph = address_.path.empty() ? "hugegraph" : address_.path.substr(slash + 1);
  if (space != "DEFAULT" && !is_at_least(1, 7))
    address_.fail(ServerFailure::fatal, "the server has no graph spaces, which came with 1.7",
                  "name the graph alone");
  traversal_ = fmt::format("__g_{}{}", is_at_least(1, 7) ? space + '-' : "", graph);
  graph_url_ = fmt::format("{}{}/graphs/{}", root_, is_at_least(1, 7) ? "/graphspaces/" + escape(space) : "",
                           escape(graph));
}

HttpReply Rest::exchange(const std::string& method, const std::string& url, std::string_view body) {
  constexpr std::size_t worth_compressing = 1024;
  HttpRequest request{method, url, headers_, body};
  std::string packed;
  if (body.size() >= worth_compressing && url.find("/batch") != std::string::npos) {
    request.body = packed = gzip(body);
    request.headers.emplace_back("Content-Encoding: gzip");
  }
  return pool_.use([&](HttpClient& http) { return http.send(request); });
}

void Rest::fail(const HttpReply& reply) const {
  const Json error = Json::parse(reply.body, nullptr, false);
  const std::string message = error.is_object() && error.contains("message") &&
                                      error["message"].is_string() &&
                                      !error["message"].get<std::string>().empty()
                                  ? error["message"].get<std::string>()
                                  : fmt::format("HTTP status {}", reply.status);
  if (reply.status == 401 || reply.status == 403)
    address_.fail(ServerFailure::fatal, "the login failed: " + message,
                  "check the user; a password comes from HUGEGRAPH_PASSWORD or client: {password: ...}");
  // The server says 400 for all that goes wrong inside it.
  if (reply.status == 503 || is_between_runs(reply) || reply.status == 429 ||
      RE2::PartialMatch(message, "too busy|^Lock .* is locked"))
    address_.fail(ServerFailure::passing, message);
  if (reply.status >= 500 || reply.status == 408 ||
      RE2::PartialMatch(
          message,
          "^(Failed to commit|Graph .* has been closed|Transaction has not been opened|Interrupted)"))
    address_.fail(
        RE2::PartialMatch(reply.body, "ArithmeticException|ClassCastException|NumberFormatException")
            ? ServerFailure::refused
            : ServerFailure::lost,
        message);
  address_.fail(reply.status == 400 || reply.status == 413 ? ServerFailure::refused : ServerFailure::fatal,
                message);
}

Json Rest::parse(const std::string& body) const {
  Json json = Json::parse(body, nullptr, false);
  if (json.is_discarded()) address_.fail(ServerFailure::lost, "the server's reply is not JSON");
  return json;
}

std::string Rest::send(const std::string& method, const std::string& route, std::string_view body) {
  HttpReply reply = exchange(method, graph_url_ + route, body);
  if (reply.status >= 300) fail(reply);
  return std::move(reply.body);
}

Json Rest::get(const std::string& route) {
  const HttpReply reply = exchange("GET", graph_url_ + route, {});
  if (route == "/schema" && reply.body.find("GraphManager.graph(") != std::string::npos)
    address_.fail(ServerFailure::fatal, "the server has no such graph", "check the name after the port");
  if (reply.status == 404 && !is_between_runs(reply) && route != "/schema") return nullptr;
  if (reply.status >= 300) fail(reply);
  return parse(reply.body);
}

void Rest::change(const std::string& method, const std::string& route, const Json& body) {
  const std::string reply = send(method, route, body.is_null() ? "" : body.dump());
  std::int64_t task = 0;
  if (!RE2::PartialMatch(reply, R"("task_id"\s*:\s*(\d+))", &task) || task == 0) return;
  for (;; sleep_unless_stopped(0.05, stop_)) {
    const Json state = parse(send("GET", fmt::format("/tasks/{}", task)));
    const std::string status = state.value("task_status", "");
    if (status == "success") return;
    if (status == "failed" || status == "cancelled")
      address_.fail(ServerFailure::fatal,
                    fmt::format("task {} {}: {}", task, status, state.value("task_result", Json()).dump()));
  }
}

std::function<Json()> Rest::pages(const std::string& name, const std::string& label) {
  return [this, name, label, token = Json(""), last_ids = std::set<Json>()]() mutable {
    Json items = Json::array();
    while (items.empty() && token.is_string()) {
      Json page;
      persevere(address_.number("retry_seconds", 120, 0), stop_, [&](bool) {
        page = parse(send("GET", fmt::format("/graph/{}?{}limit=5000&page={}", name,
                                             label.empty() ? "" : "label=" + escape(label) + '&',
                                             escape(token.get<std::string>()))));
      });
      token = page["page"];
      // Through a label's index, the server repeats an element each time that it turns a page of its own.
      std::set<Json> ids;
      for (Json& item : page[name]) {
        if (ids.insert(item["id"]).second && !last_ids.contains(item["id"])) items.push_back(std::move(item));
      }
      last_ids = std::move(ids);
    }
    return items;
  };
}

std::optional<Json> Rest::ask_gremlin(const Json& script) {
  const std::string body = script.dump();
  const HttpReply reply = pool_.use(
      [&](HttpClient& http) { return http.send({"POST", root_ + "/gremlin", headers_, body, false, 10}); });
  Json answer = Json::parse(reply.body, nullptr, false);
  if (reply.status == 503) fail(reply);
  return reply.status == 200 && answer.contains(Json::json_pointer("/result/data/0"))
             ? std::optional(answer["result"]["data"][0])
             : std::nullopt;
}

std::optional<std::string> Rest::ask_time_zone() {
  try {
    const auto zone = ask_gremlin({{"gremlin", "java.util.TimeZone.getDefault().getID()"}});
    return zone && zone->is_string() ? std::optional(zone->get<std::string>()) : std::nullopt;
  } catch (const ServerFailure&) {
    return std::nullopt;
  }
}

bool Rest::remove(const std::string& kind, const std::string& id) {
  if (id.find_first_of("/\\") == std::string::npos) {
    const HttpReply reply =
        exchange("DELETE", fmt::format("{}/graph/{}/{}", graph_url_, kind, escape(id)), {});
    if (reply.status >= 300 && reply.body.find("does not exist") == std::string::npos) fail(reply);
    return reply.status < 300;
  }
  // The server's web container lets no slash or backslash into a route.
  const auto count =
      ask_gremlin({{"gremlin", fmt::format("g.{}(wanted).toList().each {{ it.remove() }}.size()",
                                           kind == "edges" ? 'E' : 'V')},
                   {"bindings", {{"wanted", kind == "edges" ? Json(id) : Json::parse(id)}}},
                   {"aliases", {{"g", traversal_}}}});
  if (!count)
    address_.fail(
        ServerFailure::refused,
        "an id with a slash, a backslash or a quote can be deleted only through Gremlin, which failed",
        "check the server's Gremlin service");
  return *count != 0;
}

}  // namespace edgemill::hugegraph
