// One mapping's way to a server: keys for edges that have none, and what a mirror must delete.
#pragma once

#include "core/graph_server.h"
#include "remote/ledger.h"

namespace edgemill::remote {

struct Destination {
  GraphServer& server;
  Ledger* ledger;  // null in a cluster's task
  std::stop_token stop;
  std::int64_t version;  // of the state, once it commits
  std::string job;       // as Ledger::first_job
  bool has_written = false;
};

ServerMapping for_server(const MappingShape& mapping, const Schema& schema);

// The range of the keys that a mapping gives to its keyless edges.
std::pair<std::int64_t, std::int64_t> serials_of(const std::string& job, const std::string& mapping);

// The destination must outlive it.
std::unique_ptr<MappingWriter> make_remote_writer(Destination& destination, const MappingShape& mapping,
                                                  const Schema& schema);

// For a cluster's task, from MappingWriter::brief. The mapping may need the ledger only for its keyless
// edges.
std::unique_ptr<MappingWriter> make_task_writer(std::unique_ptr<GraphServer> server,
                                                const MappingShape& mapping, const Schema& schema,
                                                const std::string& brief, std::stop_token stop);

}  // namespace edgemill::remote
