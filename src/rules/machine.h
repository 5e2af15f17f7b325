// Compiled rules are steps, each of which works on all the rows that have reached it. Where rows part ways,
// each way is run on its own rows, so no row computes what it should not.
#pragma once

#include "rules/function.h"

namespace edgemill::rules {

using Selection = std::vector<Row>;

// How much a program needs of a Frame.
struct Layout {
  int slots = 0;
  int labels = 0;
  int arguments = 0;
};

// The state of one thread, for a chunk of rows.
class Frame {
 public:
  Frame(const Layout& layout, std::size_t rows);

  Value* operator[](int slot) { return &values_[slot * rows_]; }
  std::size_t rows() const { return rows_; }
  // For the next chunk. Slots keep their values, but not what those point to.
  void reset();

  Budget budget;
  std::vector<Selection> waiting;  // by label
  std::vector<Prepared> prepared;
  Selection skipped;
  std::vector<std::pair<Row, RowError>> rejected;

 private:
  std::size_t rows_;
  std::vector<Value> values_;
};

// It leaves the rows that go on to the next step.
using Step = std::function<void(Frame&, Selection&)>;
using Steps = std::vector<Step>;

void run_steps(const Steps& steps, Frame& frame, Selection& rows);

// `origin` starts the reason of a row that it rejects. A step in a loop is `metered` by its arguments' sizes.
Step call_step(const Function& function, std::vector<int> arguments, int result, std::string origin,
               bool is_metered, Layout& layout);
Step copy_step(int from, int to);
// The test is whether a value is true or, with `tests_presence`, whether it is not null.
Step branch_step(int tested, bool tests_presence, Steps if_so, Steps if_not, Layout& layout);
// Repeats until every row has jumped out.
Step loop_step(Steps body);
// Rows that jump to a label wait there, until its landing step takes them on.
Step jump_step(int label);
Step landing_step(int label);
Step skip_step();

}  // namespace edgemill::rules
