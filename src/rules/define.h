// Makes a Function of a lambda that computes one row. Its parameters say what it takes:
//
//   Text · std::int64_t · double (any number) · bool (any value's truth) · Of<KINDS> · Any
//   Nullable, the only one that is given a null: for the others the result is null
//   const T&, for a T that is made from text once and kept
//
// A Budget& may come first. It returns one of the first four, an optional one, or a Value.
#pragma once

#include <tuple>
#include <utility>

#include "rules/coercion.h"
#include "rules/function.h"

namespace edgemill::rules {

using Text = std::string_view;
template <Kinds Some>
struct Of : Value {};
using Any = Of<anything>;
using Number = Of<numbers>;
struct Nullable : Value {};

[[noreturn]] void refuse_kind(const Value& value, Kinds wanted);

inline Typing returns(ValueType type) {
  return [type = std::move(type)](Operands) { return type; };
}
inline Typing returns(Kind kind) { return returns({kinds(kind)}); }
inline ValueType like_first(Operands operands) { return operands[0].type; }

namespace detail {

template <class T>
constexpr Kinds kinds_of = kinds(Kind::text);
template <>
inline constexpr Kinds kinds_of<std::int64_t> = kinds(Kind::integer);
template <>
inline constexpr Kinds kinds_of<double> = numbers;
template <>
inline constexpr Kinds kinds_of<bool> = anything;
template <>
inline constexpr Kinds kinds_of<Nullable> = anything;
template <Kinds Some>
constexpr Kinds kinds_of<Of<Some>> = Some;

template <class T>
Parameter parameter() {
  if constexpr (std::is_reference_v<T>) {
    return {kinds_of<T>, [](Text text) { [[maybe_unused]] const std::remove_cvref_t<T> made(text); }};
  } else {
    return {kinds_of<T>};
  }
}

template <class T>
T take(const Value& value, Budget& budget, Prepared& prepared) {
  if (kinds_of<T> != anything && (kinds(value.kind) & kinds_of<T>) == 0) refuse_kind(value, kinds_of<T>);
  if constexpr (std::is_reference_v<T>) {
    using Made = std::remove_cvref_t<T>;
    if (!prepared.value || prepared.text != value.text()) {
      budget.spend(1000 + 10 * value.size);
      prepared = {std::string(value.text()), std::make_shared<Made>(value.text())};
    }
    return *static_cast<const Made*>(prepared.value.get());
  } else if constexpr (std::is_same_v<T, Text>) {
    return value.text();
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return value.integer;
  } else if constexpr (std::is_same_v<T, double>) {
    return value.kind == Kind::real ? value.real : to_real(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return is_true(value);
  } else {
    return T{value};
  }
}

template <class T>
Value give(const T& result) {
  if constexpr (std::is_base_of_v<Value, T>) {
    return result;
  } else if constexpr (requires { result.has_value(); }) {
    return result ? give(*result) : Value();
  } else {
    return Value::of(result);
  }
}

template <class Lambda, class... Parameters, std::size_t... I>
void run_rows(Call& call, std::index_sequence<I...>) {
  const std::array<const Value*, sizeof...(I)> columns = {call.arguments[I]...};
  const std::span<const Row> rows = call.rows;
  Value* const results = call.results;
  for (std::size_t i = call.done; i < rows.size(); call.done = ++i) {
    const Row row = rows[i];
    if (((!std::is_same_v<Parameters, Nullable> && columns[I][row].is_null()) || ...)) {
      results[row] = {};
    } else if constexpr (std::is_invocable_v<Lambda, Parameters...>) {
      results[row] = give(Lambda()(take<Parameters>(columns[I][row], call.budget, call.prepared[I])...));
    } else {
      results[row] =
          give(Lambda()(call.budget, take<Parameters>(columns[I][row], call.budget, call.prepared[I])...));
    }
  }
}

template <class Result, class... Parameters>
std::tuple<Parameters...>* parameters_of(Result (*)(Parameters...));
template <class Result, class... Parameters>
std::tuple<Parameters...>* parameters_of(Result (*)(Budget&, Parameters...));
template <class Result, class... Parameters>
Result result_of(Result (*)(Parameters...));

template <class Lambda, class... Parameters>
Function define(std::string name, Typing typing, std::tuple<Parameters...>* /*tag*/) {
  return {std::move(name), {parameter<Parameters>()...}, std::move(typing), [](Call& call) {
            run_rows<Lambda, Parameters...>(call, std::index_sequence_for<Parameters...>());
          }};
}

}  // namespace detail

class Definitions {
 public:
  template <class Lambda>
  void add(const std::string& name, const Typing& typing, Lambda lambda) {
    functions.push_back(detail::define<Lambda>(name, typing, decltype(detail::parameters_of(+lambda))()));
  }

  // For a lambda whose result tells its type.
  template <class Lambda>
  void add(const std::string& name, Lambda lambda) {
    using Result = decltype(detail::result_of(+lambda));
    if constexpr (requires(Result result) { result.has_value(); }) {
      add(name, returns(Value::of(typename Result::value_type()).kind), lambda);
    } else {
      add(name, returns(Value::of(Result()).kind), lambda);
    }
  }

  // Another name for all the functions of a name.
  void alias(const std::string& name, const std::string& known);

  std::vector<Function> functions;
};

void define_operators(Definitions& all);
void define_collections(Definitions& all);
void define_string_methods(Definitions& all);
void define_string_tools(Definitions& all);
void define_patterns(Definitions& all);
void define_number_tools(Definitions& all);
void define_time_tools(Definitions& all);
void define_digests(Definitions& all);
void define_datax_tools(Definitions& all);
void define_hugegraph_tools(Definitions& all);

}  // namespace edgemill::rules
