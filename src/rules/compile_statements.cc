#include <ranges>

#include <fmt/format.h>

#include "core/names.h"
#include "rules/compiler.h"

namespace edgemill::rules {
namespace {

bool mentions(const Syntax& node, const std::string& name) {
  return ((node.form == Syntax::name || node.form == Syntax::call) && node.text == name) ||
         std::ranges::any_of(node.parts, [&](const Syntax& part) { return mentions(part, name); });
}

// A type that keeps changing from turn to turn, as the places of x *= 1.5B do, is given up on.
void widen(Flow& flow, const Flow& before) {
  for (auto& [slot, assigned] : flow.slots) {
    if (!before.slots.contains(slot) || before.slots.at(slot).type == assigned.type) continue;
    if (assigned.type.may_be(kinds(Kind::decimal))) assigned.type.scale = ValueType::any_scale;
    assigned.type.items.clear();
    assigned.type.names.clear();
  }
}

}  // namespace

void Compiler::run_routine(Routine& routine, const Syntax& body) {
  const Setting in_routine(routine_, &routine);
  routine.returns = new_exit();
  if (routine.result) give(constant({}));
  statement(body, true);
  land(routine.returns);
}

void Compiler::statement(const Syntax& node, bool is_last) {
  count_work(node.place);
  const std::vector<Syntax>& parts = node.parts;
  const auto each_part = [&] {
    for (const Syntax& part : parts) statement(part, is_last && &part == &parts.back());
  };
  const auto arm = [&](std::size_t part) {
    if (part < parts.size()) scoped([&] { statement(parts[part], is_last); });
  };
  try {
    switch (node.form) {
      case Syntax::block: return scoped(each_part);
      case Syntax::sequence: return each_part();
      case Syntax::branch: return branch(expression(parts[0]), false, [&] { arm(1); }, [&] { arm(2); });
      case Syntax::loop: return scoped([&] { counted_loop(node); });
      case Syntax::for_each: return each_loop(node);
      case Syntax::jump: return jump(node);
      default: break;
    }
    if (node.form == Syntax::declaration && parts[1].form == Syntax::lambda)
      return declare_lambda(parts[0], parts[1]);
    const bool stores = node.form == Syntax::declaration || node.form == Syntax::assignment;
    statement_ = &node;
    const Operand value = expression(stores ? parts[1] : node);
    if (node.form == Syntax::declaration) declare(parts[0], value, node.text == "const");
    if (node.form == Syntax::assignment) assign(parts[0], value);
    // A collection never changes, so `list.add(x)` stands for `list = list.add(x)`.
    if (node.form == Syntax::call && (node.text == ".add" || node.text == ".put") && !is_record(parts[0]))
      assign(parts[0], value);
    if (is_last) give(value);
  } catch (const Mistake& mistake) {
    note(mistake);
  }
}

void Compiler::scoped(const std::function<void()>& compile) {
  std::vector<Variable>& variables = routine_->variables;
  const Setting scope(routine_->scope_start, variables.size());
  compile();
  for (; variables.size() > routine_->scope_start; variables.pop_back())
    flow_.slots.erase(variables.back().slot);
}

Compiler::Variable* Compiler::find_variable(const std::string& name) {
  for (Variable& variable : routine_->variables | std::views::reverse) {
    if (variable.name == name) return &variable;
  }
  return nullptr;
}

void Compiler::declare(const Syntax& name, const Operand& value, bool is_constant) {
  const Variable* earlier = find_variable(name.text);
  if (name.text == "record" ||
      (earlier != nullptr && earlier >= routine_->variables.data() + routine_->scope_start))
    throw Mistake{name.place, quote(name.text) + " is already declared",
                  "choose another name, or assign to it without let"};
  store(routine_->variables.emplace_back(name.text, new_slot(), is_constant).slot, value);
}

// It sees the values that variables have now, and so not itself.
void Compiler::declare_lambda(const Syntax& name, const Syntax& lambda) {
  Lambda made{&lambda};
  for (const Variable& variable : routine_->variables) {
    if (!mentions(lambda, variable.name)) continue;
    const int slot = made.captured.emplace_back(variable.name, new_slot(), true, variable.lambda).slot;
    store(slot, {variable.slot, flow_.slots[variable.slot].type});
  }
  declare(name, constant({}), true);
  routine_->variables.back().lambda = std::make_shared<Lambda>(std::move(made));
}

void Compiler::assign(const Syntax& target, const Operand& value) {
  if (target.form == Syntax::index && is_record(target.parts[0])) return write(target.parts[1], value);
  if (target.form == Syntax::index) {
    const Operand map = expression(target.parts[0]);
    return assign(target.parts[0], apply(".put", {map, expression(target.parts[1]), value}, target));
  }
  if (target.form != Syntax::name)
    throw Mistake{target.place, "only a variable or a column can be assigned to"};
  const Variable* variable = find_variable(target.text);
  if (variable == nullptr) {
    throw Mistake{
        target.place, "there is no variable " + quote(target.text),
        fmt::format("write record.{0} = to set a column, or let {0} = to declare a variable", target.text)};
  }
  if (variable->is_constant)
    throw Mistake{target.place, quote(target.text) + " cannot be changed here",
                  "it is const, or belongs outside this function"};
  store(variable->slot, value);
}

void Compiler::store(int slot, const Operand& value) {
  steps_->push_back(copy_step(value.slot, slot));
  flow_.slots[slot] = {value.type};
}

void Compiler::give(const Operand& value) {
  if (!routine_->result) return;
  steps_->push_back(copy_step(value.slot, routine_->result->slot));
  routine_->result->type = unite(routine_->result->type, value.type);
}

void Compiler::branch(const Operand& tested, bool tests_presence, const std::function<void()>& if_so,
                      const std::function<void()>& if_not) {
  std::array<Steps, 2> arms;
  Flow other = flow_;
  work_ += std::ssize(other.slots) / 16;
  for (Steps& arm : arms) {
    const Setting into(steps_, &arm);
    const Setting inside(branches_, branches_ + 1);
    std::swap(flow_, other);
    (&arm == arms.data() ? if_so : if_not)();
  }
  flow_.join(other);
  steps_->push_back(
      branch_step(tested.slot, tests_presence, std::move(arms[0]), std::move(arms[1]), code_.layout));
}

// A turn is compiled again until it starts with the types that it may end with.
void Compiler::repeat(const std::function<void(Loop&)>& turn) {
  const std::size_t mistakes_before = code_.mistakes.size();
  const int first_inner_slot = code_.layout.slots;
  for (int attempt = 0;; ++attempt) {
    const Flow start = flow_;
    Loop loop{new_exit(), new_exit()};
    Steps body;
    {
      const Setting into(steps_, &body);
      const Setting in_loop(routine_->loop, &loop);
      const Setting inside(branches_, branches_ + 1);
      const Setting metered(loops_, loops_ + 1);
      turn(loop);
    }
    flow_.join(start);
    std::erase_if(flow_.slots, [&](const auto& entry) {
      return entry.first >= first_inner_slot && std::ranges::count(columns_, entry.first, &Column::slot) == 0;
    });
    if (flow_ == start || !start.is_reached) {
      steps_->push_back(loop_step(std::move(body)));
      flow_.is_reached = false;
      return land(loop.breaks);
    }
    if (attempt >= 2) widen(flow_, start);
    code_.mistakes.resize(mistakes_before);
  }
}

void Compiler::leave_unless(const Operand& condition, Loop& loop) {
  branch(condition, false, [] {}, [&] { jump_to(loop.breaks); });
}

void Compiler::counted_loop(const Syntax& node) {
  statement(node.parts[0], false);
  repeat([&](Loop& loop) {
    if (node.text != "do") leave_unless(expression(node.parts[1]), loop);
    scoped([&] { statement(node.parts[3], false); });
    land(loop.continues);
    statement(node.parts[2], false);
    if (node.text == "do") leave_unless(expression(node.parts[1]), loop);
  });
}

void Compiler::each_loop(const Syntax& node) {
  const Operand items = apply("for (:)", {expression(node.parts[1])}, node.parts[1]);
  const Operand count = apply("size", {items}, node);
  const Operand index{new_slot(), count.type};
  steps_->push_back(copy_step(constant(Value::of(std::int64_t{0})).slot, index.slot));
  repeat([&](Loop& loop) {
    leave_unless(apply("<", {index, count}, node), loop);
    scoped([&] {
      declare(node.parts[0], apply("[]", {items, index}, node), false);
      statement(node.parts[2], false);
    });
    land(loop.continues);
    steps_->push_back(
        copy_step(apply("+", {index, constant(Value::of(std::int64_t{1}))}, node).slot, index.slot));
  });
}

void Compiler::jump(const Syntax& node) {
  if (node.text == "return") {
    if (!node.parts.empty()) give(expression(node.parts[0]));
    return jump_to(routine_->returns);
  }
  if (routine_->loop == nullptr)
    throw Mistake{node.place, node.text + " is outside any loop",
                  "leave the rule with return, or the row with skip()"};
  jump_to(node.text == "break" ? routine_->loop->breaks : routine_->loop->continues);
}

void Compiler::jump_to(Exit& exit) {
  steps_->push_back(jump_step(exit.label));
  exit.flow.join(flow_);
  flow_.is_reached = false;
}

void Compiler::land(const Exit& exit) {
  steps_->push_back(landing_step(exit.label));
  flow_.join(exit.flow);
}

}  // namespace edgemill::rules
