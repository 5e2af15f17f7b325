// The record's columns. Which there are is settled here, not row by row.
#include <set>

#include <arrow/type.h>
#include <fmt/format.h>

#include "core/names.h"
#include "rules/compiler.h"
#include "rules/library.h"
#include "rules/text.h"

namespace edgemill::rules {
namespace {

const std::vector<std::string> record_methods = {"rename",    "remove", "keep", "camelCase",
                                                 "snakeCase", "apply",  "get",  "put"};

ValueType type_of(const std::optional<Input>& input) {
  if (!input) return {};
  ValueType type = ValueType::of(*input->type);
  type.is_words = input->is_guess && input->type->id() == arrow::Type::STRING;
  if (input->least_scale) type.scale = ValueType::any_scale;
  return type;
}

}  // namespace

bool Compiler::is_record(const Syntax& node) { return node.form == Syntax::name && node.text == "record"; }

std::string Compiler::column_name(const Syntax& key) {
  const Operand name = expression(key);
  if (name.constant && name.constant->kind == Kind::text && name.constant->size > 0)
    return std::string(name.constant->text());
  if (name.constant && name.constant->kind == Kind::integer) {
    const std::vector<std::string> names = column_names();
    if (const std::int64_t index = name.constant->integer; index >= 0 && index < std::ssize(names))
      return names[index];
    if (names.empty() && record_.is_open_ended) return std::to_string(name.constant->integer);
    throw Mistake{
        key.place,
        fmt::format("there is no column at {}, as the record has {}", name.constant->integer, names.size()),
        "count from 0"};
  }
  throw Mistake{key.place, "a column's name must be written out, as text in quotes",
                "every row has the same columns"};
}

std::vector<std::string> Compiler::column_names() const {
  std::vector<std::string> names;
  for (const Column& column : columns_) {
    if (column.fate.empty()) names.push_back(column.name);
  }
  return names;
}

Compiler::Column* Compiler::find_column(const std::string& name) {
  const std::vector<std::string> names = column_names();
  const auto found = find_name(names, name);
  for (Column& column : columns_) {
    if (found && column.fate.empty() && column.name == names[*found]) return &column;
  }
  return nullptr;
}

Compiler::Column& Compiler::require_column(const std::string& name, Place place, bool may_be_misspelt) {
  if (Column* column = find_column(name)) return *column;
  for (const Column& column : columns_) {
    if (column.name != name && (!column.input || column.input->name != name)) continue;
    throw Mistake{place, fmt::format("column {} was {} earlier", quote(name),
                                     column.fate.empty() ? "renamed to " + quote(column.name) : column.fate)};
  }
  const std::string fix = suggest(name, column_names(), "columns");
  if (!record_.is_open_ended ||
      (may_be_misspelt && !record_.columns.empty() && fix.starts_with("did you mean")))
    throw Mistake{place, "there is no column " + quote(name), fix};
  return columns_.emplace_back(name, Input{name, record_.columns.empty() ? arrow::null() : arrow::utf8()},
                               new_slot());
}

Operand Compiler::read(Column& column, bool wants_text) {
  const auto assigned = flow_.slots.find(column.slot);
  const bool is_untouched = assigned == flow_.slots.end();
  if (!is_untouched && assigned->second.is_sure) return {column.slot, assigned->second.type};
  const ValueType type = type_of(column.input);
  if (wants_text && is_untouched && column.input && column.input->is_guess &&
      !type.may_be(kinds(Kind::text) | collections)) {
    if (!column.text_slot) column.text_slot = new_slot();
    return {*column.text_slot, {kinds(Kind::text)}};
  }
  column.is_loaded = true;
  return {column.slot, is_untouched ? type : unite(type, assigned->second.type)};
}

void Compiler::write(const Syntax& key, const Operand& value) {
  if (routine_->is_lambda)
    throw Mistake{key.place, "a function cannot change the record", "assign what it returns"};
  const std::string name = column_name(key);
  const Column* column = find_column(name);
  if (column == nullptr) {
    // A column that only later rows have keeps its value where this assignment is not reached.
    const bool may_exist = record_.is_open_ended && record_.columns.empty();
    column = &columns_.emplace_back(
        name, may_exist ? std::optional(Input{name, arrow::null()}) : std::nullopt, new_slot());
  }
  store(column->slot, value);
}

void Compiler::rename(const std::vector<std::pair<Column*, std::string>>& names, Place place) {
  for (const auto& [column, name] : names) column->name = name;
  std::set<std::string> seen;
  for (const std::string& name : column_names()) {
    if (!seen.insert(name).second)
      throw Mistake{place, "two columns would be named " + quote(name), "rename or remove one of them first"};
  }
}

void Compiler::apply_to_columns(const Syntax& node) {
  const Syntax& name = node.parts[1];
  std::vector<Operand> operands;
  for (const Syntax& argument : std::span(node.parts).subspan(1)) operands.push_back(expression(argument));
  const auto& text = operands[0].constant;
  const auto functions = find_functions(text && text->kind == Kind::text ? text->text() : "");
  const auto found = std::ranges::find(functions, operands.size(),
                                       [](const Function* each) { return each->parameters.size(); });
  if (found == functions.end() || routine_->is_lambda) {
    throw Mistake{name.place, "this names no tool that takes a column and those arguments",
                  "write it as record.apply('su.trim'), outside any function"};
  }
  for (Column& column : columns_) {
    const auto assigned = flow_.slots.find(column.slot);
    const ValueType type = assigned == flow_.slots.end() ? type_of(column.input) : read(column, false).type;
    if (!column.fate.empty() || type.kinds == 0 || !type.is_only((*found)->parameters[0].kinds)) continue;
    operands[0] = read(column, false);
    store(column.slot, apply(**found, operands, node));
  }
}

Operand Compiler::call_record(const Syntax& node) {
  const std::string method = node.text.substr(1);
  const auto arguments = std::span(node.parts).subspan(1);
  const auto column_at = [&](const Syntax& key) -> Column& {
    return require_column(column_name(key), key.place);
  };
  const auto require = [&](bool fits, const char* example) {
    if (!fits)
      throw Mistake{node.place,
                    fmt::format("record.{} is written as record.{}({})", method, method, example)};
  };
  if (std::ranges::count(record_methods, method) == 0)
    throw Mistake{node.place, "the record has no method " + quote(method),
                  suggest(method, record_methods, "methods")};
  if (method == "get") {
    require(arguments.size() == 1, "'NAME'");
    return read(require_column(column_name(arguments[0]), arguments[0].place, false), false);
  }
  if (method == "put") {
    require(arguments.size() == 2, "'NAME', VALUE");
    write(arguments[0], expression(arguments[1]));
    return constant({});
  }
  if (method == "apply") {
    require(!arguments.empty(), "'FUNCTION', ARGUMENT, ...");
    apply_to_columns(node);
    return constant({});
  }
  if (branches_ > 0) {
    throw Mistake{
        node.place,
        fmt::format("record.{} is for all rows, so it cannot be inside if, a loop or a function", method),
        "move it out; to clear a value in some rows, assign null"};
  }
  if (method == "rename") {
    require(arguments.size() == 2, "'OLD', 'NEW'");
    rename({{&column_at(arguments[0]), column_name(arguments[1])}}, arguments[1].place);
  } else if (method == "remove" || method == "keep") {
    require(!arguments.empty(), "'NAME', ...");
    std::set<const Column*> listed;
    for (const Syntax& argument : arguments) listed.insert(&column_at(argument));
    const Operand removed = method == "remove" && arguments.size() == 1 && &node != statement_
                                ? read(column_at(arguments[0]), false)
                                : constant({});
    for (Column& column : columns_) {
      if (column.fate.empty() && listed.contains(&column) == (method == "remove")) column.fate = "removed";
    }
    return removed;
  } else {
    require(arguments.empty(), "");
    std::vector<std::pair<Column*, std::string>> names;
    for (Column& column : columns_) {
      const std::string name =
          method == "camelCase" ? to_camel_case(column.name) : to_snake_case(column.name);
      if (column.fate.empty() && !name.empty()) names.emplace_back(&column, name);
    }
    rename(names, node.place);
  }
  return constant({});
}

void Compiler::add_output(Column& column) {
  Output output{column.name, column.input ? column.input->name : "",
                flow_.slots.contains(column.slot) || !column.input};
  ValueType type;
  if (output.is_computed) {
    type = read(column, false).type;
    output.type = type.column_type();
    output.is_spelt = !output.type || type.may_be(collections);
    if (!output.type) {
      output.doubt = type.is_only(numbers) ? "the rules do not fix its decimal places; round it with "
                                             "nu.round(x, PLACES), or declare its type"
                     : type.is_only(collections)
                         ? "the rules give it items of several types; declare its type"
                         : fmt::format("the rules make it {}; declare its type", describe(type.kinds));
    }
  }
  code_.outputs.push_back(std::move(output));
  code_.stores.push_back({column.slot, type});
}

}  // namespace edgemill::rules
