// Exact decimal arithmetic in up to 38 digits. Whatever does not fit throws RowError.
#pragma once

#include <optional>

#include "rules/budget.h"

namespace edgemill::rules {

__extension__ using Int128 = __int128;

enum class Rounding { half_up, half_even, down, floor, ceiling };

struct Decimal {
  Int128 digits = 0;
  int scale = 0;  // never negative

  static Decimal of(const Value& decimal);
  // By the shortest text that reads back as this number.
  static Decimal of(double number);
  static std::optional<Decimal> parse(std::string_view text);

  Value keep(Budget& budget) const;
  void append_to(std::string& out) const;
  double to_double() const;
  Decimal rounded(int places, Rounding rounding) const;
  // Without the zeros that end it, but with at least that many places.
  Decimal trimmed(int least_scale) const;

  Decimal operator-() const { return {-digits, scale}; }
  Decimal operator+(const Decimal& other) const;
  Decimal operator-(const Decimal& other) const { return *this + -other; }
  Decimal operator*(const Decimal& other) const;
  // Rounded to 34 digits, half to even.
  Decimal operator/(const Decimal& other) const;
  Decimal operator%(const Decimal& other) const;
  int compare(const Decimal& other) const;
};

}  // namespace edgemill::rules
