#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "edgemill/graph_edits.h"
#include "edgemill/job.h"

namespace arrow {
class RecordBatch;
}

namespace edgemill {

struct Progress {
  std::string mapping;
  bool indexing = false;  // the mapping's rows are read, and its indexes are being built
  std::int64_t rows = 0;  // these three count the whole load
  std::int64_t rejected = 0;
  std::int64_t bytes = 0;
  std::int64_t total_bytes = 0;
};

class Cluster;
struct LoadReport;

struct LoadOptions {
  int threads = 0;                                // 0: every core
  std::int64_t memory = std::int64_t{512} << 20;  // index builds spill to disk past this many bytes
  std::int64_t block_bytes = 1 << 20;             // input handed to a thread at a time
  bool reload = false;                            // remove what this job wrote, and read everything again
  bool retry_rejects = false;                     // replay the rejected rows, before any new input
  bool allow_deletes = false;   // let a mirror delete although its source is empty or has an unreadable id
  bool follow = false;          // wait for more input, until `stop` or the end of a pipe
  std::filesystem::path state;  // positions and rejects of a job with no graph folder; empty: beside the job
  std::stop_token stop;
  std::function<void(const Progress&)> on_progress;  // called often, from one thread at a time
  // Called once each version is durable, with its own counts.
  std::function<void(const LoadReport&, const Graph&)> on_version;
  // Called for each rejected row, from one thread at a time, before it is committed.
  std::function<void(const std::string& mapping, const Problem&)> on_reject;
  // Unlike `stop`, it commits what has been read. A mirror or a query that has begun is read to its end.
  std::stop_token wind_up;
  // As in RunOptions. Rank 0 loads, and the others help it with the standing traversals.
  Ranks* ranks = nullptr;
  Cluster* cluster = nullptr;  // internal
};

// read = loaded + rejected + skipped, in rows. The others count vertices and edges.
struct Counts {
  std::int64_t read = 0;
  std::int64_t loaded = 0;
  std::int64_t rejected = 0;
  std::int64_t skipped = 0;
  std::int64_t created = 0;
  std::int64_t updated = 0;
  std::int64_t deleted = 0;

  Counts& operator+=(const Counts& other);
};

struct MappingReport {
  std::string name;
  Counts counts;
  std::vector<Problem> first_rejects;  // a few; the graph keeps them all
  std::int64_t elements = 0;           // that its loaded rows made, repeats included
  double seconds = 0;
};

struct LoadReport {
  std::int64_t version = 0;
  bool changed = false;  // false: there was no new input, so `version` is the one that was there
  Counts counts;
  std::vector<MappingReport> mappings;
  std::vector<std::string> notes;  // what was decided for the user, such as a title that was passed over
  double seconds = 0;
  std::int64_t bytes = 0;        // of input
  std::filesystem::path folder;  // the graph, or else the state, which has the rejects
  std::string server;            // the target's URL with no login; empty for a folder
  bool has_input_left = false;   // after LoadOptions::wind_up
};

// Runs a job, and commits a version for each window. A throw keeps those that were committed before it.
LoadReport load(const Job& job, const LoadOptions& options = {});

// A graph that lives only as long as its copies do. The job's `into` is ignored.
Graph load_in_memory(const Job& job, const LoadOptions& options = {});
Graph load_in_memory(const GraphEdits& edits);

struct MappingPreview {
  std::string name;
  std::shared_ptr<arrow::RecordBatch> rows;  // `_id`, or `_from` and `_to`, then the properties
  std::vector<Problem> rejects;              // a few, from the start of the input
};

struct CheckReport {
  std::vector<MappingPreview> mappings;
  std::vector<std::string> notes;
};

// Maps the first rows of each source and writes nothing. Throws one UsageError with every mistake.
// With `follow`, as in LoadOptions, a source may have no input yet.
CheckReport check(const Job& job, int preview_rows = 5, bool follow = false);

}  // namespace edgemill
