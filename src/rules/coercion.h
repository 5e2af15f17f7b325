// How JEXL reads a value of one kind as another. These take no null, and throw RowError where they cannot.
#pragma once

#include <cmath>

#include "rules/decimal.h"

namespace edgemill::rules {

bool is_true_slowly(const Value& value);

// Null is false.
inline bool is_true(const Value& value) {
  return value.kind <= Kind::integer ? value.integer != 0 : is_true_slowly(value);
}

// A boolean or a string as the integer or float that it spells.
Value to_number(const Value& value);
std::int64_t to_integer(const Value& value);
double to_real(const Value& value);
Decimal to_decimal(const Value& value);
// A string is read as ISO 8601.
Value to_time(const Value& value);

// Below, at or above zero.
int compare(const Value& left, const Value& right);
// As `==`, which takes null.
bool equals(const Value& left, const Value& right, Budget& budget);
// As `===`: of one kind, and equal.
bool is_same(const Value& left, const Value& right, Budget& budget);

// The value under that key of a map, or null.
const Value* find_entry(const Value& map, const Value& key, Budget& budget);
// Whether it is an item of a list or set, or a key of a map.
bool has_member(const Value& collection, const Value& member, Budget& budget);

}  // namespace edgemill::rules
