// The console's web server; docs/console.md describes it.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "edgemill/job.h"

namespace edgemill::server {

struct ServerOptions {
  std::string host = "127.0.0.1";
  int port = 8642;  // 0: any that is free
  Variables variables;
  std::stop_token stop;
};

// Serves the working folder until `stop`. It calls `on_ready`, with the page's URL, once it is listening.
void serve(const ServerOptions& options, const std::function<void(const std::string&)>& on_ready);

}  // namespace edgemill::server
