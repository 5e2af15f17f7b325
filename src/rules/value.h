// What a rule computes with.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace edgemill::rules {

// As wide as leaves a Value no padding, so that it is written in two stores.
enum class Kind : std::uint16_t {
  null,
  boolean,
  integer,
  real,
  decimal,
  text,
  blob,
  date,
  timestamp,
  list,
  set,
  map
};

// It owns nothing: text and items lie in an input column, a Budget or the program.
struct Value {
  Kind kind = Kind::null;
  std::int16_t scale = 0;  // a decimal's places, or how deeply a collection nests
  std::uint32_t size = 0;  // in bytes or items; a map's items are its keys and values in turn
  union {
    std::int64_t integer = 0;  // also a boolean, days since 1970, or microseconds since then
    double real;
    const char* bytes;  // also a decimal's digits, as a 128-bit integer
    const Value* first;
  };

  static Value of(Kind kind, std::int64_t number) { return {kind, 0, 0, {number}}; }
  static Value of(bool truth) { return of(Kind::boolean, truth ? 1 : 0); }
  static Value of(std::int64_t number) { return of(Kind::integer, number); }
  static Value of(double number) { return {Kind::real, 0, 0, {.real = number}}; }
  static Value of(std::string_view text, Kind kind = Kind::text) {
    return {kind, 0, static_cast<std::uint32_t>(text.size()), {.bytes = text.data()}};
  }
  static Value of(const char*) = delete;

  bool is_null() const { return kind == Kind::null; }
  bool is_time() const { return kind == Kind::date || kind == Kind::timestamp; }
  bool is_collection() const { return kind >= Kind::list; }
  std::string_view text() const { return {bytes, size}; }
  std::span<const Value> items() const { return {first, size}; }
};

inline constexpr std::int64_t microseconds_per_day = 86'400'000'000;

inline std::int64_t microseconds_of(const Value& time) {
  return time.kind == Kind::date ? time.integer * microseconds_per_day : time.integer;
}

// Rejects the row that is being computed.
struct RowError {
  std::string what;
  std::string fix;
};

}  // namespace edgemill::rules
