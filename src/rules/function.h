// A function of the rule language, which runs on a column of rows at a time.
#pragma once

#include <functional>

#include "rules/budget.h"
#include "rules/value_type.h"

namespace edgemill::rules {

using Row = std::uint16_t;

// An argument that is costly to read, such as a pattern, kept until its text changes.
struct Prepared {
  std::string text;
  std::shared_ptr<void> value;
};

struct Call {
  Budget& budget;
  std::span<const Value* const> arguments;  // each by row
  std::span<Prepared> prepared;             // one for each argument
  Value* results;                           // by row
  std::span<const Row> rows;
  std::size_t done = 0;  // how many of `rows` are computed; a RowError is about the next
};

// An expression, as the compiler knows it.
struct Operand {
  int slot = 0;  // where its values are
  ValueType type;
  std::optional<Value> constant;
};

using Operands = std::span<const Operand>;
// Gives the type of the result, or throws RowError for operands that can never work.
using Typing = std::function<ValueType(Operands)>;

struct Parameter {
  Kinds kinds = anything;
  void (*check)(std::string_view) = nullptr;  // throws RowError for a constant that cannot be read
};

struct Function {
  std::string name;  // such as "+", "size", "su.trim", or ".trim" for a method
  std::vector<Parameter> parameters;
  Typing typing;
  std::function<void(Call&)> run;
  bool is_foldable = true;  // with constant arguments, one call serves every row
};

}  // namespace edgemill::rules
