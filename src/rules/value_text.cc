#include "rules/value_text.h"

#include <charconv>
#include <cmath>

#include <arrow/util/base64.h>
#include <fmt/format.h>

#include "core/json_text.h"
#include "core/names.h"
#include "rules/decimal.h"

namespace edgemill::rules {
namespace {

void append_real(std::string& out, double number) {
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const bool is_plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  std::array<char, 40> room;
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(room.data(), std::to_chars(room.begin(), room.end(), number, format).ptr);
  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits;
  if (digits.find('.') == std::string_view::npos) out += ".0";
  if (!is_plain) out += fmt::format("E{}", std::stoi(std::string(text.substr(digits.size() + 1))));
}

void append_time(std::string& out, const Value& time) {
  const std::int64_t microseconds = microseconds_of(time);
  const std::int64_t fraction = (microseconds % 1'000'000 + 1'000'000) % 1'000'000;
  append_date_and_time(out, (microseconds - fraction) / 1'000'000);
  if (time.kind == Kind::date) return out.resize(out.rfind('T'));
  if (fraction != 0) out += fmt::format(".{:06}", fraction);
  out += 'Z';
}

void append_scalar(std::string& out, const Value& value) {
  switch (value.kind) {
    case Kind::null: out += "null"; return;
    case Kind::boolean: out += value.integer != 0 ? "true" : "false"; return;
    case Kind::integer: out += fmt::format_int(value.integer).c_str(); return;
    case Kind::real: return append_real(out, value.real);
    case Kind::decimal: return Decimal::of(value).append_to(out);
    case Kind::text: out += value.text(); return;
    case Kind::blob: out += arrow::util::base64_encode(value.text()); return;
    default: return append_time(out, value);
  }
}

void append_shown(std::string& out, const Value& value, Budget& budget) {
  budget.foresee(out.size());
  if (!value.is_collection()) return append_scalar(out, value);
  const bool is_map = value.kind == Kind::map;
  budget.spend(value.size);
  out += is_map ? '{' : '[';
  for (std::size_t i = 0; i < value.size; ++i) {
    if (i > 0) out += is_map && i % 2 == 1 ? "=" : ", ";
    append_shown(out, value.items()[i], budget);
  }
  out += is_map ? '}' : ']';
}

}  // namespace

void append_text(std::string& out, const Value& value, Budget& budget) {
  if (!value.is_null() && !(value.kind == Kind::real && std::isnan(value.real)))
    append_shown(out, value, budget);
}

std::string_view to_text(const Value& value, Budget& budget) {
  if (value.kind == Kind::text) return value.text();
  std::string text;
  append_text(text, value, budget);
  return budget.keep(text);
}

void append_json(std::string& out, const Value& value, Budget& budget) {
  budget.foresee(out.size());
  if (value.kind <= Kind::integer || (value.kind == Kind::real && std::isfinite(value.real)))
    return append_scalar(out, value);
  if (!value.is_collection()) {
    std::string text;
    append_scalar(text, value);
    return append_json_string(out, text);
  }
  const bool is_map = value.kind == Kind::map;
  budget.spend(value.size);
  out += is_map ? '{' : '[';
  for (std::size_t i = 0; i < value.size; ++i) {
    if (i > 0) out += is_map && i % 2 == 1 ? ':' : ',';
    if (is_map && i % 2 == 0) {
      append_json_string(out, to_text(value.items()[i], budget));
    } else {
      append_json(out, value.items()[i], budget);
    }
  }
  out += is_map ? '}' : ']';
}

std::string show(const Value& value) {
  if (value.kind == Kind::text) return quote(value.text());
  if (value.is_collection() || value.kind == Kind::blob) return kind_name(value.kind);
  std::string text;
  append_scalar(text, value);
  return text;
}

const char* kind_name(Kind kind) {
  constexpr std::array names = {"null",   "a boolean", "an integer",  "a float", "a decimal", "a string",
                                "a blob", "a date",    "a timestamp", "a list",  "a set",     "a map"};
  return names[static_cast<int>(kind)];
}

}  // namespace edgemill::rules
