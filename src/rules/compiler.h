// From syntax to steps, checking types on the way. A mistake is noted and its expression taken for any
// value, so that one pass finds them all. Its parts are compile_*.cc.
#pragma once

#include <deque>
#include <utility>

#include "rules/code.h"
#include "rules/flow.h"
#include "rules/syntax.h"

namespace edgemill::rules {

class Compiler {
 public:
  Compiler(const Record& record, Code& code);

  // With `filters`, rows for which the rule's value is not true are skipped.
  void add_rule(const Rule& rule, bool filters);
  void finish();

 private:
  struct Column {
    std::string name;
    std::optional<Input> input;
    int slot = 0;
    bool is_loaded = false;
    std::optional<int> text_slot;  // where it is read as it was written
    std::string fate;              // empty while the record has it
  };

  struct Lambda;
  struct Variable {
    std::string name;
    int slot = 0;
    bool is_constant = false;
    std::shared_ptr<const Lambda> lambda;
  };
  struct Lambda {
    const Syntax* syntax = nullptr;
    std::vector<Variable> captured;
  };

  // Where break, continue or return leads.
  struct Exit {
    int label = 0;
    Flow flow = Flow::unreached();
  };
  struct Loop {
    Exit breaks;
    Exit continues;
  };
  // A rule, or one call of a lambda.
  struct Routine {
    Exit returns;
    std::optional<Operand> result;
    std::vector<Variable> variables;
    std::size_t scope_start = 0;
    Loop* loop = nullptr;
    bool is_lambda = false;
  };

  // compile_statements.cc. A statement that `is_last` gives the routine its value.
  void run_routine(Routine& routine, const Syntax& body);
  void statement(const Syntax& node, bool is_last);
  void scoped(const std::function<void()>& compile);
  void declare(const Syntax& name, const Operand& value, bool is_constant);
  void declare_lambda(const Syntax& name, const Syntax& lambda);
  void assign(const Syntax& target, const Operand& value);
  void store(int slot, const Operand& value);
  void give(const Operand& value);
  void branch(const Operand& tested, bool tests_presence, const std::function<void()>& if_so,
              const std::function<void()>& if_not);
  void repeat(const std::function<void(Loop&)>& turn);
  void leave_unless(const Operand& condition, Loop& loop);
  void counted_loop(const Syntax& node);
  void each_loop(const Syntax& node);
  void jump(const Syntax& node);
  void jump_to(Exit& exit);
  void land(const Exit& exit);
  Variable* find_variable(const std::string& name);

  // compile_expressions.cc
  Operand expression(const Syntax& node, bool wants_text = false);
  Operand evaluate(const Syntax& node, bool wants_text);
  Operand number(const Syntax& node);
  Operand named(const Syntax& node, bool wants_text);
  Operand choice(const Syntax& node);
  Operand call(const Syntax& node);
  Operand call_library(const Syntax& node, const std::string& name, std::span<const Syntax> arguments);
  Operand call_lambda(const Syntax& node, const Lambda& lambda);
  Operand end_row(const Syntax& node);
  Operand apply(std::string_view name, const std::vector<Operand>& operands, const Syntax& node);
  Operand apply(const Function& function, const std::vector<Operand>& operands, const Syntax& node,
                std::span<const Syntax> arguments = {});
  std::optional<Value> fold(const Function& function, const std::vector<Operand>& operands);
  Operand constant(const Value& value);

  // compile_record.cc
  bool is_record(const Syntax& node);
  std::string column_name(const Syntax& key);
  std::vector<std::string> column_names() const;
  Column* find_column(const std::string& name);
  Column& require_column(const std::string& name, Place place, bool may_be_misspelt = true);
  Operand read(Column& column, bool wants_text);
  void write(const Syntax& key, const Operand& value);
  void apply_to_columns(const Syntax& node);
  Operand call_record(const Syntax& node);
  void rename(const std::vector<std::pair<Column*, std::string>>& names, Place place);
  void add_output(Column& column);

  // compiler.cc
  Problem locate(const Mistake& mistake) const;
  void note(const Mistake& mistake);
  void count_work(Place place);
  int new_slot() { return code_.layout.slots++; }
  Exit new_exit() { return {code_.layout.labels++}; }

  const Record& record_;
  Code& code_;
  std::deque<Column> columns_;
  const Rule* rule_ = nullptr;
  Routine* routine_ = nullptr;
  Steps* steps_;
  Flow flow_;
  int branches_ = 0;  // how many branches, loops and lambdas this point is in
  int loops_ = 0;
  int lambdas_ = 0;
  const Syntax* statement_ = nullptr;  // whose value is not needed
  std::int64_t work_ = 0;
};

// Sets a variable until the end of a scope.
template <class T>
class Setting {
 public:
  Setting(T& variable, T value) : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

}  // namespace edgemill::rules
