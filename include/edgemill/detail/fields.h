// The fields of a struct, found by trying to initialise it with values that convert to anything.
#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <type_traits>

namespace edgemill::detail {

inline constexpr std::size_t most_fields = 14;

template <class T>
concept Address = std::is_pointer_v<T> || (std::ranges::view<T> && std::ranges::borrowed_range<T>);

template <class Whole>
struct AnyField {
  template <class T>
    requires(!std::same_as<T, Whole>)
  operator T() const;
};

template <class Whole>
struct AnyBase {
  template <class T>
    requires(std::is_base_of_v<T, Whole> && !std::same_as<T, Whole>)
  operator T() const;
};

// It stands for no struct, so the initialisers run on into any that is nested.
struct AnyLeaf {
  template <class T>
    requires(!std::is_aggregate_v<T>)
  operator T() const;
};

struct AnyAddress {
  template <Address T>
  operator T() const;
};

// Whether it points into this process, as far as can be seen.
template <class T, class... Leaves>
consteval bool holds_address() {
  constexpr std::size_t most_leaves = 32;
  if constexpr (!std::is_aggregate_v<T>) {
    return Address<T> || std::is_convertible_v<AnyAddress, T>;
  } else if constexpr (requires { T{Leaves()..., AnyAddress()}; }) {
    return true;
  } else if constexpr (sizeof...(Leaves) < most_leaves && requires { T{Leaves()..., AnyLeaf()}; }) {
    return holds_address<T, Leaves..., AnyLeaf>();
  } else {
    return false;
  }
}

// 0 if they cannot be counted. Braces run on into a built-in array, and parentheses do not.
template <class T, class... Fields>
consteval std::size_t count_fields() {
  if constexpr (!requires { T{Fields()..., AnyField<T>()}; }) {
    return sizeof...(Fields);
  } else if constexpr (sizeof...(Fields) < most_fields && requires { T(Fields()..., AnyField<T>()); }) {
    return count_fields<T, Fields..., AnyField<T>>();
  } else {
    return 0;
  }
}

template <class T>
concept PlainStruct =
    std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_trivially_copyable_v<T> &&
    !requires { T{AnyBase<std::remove_const_t<T>>()}; } && count_fields<std::remove_const_t<T>>() > 0;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EDGEMILL_BIND(Count, ...)                                                    \
  if constexpr (count == Count) {                                                    \
    auto& [__VA_ARGS__] = value;                                                     \
    if constexpr (requires { visit(__VA_ARGS__); }) return visit(__VA_ARGS__), true; \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Calls visit() once, with all the fields. False if it cannot take them, as when it would write to a
// bit-field.
template <class T, class Visit>
bool with_fields(T& value, Visit visit) {
  constexpr std::size_t count = count_fields<std::remove_const_t<T>>();
  EDGEMILL_BIND(1, a)
  EDGEMILL_BIND(2, a, b)
  EDGEMILL_BIND(3, a, b, c)
  EDGEMILL_BIND(4, a, b, c, d)
  EDGEMILL_BIND(5, a, b, c, d, e)
  EDGEMILL_BIND(6, a, b, c, d, e, f)
  EDGEMILL_BIND(7, a, b, c, d, e, f, g)
  EDGEMILL_BIND(8, a, b, c, d, e, f, g, h)
  EDGEMILL_BIND(9, a, b, c, d, e, f, g, h, i)
  EDGEMILL_BIND(10, a, b, c, d, e, f, g, h, i, j)
  EDGEMILL_BIND(11, a, b, c, d, e, f, g, h, i, j, k)
  EDGEMILL_BIND(12, a, b, c, d, e, f, g, h, i, j, k, l)
  EDGEMILL_BIND(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  EDGEMILL_BIND(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  return false;
}

#undef EDGEMILL_BIND

}  // namespace edgemill::detail
