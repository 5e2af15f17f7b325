// One graph of a HugeGraph server, through its REST API.
#pragma once

#include <nlohmann/json.hpp>

#include "core/network.h"

namespace edgemill::hugegraph {

using Json = nlohmann::ordered_json;

std::string escape(std::string_view part_of_url);

// Any number of threads may share one. Everything throws ServerFailure.
class Rest {
 public:
  Rest(const std::string& url, const std::map<std::string, std::string>& client, const std::stop_token& stop);

  const ServerAddress& address() const { return address_; }
  bool is_at_least(int major, int minor) const { return version_ >= std::pair(major, minor); }

  // `route` is below the graph's. A large body is compressed.
  std::string send(const std::string& method, const std::string& route, std::string_view body = {});
  // Null if there is no such thing.
  Json get(const std::string& route);
  // Sends a body, and waits for any task that this starts.
  void change(const std::string& method, const std::string& route, const Json& body = {});
  // Gives a page of the list of that name at a time, and an empty one at the end. It tries a page again if it
  // must.
  std::function<Json()> pages(const std::string& name, const std::string& label);

  // The zone in which it prints dates, if its Gremlin service will tell.
  std::optional<std::string> ask_time_zone();

  // One of the "vertices" or "edges", by its id as routes take it. Returns whether it was there.
  bool remove(const std::string& kind, const std::string& id);

 private:
  std::optional<Json> ask_gremlin(const Json& script);
  HttpReply exchange(const std::string& method, const std::string& url, std::string_view body);
  [[noreturn]] void fail(const HttpReply& reply) const;
  Json parse(const std::string& body) const;

  ServerAddress address_;
  std::stop_token stop_;
  ConnectionPool<HttpClient> pool_;
  std::vector<std::string> headers_ = {"Content-Type: application/json;charset=UTF-8"};
  std::pair<int, int> version_;
  std::string root_;
  std::string graph_url_;
  std::string traversal_;  // the graph's name in Gremlin
};

}  // namespace edgemill::hugegraph
