// What a route is given and what it answers, apart from HTTP.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "workspace/workspace.h"

namespace edgemill::server {

using Json = nlohmann::ordered_json;
using workspace::Workspace;

// The query's parameters, or the body's fields. One that is missing or of a wrong type throws UsageError.
class Request {
 public:
  Request(Json fields, std::stop_token token) : stop(std::move(token)), fields_(std::move(fields)) {}

  std::string text(const std::string& name) const;
  std::optional<std::string> optional_text(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;
  std::map<std::string, std::string> text_map(const std::string& name) const;
  std::optional<std::int64_t> count(const std::string& name, std::int64_t most = INT64_MAX) const;
  std::optional<double> number(const std::string& name) const;
  bool flag(const std::string& name) const;
  std::vector<Request> objects(const std::string& name, std::size_t most) const;
  // All the other fields.
  Json without(const std::string& name) const;

  std::stop_token stop;  // requested when the client leaves

 private:
  const Json* find(const std::string& name, bool (Json::*is_right)() const noexcept,
                   const char* expected) const;

  Json fields_;
};

// By method and path, as in "GET /api/job". docs/openapi.yaml has the same ones.
struct Routes {
  std::map<std::string, std::function<Json(const Request&)>> json;
  // Each writes a CSV file to that path.
  std::map<std::string, std::function<void(const Request&, const std::string&)>> downloads;
};

// The workspace must outlive the routes. Destroying them cancels the loads that they started.
void add_job_routes(Routes& routes, Workspace& workspace);
void add_run_routes(Routes& routes, Workspace& workspace);
void add_reject_routes(Routes& routes, Workspace& workspace);
void add_query_routes(Routes& routes, Workspace& workspace);
void add_explorer_routes(Routes& routes, Workspace& workspace);

// The graph that `graph` and `at` name.
Graph open_graph(const Workspace& workspace, const Request& request);

}  // namespace edgemill::server
