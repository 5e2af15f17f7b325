// Our types as SQLite's values, and how those compare; docs/sql.md has the table.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>

#include "core/types.h"

namespace edgemill::query {

struct Value {
  enum Kind : char { null, integer, real, text, blob };

  Kind kind = null;
  std::int64_t whole = 0;
  double number = 0;
  std::string_view bytes;
};

// The bytes are the array's, or are kept in `scratch`.
Value value_at(const arrow::Array& array, std::int64_t row, std::string& scratch);

// A number's shortest spelling, or the bytes.
std::string text_of(const Value& value);

// A column's type and collation in CREATE TABLE.
std::string declaration(const arrow::DataType& type);
// The type that such a declaration stands for, if SQLite has no value of that type. Otherwise null.
Type declared_type(std::string_view declared);

enum class Collation { binary, nocase, instant, decimal };

inline constexpr const char* instant_collation = "edgemill_instant";
inline constexpr const char* decimal_collation = "edgemill_decimal";
std::optional<Collation> find_collation(std::string_view name);
int compare_instants(std::string_view left, std::string_view right);
int compare_decimals(std::string_view left, std::string_view right);

// The same for any two values that SQLite may find equal, whatever their columns' affinities.
std::uint64_t hash_value(const Value& value, Collation collation);
// The integer that it equals in a numeric column, if any.
std::optional<std::int64_t> integer_of(const Value& value);

}  // namespace edgemill::query
