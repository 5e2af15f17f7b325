#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "edgemill/error.h"

namespace arrow {
class RecordBatchReader;
}

namespace edgemill {

// A table, a batch at a time. Reading may throw an Error, as well as return a failed arrow::Status.
//
// An id column is utf8 or int64. A composite id is a JSON array, as the extension type arrow.json.
// Where labels with different kinds of id share a column, it is a dense union of those.
using Table = std::shared_ptr<arrow::RecordBatchReader>;

struct PropertyInfo {
  std::string name;
  std::string type;
};

struct VertexLabelInfo {
  std::string name;
  std::int64_t count = 0;
  std::vector<std::string> id_type;  // one per part of the id
  std::vector<PropertyInfo> properties;
};

struct EdgeLabelInfo {
  std::string name;
  std::int64_t count = 0;
  std::vector<std::pair<std::string, std::string>> ends;  // the pairs of vertex labels that it joins
  std::vector<PropertyInfo> properties;
  std::optional<std::vector<std::string>> key;  // its parts' names; unset: every row was an edge
};

struct GraphInfo {
  std::int64_t version = 0;
  std::string committed_at;
  std::vector<VertexLabelInfo> vertices;
  std::vector<EdgeLabelInfo> edges;
  std::vector<std::string> traversals;  // the standing ones
  std::int64_t rejected = 0;
  std::int64_t bytes = 0;
  int shards = 1;
};

struct VerifyReport {
  std::int64_t segments = 0;
  std::int64_t bytes = 0;
};

namespace store {
class Snapshot;
}

// One version of a graph, which later loads and compactions do not change. Cheap to copy, and safe to share
// between threads. Damaged data throws DataError when it is first read.
class Graph {
 public:
  // The latest version, or the one given.
  explicit Graph(const std::filesystem::path& folder, std::optional<std::int64_t> version = {});

  GraphInfo info() const;

  // `_id`, then the properties, in the order in which the vertices were created.
  Table vertices(const std::string& label) const;
  // `_from` and `_to`, then the properties, in the order in which the edges were created.
  Table edges(const std::string& label) const;
  // Only those between two vertex labels.
  Table edges(const std::string& label, const std::string& from, const std::string& to) const;
  // version, mapping, source, path, line, column, reason, fix, text.
  Table rejects() const;

  // A standing traversal's answer, in the shape that run() gives.
  Table result(const std::string& traversal) const;
  // The rows of that answer that this version changed, then `_change`: added, changed or retracted.
  Table changes(const std::string& traversal) const;

  // Reads every byte and checks every index. Throws one DataError with all the damage found.
  VerifyReport verify() const;

  // Internal.
  explicit Graph(std::shared_ptr<const store::Snapshot> snapshot) : snapshot_(std::move(snapshot)) {}
  const std::shared_ptr<const store::Snapshot>& snapshot() const { return snapshot_; }

 private:
  std::shared_ptr<const store::Snapshot> snapshot_;
};

// A row for each version that is kept, oldest first: when it was committed, its load's counts, and its size.
Table history(const std::filesystem::path& folder);

// The versions that survive: the last few, or those that were the latest at some time in the last while.
struct Retention {
  std::int64_t versions = 1;
  std::int64_t seconds = 0;
};

// From a count, such as "10", or a span, such as "12h" or "7d". Throws UsageError.
Retention parse_retention(const std::string& text);

struct CompactOptions {
  Retention keep = {.seconds = std::int64_t{7} * 24 * 3600};
  std::stop_token stop;
};

struct CompactReport {
  std::int64_t version = 0;
  std::int64_t expired_versions = 0;
  std::int64_t bytes_before = 0;
  std::int64_t bytes_after = 0;
};

// Rewrites the latest version in its fastest form, and expires old ones. It is a writer; readers go on.
CompactReport compact(const std::filesystem::path& folder, const CompactOptions& options = {});

}  // namespace edgemill
