// Someone else's scheduler. It may run a task anywhere and any number of times, so a task only writes files
// under new names, or repeats what is safe to repeat. What counts is the one result that comes back.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace edgemill {

struct Tasks {
  // It is the first byte of `common`.
  enum class Kind : char { read, renumber, link };

  std::string title;
  std::string common;
  std::vector<std::string> each;
  // If set, a task gives a batch for each receiver, and the results are those of the receivers.
  int receivers = 0;
};

// A receiver's batches in any order, and then nothing.
using NextBatch = std::function<std::optional<std::string_view>()>;

class Cluster {
 public:
  virtual ~Cluster() = default;
  // How many tasks it runs at once.
  virtual int slots() const = 0;
  // Whether two tries of one task may overlap.
  virtual bool speculates() const = 0;
  // Has pipeline/task.h run them. The results are in order.
  virtual std::vector<std::string> run(const Tasks& tasks) = 0;
};

}  // namespace edgemill
