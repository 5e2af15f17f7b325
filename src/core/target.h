// Where mapped rows go. The pipeline runs one mapping at a time: any thread prepares a batch, and the
// prepared batches are written one at a time, in the order of the input.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/schema.h"
#include "core/source.h"

namespace edgemill {

struct EndShape {
  std::string label;
  bool create = false;  // a missing vertex is created
};

// What one mapping writes.
struct MappingShape {
  std::string name;
  std::string source;
  std::string label;
  std::vector<EndShape> ends;  // one for a vertex mapping; from and to for an edge mapping
  std::vector<Property> properties;

  bool is_edges() const { return ends.size() == 2; }
};

// The vertices or edges made from one block of rows. Every array has a slot for each element.
class Elements {
 public:
  virtual ~Elements() = default;

  std::int64_t count = 0;
  std::vector<arrow::ArrayVector> ends;  // the parts of each end's id
  arrow::ArrayVector key;
  arrow::ArrayVector properties;
  std::vector<std::uint8_t> live;  // 0: rejected or skipped, so its slots mean nothing

  // Rejects the element's row over one of its ends, and clears `live` for all that the row made.
  virtual void reject(std::int64_t element, std::size_t end, std::string what, std::string fix) = 0;
};

class PreparedWrite {
 public:
  virtual ~PreparedWrite() = default;
  virtual void write() = 0;
};

struct ElementCounts {
  std::int64_t created = 0;
  std::int64_t updated = 0;
  std::int64_t deleted = 0;
};

class MappingWriter {
 public:
  virtual ~MappingWriter() = default;
  virtual std::unique_ptr<PreparedWrite> prepare(Elements& elements) = 0;
  // After this, later mappings see what was written.
  virtual ElementCounts finish() = 0;
};

struct InputPosition {
  std::string input;
  Position position;
};

// What a target remembers of a mapping, so that running it again is safe.
struct MappingState {
  std::string definition;
  std::vector<InputPosition> inputs;
};

using MappingStates = std::map<std::string, MappingState>;

// Changes that appear together on commit(), or not at all.
class TargetTransaction {
 public:
  virtual ~TargetTransaction() = default;
  virtual std::unique_ptr<MappingWriter> write(const MappingShape& mapping) = 0;
  // Keeps a rejected row. Called in the order of the input.
  virtual void reject(const MappingShape& mapping, const Problem& row) = 0;
  // `inputs` adds to the mapping's positions, replacing those of the same name.
  virtual void remember(const std::string& mapping, const MappingState& state) = 0;
  // Returns the new version.
  virtual std::int64_t commit() = 0;
};

// Opening a target changes nothing in it.
class Target {
 public:
  virtual ~Target() = default;
  virtual std::int64_t version() const = 0;  // 0: nothing has been committed
  virtual Schema schema() const = 0;
  virtual MappingStates mapping_states() const = 0;
  // `schema` extends the present one, unless `start_empty`.
  virtual std::unique_ptr<TargetTransaction> begin(const Schema& schema, bool start_empty) = 0;
};

}  // namespace edgemill
