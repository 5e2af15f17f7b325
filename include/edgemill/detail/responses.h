// From a program's response type to the columns of a table.
#pragma once

#include <concepts>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "edgemill/detail/traversal.h"

namespace edgemill::detail {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;
template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::same_as<T, std::string> || std::same_as<T, Vertex>;
template <class T>
concept Cell = Scalar<T> || ((is_optional<T> || is_vector<T>) && Scalar<typename T::value_type>);

template <class T>
inline constexpr bool is_row = false;
template <Cell... T>
inline constexpr bool is_row<std::tuple<T...>> = true;
template <Cell A, Cell B>
inline constexpr bool is_row<std::pair<A, B>> = true;

// Other types of response can go only to a callback.
template <class T>
concept Tabular = Cell<T> || is_row<T>;

template <Cell T>
ResponseColumn column_for() {
  if constexpr (Scalar<T>) {
    return {{},
            std::same_as<T, bool>    ? CellType::boolean
            : std::integral<T>       ? CellType::integer
            : std::floating_point<T> ? CellType::real
                                     : CellType::text};
  } else {
    return {{}, column_for<typename T::value_type>().type, is_vector<T>};
  }
}

// With no names yet.
template <Tabular T>
std::vector<ResponseColumn> columns_for() {
  if constexpr (Cell<T>) {
    return {column_for<T>()};
  } else {
    return std::apply([]<class... Cells>(const Cells&...) { return std::vector{column_for<Cells>()...}; },
                      T());
  }
}

template <Tabular T>
void add_cells(ResponseSink& sink, const T& value) {
  if constexpr (is_row<T>) {
    std::apply([&](const auto&... cells) { (add_cells(sink, cells), ...); }, value);
  } else if constexpr (is_optional<T>) {
    value ? add_cells(sink, *value) : sink.add_null();
  } else if constexpr (is_vector<T>) {
    sink.start_list();
    for (const auto& item : value) add_cells<typename T::value_type>(sink, item);
    sink.end_list();
  } else if constexpr (std::floating_point<T>) {
    sink.add(static_cast<double>(value));
  } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    sink.add(static_cast<std::int64_t>(value));
  } else {
    sink.add(value);
  }
}

}  // namespace edgemill::detail
