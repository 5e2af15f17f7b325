// What is known of a value before any row is read.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/types.h"
#include "rules/value.h"

namespace edgemill::rules {

// A set of Kind. It never lists null, which any value may be.
using Kinds = unsigned;

template <class... Each>
constexpr Kinds kinds(Each... each) {
  return ((Kinds{1} << static_cast<int>(each)) | ...);
}

inline constexpr Kinds numbers = kinds(Kind::integer, Kind::real, Kind::decimal);
inline constexpr Kinds times = kinds(Kind::date, Kind::timestamp);
inline constexpr Kinds collections = kinds(Kind::list, Kind::set, Kind::map);
inline constexpr Kinds anything =
    numbers | times | collections | kinds(Kind::boolean, Kind::text, Kind::blob);

struct ValueType {
  static constexpr int any_scale = -1;

  Kinds kinds = 0;
  int scale = 0;          // the most places that a decimal has
  bool is_words = false;  // its text is known to be no number
  // Of a collection: one type for all its items, or one for each of `names`. Empty: nothing is known.
  std::vector<ValueType> items;
  std::vector<std::string> names;

  static ValueType any() { return {anything, any_scale}; }
  static ValueType of(const Value& constant);
  static ValueType of(const arrow::DataType& column);
  static ValueType list_of(ValueType item, Kind kind = Kind::list);

  bool may_be(Kinds some) const { return (kinds & some) != 0; }
  bool is_only(Kinds some) const { return (kinds & ~some) == 0; }
  // Of any item of a collection.
  ValueType item() const;
  // Null where no column type holds every such value exactly.
  Type column_type() const;

  bool operator==(const ValueType&) const = default;
};

ValueType unite(const ValueType& one, const ValueType& other);

// Such as "a string or a number".
std::string describe(Kinds some);

}  // namespace edgemill::rules
