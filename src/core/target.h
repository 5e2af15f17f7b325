// Where mapped rows go. The pipeline runs one mapping at a time: any thread prepares a batch, and the
// prepared batches are written one at a time, in the order of the input.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/schema.h"
#include "core/source.h"
#include "edgemill/load.h"

namespace edgemill {

namespace store {
struct Stage;
}

struct EndShape {
  std::string label;
  bool create = false;      // a missing vertex is created
  bool may_dangle = false;  // the edge is stored without it
};

// Whether a row that is read twice counts twice.
inline bool is_accumulating(Update strategy) { return strategy == Update::sum || strategy == Update::append; }

// What one mapping writes.
struct MappingShape {
  std::string name;
  std::string source;
  std::string label;
  std::vector<EndShape> ends;  // one for vertices, from and to for edges, and none for a table
  std::vector<Property> properties;
  Mode mode = Mode::append;
  std::map<std::string, Update> updates;  // by property, for all but Update::last
  bool allows_deletes = false;            // as LoadOptions::allow_deletes

  const TableMapping* table = nullptr;
  std::size_t key_size = 0;
  bool has_fixed_order = false;  // as Source::has_fixed_order
  int line = 0;

  bool is_edges() const { return ends.size() == 2; }
  bool accumulates() const {
    return std::ranges::any_of(updates, [](const auto& update) { return is_accumulating(update.second); });
  }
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
  // For a mirror: the elements of rejected rows whose ids and keys are sound, and the first row whose are
  // not.
  std::vector<std::int64_t> spared;
  std::optional<Problem> unreadable_id;

  // For a writer that rejects_on_write: the input's name, empty for retried rows, and how many rows came
  // before.
  std::string input;
  std::int64_t first_row = 0;

  // Its row's place in the input, and its own among that row's elements.
  virtual std::array<std::int64_t, 2> place_of(std::int64_t element) const {
    return {first_row + element, 0};
  }
  // Rejects the element's row over one of its ends, or as a whole if there is no such end, and clears `live`
  // for all that the row made.
  virtual void reject(std::int64_t element, std::size_t end, std::string what, std::string fix) = 0;
};

class PreparedWrite {
 public:
  virtual ~PreparedWrite() = default;
  virtual void write() = 0;
};

inline std::unique_ptr<PreparedWrite> defer(std::function<void()> work) {
  struct Deferred final : PreparedWrite {
    explicit Deferred(std::function<void()> given) : action(std::move(given)) {}
    void write() override { action(); }
    std::function<void()> action;
  };
  return std::make_unique<Deferred>(std::move(work));
}

struct ElementCounts {
  std::int64_t created = 0;
  std::int64_t updated = 0;
  std::int64_t deleted = 0;
};

class MappingWriter {
 public:
  virtual ~MappingWriter() = default;
  virtual std::unique_ptr<PreparedWrite> prepare(Elements& elements) = 0;
  // If so, the elements live until their write() has returned, and it may still reject them.
  virtual bool rejects_on_write() const { return false; }
  // After this, later mappings see what was written.
  virtual ElementCounts finish() = 0;
  // Called once all the vertex mappings, or all the edge mappings, have finished.
  virtual ElementCounts settle() { return {}; }

  // On a cluster, tasks write these inputs in its place. Their writers are opened with the stage and its
  // brief(), and end with hand_in() and not finish(). It is then given what they handed in, in the order of
  // the input.
  virtual std::string brief(const std::vector<Unread>& /*inputs*/) { return {}; }
  virtual std::string hand_in() { return {}; }
  virtual void take_over(const std::vector<std::string>& /*receipts*/) {}
};

// What a target remembers of a mapping, so that running it again is safe.
struct MappingState {
  std::string definition;
  std::string job;  // the file that it was last in, from the target's folder
  std::string label;
  bool is_edges = false;
  Positions inputs;
};

using MappingStates = std::map<std::string, MappingState>;

struct Reject {
  Problem problem;
  std::string input;   // the name of its position
  std::string layout;  // as Rows::layout
};

// What a reload removes before it reads.
struct Reset {
  bool everything = false;
  std::set<std::string> mappings;  // their positions, rejects and keyless edges
  std::set<std::string> edge_labels;
  std::set<std::string> vertex_labels;
  std::set<std::string> vertex_properties;  // of labels whose vertices stay if other jobs' edges use them
};

// Changes that appear together on commit(), or not at all.
class TargetTransaction {
 public:
  virtual ~TargetTransaction() = default;
  virtual std::unique_ptr<MappingWriter> write(const MappingShape& mapping) = 0;
  // Keeps a rejected row. Called in the order of the input.
  virtual void reject(const MappingShape& mapping, const Reject& row) = 0;
  // Forgets those of a mapping's earlier rejects whose input is chosen, and shows each to `each` if that is
  // set.
  virtual void take_rejects(const std::string& mapping,
                            const std::function<bool(std::string_view)>& is_chosen,
                            const std::function<void(Reject)>& each) = 0;
  // `inputs` adds to the mapping's positions, replacing those of the same name.
  virtual void remember(const std::string& mapping, const MappingState& state) = 0;
  // Whether any element was written or deleted, or the rejects differ by more than their places.
  virtual bool has_changes() const = 0;
  // Null for a target that has no versions.
  virtual store::Stage* stage() = 0;
  virtual void commit(const Counts& counts) = 0;
};

// Opening a target changes nothing in it.
class Target {
 public:
  virtual ~Target() = default;
  virtual std::int64_t version() const = 0;  // 0: nothing has been committed
  virtual Graph graph() const = 0;
  virtual Schema schema() const = 0;
  virtual MappingStates mapping_states() const = 0;
  // `schema` extends what the reset, if any, leaves of the present one.
  virtual std::unique_ptr<TargetTransaction> begin(const Schema& schema,
                                                   const std::optional<Reset>& reset) = 0;
  // Divides what it has into the shards that it was opened with, which changes no answer. False if it was so.
  virtual bool reshard() { return false; }
  // Upkeep after a commit, which changes no answer. With a retention it also expires versions.
  virtual void tidy(const std::optional<Retention>& keep) = 0;

  // Whether writes take effect at once and may be repeated. A commit then only records how far they came.
  bool is_remote() const { return !server().empty(); }
  virtual std::string server() const { return ""; }
  // How many times the usual size it wants blocks of edges to be.
  virtual int edge_block_factor() const { return 1; }
  // Adds those of the job's vertex labels that others have made in it.
  virtual void add_outside_labels(Schema& /*planned*/) {}
  // What it cannot honour, each with its mapping's line. Call it before begin(), with every new plan.
  virtual std::vector<Problem> vet(const Schema& /*planned*/, const std::vector<MappingShape>& /*mappings*/,
                                   bool /*is_reload*/) {
    return {};
  }
};

}  // namespace edgemill
