#include "rules/library.h"

#include <map>
#include <mutex>
#include <set>

#include <arrow/util/utf8.h>
#include <fmt/format.h>

#include "core/names.h"
#include "edgemill/error.h"
#include "edgemill/rules.h"
#include "rules/define.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

class Library {
 public:
  static Library& instance() {
    static Library library;
    return library;
  }

  void add(const std::vector<Function>& more) {
    for (const Function& function : more) {
      const std::size_t dot = function.name.find('.');
      if (dot != std::string::npos && dot > 0) namespaces.insert(function.name.substr(0, dot));
      functions.emplace(function.name, function);
    }
  }

  std::mutex mutex;
  std::multimap<std::string, Function, std::less<>> functions;
  std::set<std::string, std::less<>> namespaces;

 private:
  Library() {
    Definitions all;
    for (const auto define : {define_operators, define_collections, define_string_methods,
                              define_string_tools, define_patterns, define_number_tools, define_time_tools,
                              define_digests, define_datax_tools, define_hugegraph_tools}) {
      define(all);
    }
    add(all.functions);
  }
};

Kind kind_named(const std::string& type) {
  const std::vector<std::string> names = {"bool", "int64", "float64", "string"};
  if (const auto found = find_name(names, type))
    return std::array{Kind::boolean, Kind::integer, Kind::real, Kind::text}[*found];
  throw UsageError(Problem{.what = "a rule's function cannot take or give " + quote(type),
                           .fix = suggest(type, names, "types")});
}

Kinds accepted_for(Kind kind) { return kind == Kind::real ? numbers : kinds(kind); }

RuleValue to_public(const Value& value, Kind kind) {
  if ((kinds(value.kind) & accepted_for(kind)) == 0) refuse_kind(value, accepted_for(kind));
  switch (kind) {
    case Kind::boolean: return value.integer != 0;
    case Kind::integer: return value.integer;
    case Kind::real: return to_real(value);
    default: return std::string(value.text());
  }
}

Value from_public(const RuleValue& value, Budget& budget) {
  if (const auto* truth = std::get_if<bool>(&value)) return Value::of(*truth);
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return Value::of(*integer);
  if (const auto* real = std::get_if<double>(&value)) return Value::of(*real);
  const auto* text = std::get_if<std::string>(&value);
  arrow::util::InitializeUTF8();
  if (text != nullptr && !arrow::util::ValidateUTF8(*text))
    throw RowError{quote(*text) + " is not UTF-8 text"};
  return text != nullptr ? Value::of(budget.keep(*text)) : Value();
}

Function wrap(const std::string& name, const RuleFunction& given) {
  const Kind result = kind_named(given.result);
  Function function{name + '.' + given.name, {}, returns(result)};
  std::vector<Kind> wanted;
  for (const std::string& type : given.parameters)
    function.parameters.push_back({accepted_for(wanted.emplace_back(kind_named(type)))});
  function.run = [wanted, result, run = given.run](Call& call) {
    for (std::vector<RuleValue> arguments(wanted.size()); call.done < call.rows.size(); ++call.done) {
      const Row row = call.rows[call.done];
      Value& value = call.results[row] = {};
      if (std::ranges::any_of(call.arguments, [&](const Value* column) { return column[row].is_null(); }))
        continue;
      for (std::size_t i = 0; i < wanted.size(); ++i)
        arguments[i] = to_public(call.arguments[i][row], wanted[i]);
      try {
        value = from_public(run(arguments), call.budget);
      } catch (const std::exception& error) {
        throw RowError{error.what()};
      }
      if (!value.is_null() && value.kind != result) refuse_kind(value, kinds(result));
    }
  };
  function.is_foldable = false;
  return function;
}

}  // namespace

void refuse_kind(const Value& value, Kinds wanted) {
  throw RowError{fmt::format("{} is not {}", show(value), describe(wanted))};
}

void Definitions::alias(const std::string& name, const std::string& known) {
  for (std::size_t i = 0, count = functions.size(); i < count; ++i) {
    if (functions[i].name == known) functions.emplace_back(Function(functions[i])).name = name;
  }
}

std::vector<const Function*> find_functions(std::string_view name) {
  Library& library = Library::instance();
  const std::scoped_lock lock(library.mutex);
  std::vector<const Function*> found;
  for (auto [each, end] = library.functions.equal_range(name); each != end; ++each)
    found.push_back(&each->second);
  return found;
}

std::vector<std::string> function_names(std::string_view prefix) {
  Library& library = Library::instance();
  const std::scoped_lock lock(library.mutex);
  std::set<std::string> names;
  for (const auto& [name, function] : library.functions) {
    if (!name.starts_with(prefix)) continue;
    const std::string rest = name.substr(prefix.size());
    if (std::ranges::all_of(rest, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }))
      names.insert(rest);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> namespace_names() {
  Library& library = Library::instance();
  const std::scoped_lock lock(library.mutex);
  return {library.namespaces.begin(), library.namespaces.end()};
}

bool is_namespace(std::string_view name) { return std::ranges::count(namespace_names(), name) > 0; }

}  // namespace edgemill::rules

void edgemill::register_rule_namespace(const std::string& name, const std::vector<RuleFunction>& functions) {
  std::vector<rules::Function> wrapped;
  wrapped.reserve(functions.size());
  for (const RuleFunction& function : functions) wrapped.push_back(rules::wrap(name, function));
  rules::Library& library = rules::Library::instance();
  const std::scoped_lock lock(library.mutex);
  if (name.empty() || name == "record" || library.namespaces.contains(name))
    throw UsageError(
        Problem{.what = quote(name) + " is not free to name a namespace", .fix = "choose another name"});
  library.add(wrapped);
}
