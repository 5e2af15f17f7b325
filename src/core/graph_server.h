// What a graph server's connector gives to the one remote write path, and to sources.
#pragma once

#include <span>

#include "core/target.h"
#include "edgemill/schema.h"

namespace edgemill {

using Settings = std::map<std::string, std::string>;

// The int64 that stands in as the key of an edge that has none.
inline constexpr const char* serial_key = "_key";

// A mapping as a server sees it.
struct ServerMapping : MappingShape {
  // Of edges: what Elements::key holds. A part that shares a property's name is that property.
  std::vector<Property> key;

  bool is_keyless() const { return key.size() == 1 && key[0].name == serial_key; }
};

struct Batch {
  const Elements& elements;
  std::span<const std::int64_t> rows;
  bool may_repeat = false;  // an earlier try may have been written
};

struct BatchOutcome {
  std::int64_t created = 0;
  std::int64_t deleted = 0;
  std::vector<std::pair<std::int64_t, std::size_t>> missing_ends;  // an element, and which of its ends
};

// Any number of threads may share one.
class BatchWriter {
 public:
  virtual ~BatchWriter() = default;
  // Converts the columns as the server needs them, and rejects what it cannot hold.
  virtual void adapt(Elements& /*elements*/) {}
  // One transaction. Unless the mapping accumulates, a second does no more. Throws ServerFailure.
  virtual BatchOutcome write(const Batch& batch) = 0;
  // What GraphServer::restore needs to take back write(batch).
  virtual std::string save(const Batch& /*batch*/) { return ""; }
};

struct WriteLimits {
  std::size_t batch_rows = 0;
  int writers = 0;
  double retry_seconds = 0;
  double linger_seconds = 0;  // for which it may go on with a batch whose connection is gone
  bool locks_ends = false;    // writing an edge locks its vertices
};

class GraphServer {
 public:
  virtual ~GraphServer() = default;
  virtual const std::string& name() const = 0;  // with no password
  virtual WriteLimits limits() const = 0;

  // Unset if the server does not have the label.
  virtual std::optional<IdType> id_type(const std::string& label) = 0;
  // What it cannot honour. It changes nothing.
  virtual std::vector<Problem> vet(const Schema& schema, const std::vector<ServerMapping>& mappings) = 0;
  // What it can honour, but the user may not mean.
  virtual std::vector<std::string> doubts(const std::vector<ServerMapping>& /*mappings*/) { return {}; }
  virtual void declare(const Schema& schema, const std::vector<ServerMapping>& mappings) = 0;
  // The mapping must outlive the writer.
  virtual std::unique_ptr<BatchWriter> writer(const ServerMapping& mapping) = 0;
  virtual void restore(const std::string& saved) = 0;
  // Deletes the edges whose serial_key is from `first` to `last`.
  virtual void remove_serials(const std::string& label, std::int64_t first, std::int64_t last) = 0;
};

// Gives some rows as JSON objects, and none at the end.
using RowPages = std::function<std::vector<std::string>()>;

struct QueryResult {
  std::vector<PropertyInfo> columns;
  std::function<RowPages()> open;
};

// A row has the id columns that id_columns() names, and the properties. Use it from one thread at a time.
class GraphReader {
 public:
  virtual ~GraphReader() = default;
  virtual GraphSchema scan(std::int64_t sample) = 0;
  // These two follow scan(), and take its labels.
  virtual RowPages vertices(const VertexSchema& label) = 0;
  virtual RowPages edges(const EdgeSchema& label, const VertexSchema& from, const VertexSchema& to) = 0;
  // `key`, unless it is empty, is a column to resume by.
  virtual QueryResult query(const std::string& cypher, const std::string& key) = 0;
};

template <class Label>
const Label* find_label(const std::vector<Label>& labels, const std::string& name) {
  const auto found = std::ranges::find(labels, name, &Label::label);
  return found == labels.end() ? nullptr : &*found;
}

// For "_id": itself, or _id1, _id2, ... for a composite one.
inline std::vector<std::string> id_columns(const std::string& name, std::size_t parts) {
  std::vector<std::string> columns;
  for (std::size_t part = 1; part <= parts; ++part)
    columns.push_back(parts == 1 ? name : name + std::to_string(part));
  return columns;
}

}  // namespace edgemill
