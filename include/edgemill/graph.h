#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "edgemill/error.h"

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
};

struct GraphInfo {
  std::int64_t version = 0;
  std::string committed_at;
  std::vector<VertexLabelInfo> vertices;
  std::vector<EdgeLabelInfo> edges;
  std::int64_t rejected = 0;
  std::int64_t bytes = 0;
};

struct VerifyReport {
  std::int64_t segments = 0;
  std::int64_t bytes = 0;
};

namespace store {
class Snapshot;
}

// One version of a stored graph, which later loads do not change. Cheap to copy, and safe to share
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
  // version, mapping, source, path, line, column, reason, fix, text.
  Table rejects() const;

  // Reads every byte and checks every index. Throws one DataError with all the damage found.
  VerifyReport verify() const;

  // Internal.
  const std::shared_ptr<const store::Snapshot>& snapshot() const { return snapshot_; }

 private:
  std::shared_ptr<const store::Snapshot> snapshot_;
};

}  // namespace edgemill
