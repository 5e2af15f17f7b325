// Sends one block's elements to a server, in parallel batches.
#pragma once

#include "core/graph_server.h"

namespace edgemill::remote {

struct Sending {
  BatchWriter& writer;
  WriteLimits limits;
  std::stop_token stop;
  // Set where writing twice counts twice. The first keeps what the second is given to take a write back.
  std::function<void(const std::string&)> keep_undo;
  std::function<void(const std::string&)> restore;
};

// Returns once every live element is acknowledged or rejected. Those of one identity keep their order.
ElementCounts send(const Sending& sending, const MappingShape& mapping, Elements& elements);

}  // namespace edgemill::remote
