// Values as bytes, between processes that run the same build. It sees through structs, so that a user's
// messages need no code of their own.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "edgemill/detail/fields.h"

namespace edgemill::detail {

// Both throw.
[[noreturn]] void refuse_to_send();
[[noreturn]] void throw_cut_short();

template <class T>
concept Flat = std::is_trivially_copyable_v<T> && !holds_address<T>();
template <class T>
concept FlatArray = std::ranges::contiguous_range<T> && Flat<std::ranges::range_value_t<T>> &&
                    requires(T& items) { items.resize(0); };
template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };
template <class T>
concept Tied = requires(T& object) {
  { object.members() } -> TupleLike;
};
template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Variant = requires { std::variant_size<T>::value; };

template <class T>
struct ItemOf {
  using Type = typename T::value_type;
};
template <class T>
  requires requires { typename T::mapped_type; }
struct ItemOf<T> {
  using Type = std::pair<typename T::key_type, typename T::mapped_type>;
};

template <class T>
concept Container = std::ranges::sized_range<T> && std::default_initializable<typename ItemOf<T>::Type> &&
                    requires(T& items) { items.insert(items.end(), typename ItemOf<T>::Type()); };

template <class T>
void put(std::string& bytes, const T& value) {
  const auto put_all = [&](const auto&... fields) { (put(bytes, fields), ...); };
  if constexpr (Flat<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Tied<T>) {
    std::apply(put_all, const_cast<T&>(value).members());
  } else if constexpr (FlatArray<T>) {
    put(bytes, value.size());
    bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(*value.data()));
  } else if constexpr (TupleLike<T>) {
    std::apply(put_all, value);
  } else if constexpr (Optional<T>) {
    put(bytes, value.has_value());
    if (value) put(bytes, *value);
  } else if constexpr (Variant<T>) {
    put(bytes, value.index());
    std::visit(put_all, value);
  } else if constexpr (requires { typename T::value_type; }) {
    if constexpr (Container<T>) {
      put(bytes, static_cast<std::size_t>(std::ranges::size(value)));
      for (const typename T::value_type& item : value) put(bytes, item);
    } else {
      refuse_to_send();
    }
  } else if constexpr (PlainStruct<T>) {
    if (!with_fields(value, put_all)) refuse_to_send();
  } else {
    refuse_to_send();
  }
}

inline void take_bytes(std::string_view& bytes, void* place, std::size_t count) {
  if (count > bytes.size()) throw_cut_short();
  if (count > 0) std::memcpy(place, bytes.data(), count);
  bytes.remove_prefix(count);
}

// Reads what put() wrote, off the front of the bytes.
template <class T>
void take(std::string_view& bytes, T& value);

template <class T>
T take(std::string_view& bytes) {
  T value = T();
  take(bytes, value);
  return value;
}

template <std::size_t Index, class T>
void take_alternative(std::string_view& bytes, T& value, std::size_t index) {
  if constexpr (Index < std::variant_size_v<T>) {
    if (index != Index) return take_alternative<Index + 1>(bytes, value, index);
    if constexpr (std::default_initializable<std::variant_alternative_t<Index, T>>)
      return take(bytes, value.template emplace<Index>());
  }
  refuse_to_send();
}

template <class T>
void take(std::string_view& bytes, T& value) {
  const auto take_all = [&](auto&... fields) { (take(bytes, fields), ...); };
  if constexpr (Flat<T> && !std::is_const_v<T>) {
    take_bytes(bytes, &value, sizeof value);
  } else if constexpr (Tied<T>) {
    std::apply(take_all, value.members());
  } else if constexpr (FlatArray<T>) {
    value.resize(take<std::size_t>(bytes));
    take_bytes(bytes, value.data(), value.size() * sizeof(*value.data()));
  } else if constexpr (TupleLike<T>) {
    std::apply(take_all, value);
  } else if constexpr (Optional<T> && requires { value.emplace(); }) {
    take<bool>(bytes) ? take(bytes, value.emplace()) : value.reset();
  } else if constexpr (Variant<T> && !std::is_const_v<T>) {
    take_alternative<0>(bytes, value, take<std::size_t>(bytes));
  } else if constexpr (requires { typename T::value_type; }) {
    if constexpr (Container<T>) {
      value.clear();
      for (auto left = take<std::size_t>(bytes); left > 0; --left)
        value.insert(value.end(), take<typename ItemOf<T>::Type>(bytes));
    } else {
      refuse_to_send();
    }
  } else if constexpr (PlainStruct<T>) {
    if (!with_fields(value, take_all)) refuse_to_send();
  } else {
    refuse_to_send();
  }
}

template <class T>
std::string to_wire(const T& value) {
  std::string bytes;
  put(bytes, value);
  return bytes;
}

template <class T>
T from_wire(std::string_view bytes) {
  return take<T>(bytes);
}

}  // namespace edgemill::detail
