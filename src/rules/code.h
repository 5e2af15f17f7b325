#pragma once

#include <atomic>

#include "rules/machine.h"
#include "rules/program.h"

namespace edgemill::rules {

// What the compiler makes of some rules.
struct Code {
  struct Load {
    int slot = 0;
    std::optional<int> least_scale;  // as in Input
  };
  struct Store {
    int slot = 0;
    ValueType type;
  };

  Layout layout;
  Steps steps;
  Budget constants_budget;
  std::vector<std::pair<int, Value>> constants;  // by slot
  std::vector<int> blanks;                       // slots that each row starts with as null
  std::vector<Read> reads;
  std::vector<Load> loads;  // by read
  std::vector<Output> outputs;
  std::vector<Store> stores;  // by output
  std::vector<Problem> mistakes;
  bool is_understood = true;
  int first_line = 0;
  std::atomic<int> rows_over_budget = 0;
};

}  // namespace edgemill::rules
