#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"
#include "core/parse_number.h"
#include "rules/compiler.h"
#include "rules/define.h"
#include "rules/library.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

// As messages name it.
std::string title_of(std::string_view name) {
  return std::string(name.substr(name.starts_with('.') && name != ".." ? 1 : 0));
}

std::string origin_of(const Problem& place) { return fmt::format("rule on line {}: ", place.line); }

Mistake unknown_function(const std::string& name, Place place) {
  const std::size_t dot = name.find('.');
  const std::string prefix = name.substr(0, dot + 1);
  const std::string last = name.substr(dot + 1);
  std::vector<std::string> known = function_names(prefix);
  if (prefix.empty()) known.insert(known.end(), {"skip", "reject"});
  std::string fix = suggest(last, known, dot == 0 ? "methods" : "functions");
  for (const std::string& other : namespace_names()) {
    if (!find_functions(fmt::format("{}.{}", other, last)).empty())
      fix = fmt::format("did you mean {}.{}(...)?", other, last);
  }
  return {place, fmt::format("there is no {} {}", dot == 0 ? "method" : "function", quote(title_of(name))),
          fix};
}

Mistake wrong_count(const std::string& name, Place place, const std::vector<const Function*>& functions,
                    std::size_t given) {
  const std::size_t receivers = name.starts_with('.') ? 1 : 0;
  std::vector<std::size_t> counts;
  counts.reserve(functions.size());
  for (const Function* function : functions) counts.push_back(function->parameters.size() - receivers);
  std::ranges::sort(counts);
  return {place, fmt::format("{} takes {} argument{}, not {}", title_of(name), fmt::join(counts, " or "),
                             counts.back() == 1 ? "" : "s", given - receivers)};
}

std::string conversion_to(Kinds wanted) {
  if (wanted == kinds(Kind::text)) return "make a string of it with su.toString(x)";
  if ((wanted & ~numbers) == 0)
    return wanted == numbers ? "read it with nu.toDouble(x)" : "read it with nu.toLong(x)";
  return wanted == times ? "read it with du.parse(text, PATTERN), or declare the column's type" : "";
}

}  // namespace

Operand Compiler::expression(const Syntax& node, bool wants_text) {
  count_work(node.place);
  try {
    return evaluate(node, wants_text);
  } catch (const Mistake& mistake) {
    note(mistake);
  } catch (const RowError& error) {
    note({node.place, error.what, error.fix});
  }
  return {new_slot(), ValueType::any()};
}

Operand Compiler::evaluate(const Syntax& node, bool wants_text) {
  switch (node.form) {
    case Syntax::number: return number(node);
    case Syntax::string: return constant(Value::of(code_.constants_budget.keep(node.text)));
    case Syntax::name: return named(node, wants_text);
    case Syntax::choice: return choice(node);
    case Syntax::call: return call(node);
    case Syntax::index:
      if (is_record(node.parts[0]))
        return read(require_column(column_name(node.parts[1]), node.parts[1].place), wants_text);
      return apply("[]", {expression(node.parts[0]), expression(node.parts[1])}, node);
    case Syntax::collection: {
      std::vector<Operand> items;
      items.reserve(node.parts.size());
      for (const Syntax& part : node.parts) items.push_back(expression(part));
      const Kind kind = node.text == "list" ? Kind::list : node.text == "set" ? Kind::set : Kind::map;
      return apply(collection_literal(kind, items.size()), items, node);
    }
    default:
      throw Mistake{node.place, "a function can only be named and called",
                    "write let NAME = (x) -> ..., and then NAME(x)"};
  }
}

Operand Compiler::constant(const Value& value) {
  return {code_.constants.emplace_back(new_slot(), value).first, ValueType::of(value), value};
}

Operand Compiler::number(const Syntax& node) {
  std::string_view text = node.text;
  int base = take(text, "0x") || take(text, "0X") ? 16 : 10;
  const char last = text.empty() ? ' ' : static_cast<char>(text.back() | 0x20);
  const char suffix =
      std::string_view(base == 16 ? "l" : "lhbfd").find(last) == std::string_view::npos ? ' ' : last;
  if (suffix != ' ') text.remove_suffix(1);
  const bool is_whole = base == 16 || text.find_first_of(".eE") == std::string_view::npos;
  if (suffix == 'b') {
    if (const auto decimal = Decimal::parse(text)) return constant(decimal->keep(code_.constants_budget));
  } else if (suffix == 'f' || suffix == 'd' || !is_whole) {
    if (double real = 0; parse_number(text, real) == Parsed::ok) return constant(Value::of(real));
  } else {
    if (base == 10 && text.starts_with('0')) base = 8;
    std::int64_t integer = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), integer, base);
    if (error == std::errc() && end == text.end()) return constant(Value::of(integer));
    if (error == std::errc::result_out_of_range)
      throw Mistake{node.place, "this is past the range of int64", "end it with B for a decimal"};
  }
  throw Mistake{node.place, "this is not a number",
                base == 8 ? "a leading zero makes a number octal; remove it, or add quotes" : ""};
}

Operand Compiler::named(const Syntax& node, bool wants_text) {
  const std::string& name = node.text;
  if (name == "null") return constant({});
  if (name == "true" || name == "false") return constant(Value::of(name == "true"));
  if (name == "NaN") return constant(Value::of(std::nan("")));
  if (const Variable* variable = find_variable(name)) {
    if (variable->lambda) throw Mistake{node.place, quote(name) + " is a function, which can only be called"};
    return {variable->slot, flow_.slots[variable->slot].type};
  }
  if (Column* column = find_column(name)) return read(*column, wants_text);
  if (name == "record")
    throw Mistake{node.place, "the record is no value", "name one of its columns, as in record.NAME"};
  if (record_.columns.empty() && record_.is_open_ended)
    return read(require_column(name, node.place), wants_text);
  std::vector<std::string> known = column_names();
  for (const Variable& variable : routine_->variables) known.push_back(variable.name);
  std::ranges::copy(namespace_names(), std::back_inserter(known));
  throw Mistake{node.place, "there is no variable or column " + quote(name), suggest(name, known, "names")};
}

Operand Compiler::choice(const Syntax& node) {
  const Operand first = expression(node.parts[0]);
  Operand result{new_slot()};
  const auto take = [&](const Operand& value) {
    steps_->push_back(copy_step(value.slot, result.slot));
    result.type = unite(result.type, value.type);
  };
  const std::function<void()> keep_first = [&] { take(first); };
  const std::function<void()> second = [&] { take(expression(node.parts[1])); };
  const std::function<void()> third = [&] { take(expression(node.parts[2])); };
  const bool goes_on_if_so = node.text == "?" || node.text == "&&";
  branch(first, node.text == "??", goes_on_if_so ? second : keep_first,
         node.text == "?" ? third
         : goes_on_if_so  ? keep_first
                          : second);
  return result;
}

Operand Compiler::call(const Syntax& node) {
  const std::span<const Syntax> parts = node.parts;
  if (node.text.starts_with('.') && node.text != ".." && parts[0].form == Syntax::name &&
      find_variable(parts[0].text) == nullptr) {
    if (is_record(parts[0])) return call_record(node);
    if (is_namespace(parts[0].text)) return call_library(node, parts[0].text + node.text, parts.subspan(1));
  }
  if (const Variable* variable = find_variable(node.text); variable != nullptr && variable->lambda)
    return call_lambda(node, *variable->lambda);
  return node.text == "skip" || node.text == "reject" ? end_row(node) : call_library(node, node.text, parts);
}

Operand Compiler::call_library(const Syntax& node, const std::string& name,
                               std::span<const Syntax> arguments) {
  const bool takes_many = (name.ends_with("max") || name.ends_with("min")) && arguments.size() > 2;
  const std::vector<const Function*> functions = find_functions(name);
  const auto with_count = [&](std::size_t count) {
    return std::ranges::find(functions, count,
                             [](const Function* function) { return function->parameters.size(); });
  };
  auto found = with_count(arguments.size());
  if (found == functions.end() && takes_many) found = with_count(2);
  std::vector<Operand> operands;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Kinds wanted = found != functions.end() && i < (*found)->parameters.size()
                             ? (*found)->parameters[i].kinds
                             : anything;
    operands.push_back(
        expression(arguments[i], (wanted & (numbers | times)) == 0 && (wanted & kinds(Kind::text)) != 0));
  }
  if (functions.empty()) throw unknown_function(name, node.place);
  if (found == functions.end()) throw wrong_count(name, node.place, functions, arguments.size());
  if (operands.size() == (*found)->parameters.size()) return apply(**found, operands, node, arguments);
  for (const Operand& next : std::span(operands).subspan(1))
    operands[0] = apply(**found, {operands[0], next}, node);
  return operands[0];
}

Operand Compiler::call_lambda(const Syntax& node, const Lambda& lambda) {
  const std::vector<Syntax>& parts = lambda.syntax->parts;
  if (node.parts.size() + 1 != parts.size())
    throw Mistake{node.place, fmt::format("{} takes {} arguments, not {}", node.text, parts.size() - 1,
                                          node.parts.size())};
  Routine routine{.result = Operand{new_slot()}, .variables = lambda.captured, .is_lambda = true};
  for (std::size_t i = 0; i < node.parts.size(); ++i) {
    const Operand argument = expression(node.parts[i]);
    store(routine.variables.emplace_back(parts[i].text, new_slot()).slot, argument);
  }
  const Setting inside(branches_, branches_ + 1);
  const Setting deeper(lambdas_, lambdas_ + 1);
  run_routine(routine, parts.back());
  return *routine.result;
}

Operand Compiler::end_row(const Syntax& node) {
  static const Function reject = [] {
    Definitions all;
    all.add("reject", [](Budget& budget, Nullable reason) -> bool {
      throw RowError{reason.is_null() ? "rejected" : std::string(to_text(reason, budget))};
    });
    return all.functions[0];
  }();
  if (node.parts.size() > (node.text == "skip" ? 0 : 1))
    throw Mistake{node.place, "write skip(), or reject(REASON)"};
  if (node.text == "skip") {
    steps_->push_back(skip_step());
  } else {
    apply(reject, {node.parts.empty() ? constant({}) : expression(node.parts[0])}, node);
  }
  flow_.is_reached = false;
  return constant({});
}

Operand Compiler::apply(std::string_view name, const std::vector<Operand>& operands, const Syntax& node) {
  for (const Function* function : find_functions(name)) {
    if (function->parameters.size() == operands.size()) return apply(*function, operands, node);
  }
  throw std::logic_error("the rule library lacks an operator");
}

Operand Compiler::apply(const Function& function, const std::vector<Operand>& operands, const Syntax& node,
                        std::span<const Syntax> arguments) {
  std::vector<int> slots;
  Operand result{new_slot()};
  Place place;
  try {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const auto& [slot, type, value] = operands[i];
      const Parameter& parameter = function.parameters[i];
      place = i < arguments.size() ? arguments[i].place : node.place;
      if (type.kinds != 0 && !type.may_be(parameter.kinds)) {
        throw RowError{fmt::format("{} needs {}, not {}", title_of(function.name), describe(parameter.kinds),
                                   describe(type.kinds)),
                       conversion_to(parameter.kinds)};
      }
      if (parameter.check != nullptr && value && value->kind == Kind::text) parameter.check(value->text());
      slots.push_back(slot);
    }
    place = node.place;
    result.type = function.typing(operands);
  } catch (const RowError& error) {
    note({place, error.what, error.fix});
    return {result.slot, ValueType::any()};
  }
  result.constant = fold(function, operands);
  if (result.constant) {
    code_.constants.emplace_back(result.slot, *result.constant);
    if (!result.constant->is_collection() && !result.constant->is_null())
      result.type = ValueType::of(*result.constant);
  } else {
    steps_->push_back(call_step(function, slots, result.slot, origin_of(locate({node.place})),
                                loops_ + lambdas_ > 0, code_.layout));
  }
  return result;
}

// What fails is left to fail for the rows that reach it.
std::optional<Value> Compiler::fold(const Function& function, const std::vector<Operand>& operands) {
  std::vector<const Value*> columns;
  for (const Operand& operand : operands) {
    if (!operand.constant) return std::nullopt;
    columns.push_back(&*operand.constant);
  }
  if (!function.is_foldable) return std::nullopt;
  std::vector<Prepared> prepared(columns.size());
  Value result;
  const Row row = 0;
  Call only{code_.constants_budget, columns, prepared, &result, {&row, 1}};
  try {
    function.run(only);
    return result;
  } catch (const RowError&) {
    return std::nullopt;
  } catch (const OverBudget&) {
    return std::nullopt;
  }
}

}  // namespace edgemill::rules
