#include "formats/avro_json.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <arrow/util/base64.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/json_text.h"

namespace edgemill::avro {
namespace {

using Json = nlohmann::ordered_json;

// A schema spells each byte as the character of that number.
std::optional<std::string> bytes_of(const Json& value, JsonForm form) {
  if (!value.is_string()) return std::nullopt;
  const auto& text = value.get_ref<const std::string&>();
  if (form == JsonForm::plain) {
    auto decoded = arrow::util::base64_decode(text);
    return decoded.ok() ? std::optional(std::move(*decoded)) : std::nullopt;
  }
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto first = static_cast<unsigned char>(text[i]);
    if (first > 0xC3) return std::nullopt;
    bytes += static_cast<char>(first < 0x80 ? first : first << 6 | (text[++i] & 0x3F));
  }
  return bytes;
}

std::optional<double> real_of(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (value == "NaN") return NAN;
  if (value == "Infinity" || value == "-Infinity") return value == "Infinity" ? INFINITY : -INFINITY;
  return std::nullopt;
}

bool encode_record(const Node& type, const Json& value, JsonForm form, std::string& out) {
  return value.is_object() && std::ranges::all_of(type.fields, [&](const Field& field) {
           if (value.contains(field.name)) return encode_json(*field.type, value[field.name], form, out);
           constexpr std::size_t most_bytes = 1 << 20;
           if (field.default_bytes) out += *field.default_bytes;
           return field.default_bytes && out.size() < most_bytes;
         });
}

bool encode_items(const Node& type, const Json& value, JsonForm form, std::string& out) {
  if (type.kind == Kind::map ? !value.is_object() : !value.is_array()) return false;
  if (!value.empty()) put_long(out, std::ssize(value));
  for (const auto& entry : value.items()) {
    if (type.kind == Kind::map) put_bytes(out, entry.key());
    if (!encode_json(*type.items, entry.value(), form, out)) return false;
  }
  out += '\0';
  return true;
}

bool is_tagged(const Node& choice) { return &without_null(choice) == &choice; }

template <class Float>
void append_real(std::string& out, Float value) {
  out += std::isfinite(value) ? fmt::to_string(value)
         : std::isnan(value)  ? "\"NaN\""
         : value > 0          ? "\"Infinity\""
                              : "\"-Infinity\"";
}

}  // namespace

bool encode_json(const Node& type, const Json& value, JsonForm form, std::string& out) {
  switch (type.kind) {
    case Kind::null: return value.is_null();
    case Kind::boolean: out += static_cast<char>(value == true); return value.is_boolean();
    case Kind::int32:
    case Kind::int64:
      if (!value.is_number_integer() ||
          (value.is_number_unsigned() && value.get<std::uint64_t>() > INT64_MAX))
        return false;
      put_long(out, value);
      return type.kind == Kind::int64 || std::in_range<std::int32_t>(value.get<std::int64_t>());
    case Kind::float32:
      put_real(out, static_cast<float>(real_of(value).value_or(0)));
      return real_of(value).has_value();
    case Kind::float64: put_real(out, real_of(value).value_or(0)); return real_of(value).has_value();
    case Kind::string:
      if (value.is_string()) put_bytes(out, value.get_ref<const std::string&>());
      return value.is_string();
    case Kind::bytes:
      put_bytes(out, bytes_of(value, form).value_or(""));
      return bytes_of(value, form).has_value();
    case Kind::fixed:
      out += bytes_of(value, form).value_or("");
      return bytes_of(value, form) && bytes_of(value, form)->size() == type.size;
    case Kind::enumeration: {
      if (!value.is_string()) return false;
      const auto found = std::ranges::find(type.symbols, value.get<std::string>());
      put_long(out, found - type.symbols.begin());
      return found != type.symbols.end();
    }
    case Kind::record: return encode_record(type, value, form, out);
    case Kind::array:
    case Kind::map: return encode_items(type, value, form, out);
    case Kind::choice:
      for (std::size_t i = 0; form == JsonForm::plain && is_tagged(type) && value.is_object() &&
                              value.size() == 1 && i < type.branches.size();
           ++i) {
        if (value.begin().key() != short_name(*type.branches[i])) continue;
        put_long(out, static_cast<std::int64_t>(i));
        return encode_json(*type.branches[i], value.front(), form, out);
      }
      for (std::size_t i = 0, start = out.size(); i < type.branches.size(); ++i, out.resize(start)) {
        put_long(out, static_cast<std::int64_t>(i));
        if (encode_json(*type.branches[i], value, form, out)) return true;
      }
  }
  return false;
}

void append_as_json(std::string& out, const Node& type, Input& input, int depth) {
  input.visit(depth);
  bool is_first = true;
  const auto member = [&](std::optional<std::string_view> name, const Node& inner) {
    if (!std::exchange(is_first, false)) out += ',';
    if (name) {
      append_json_string(out, *name);
      out += ':';
    }
    append_as_json(out, inner, input, depth + 1);
  };
  switch (type.kind) {
    case Kind::null: out += "null"; break;
    case Kind::boolean: out += input.boolean() ? "true" : "false"; break;
    case Kind::int32:
    case Kind::int64: out += std::to_string(input.int64()); break;
    case Kind::float32: append_real(out, input.real<float>()); break;
    case Kind::float64: append_real(out, input.real<double>()); break;
    case Kind::string: append_json_string(out, input.bytes()); break;
    case Kind::bytes: append_json_string(out, arrow::util::base64_encode(input.bytes())); break;
    case Kind::fixed: append_json_string(out, arrow::util::base64_encode(input.take(type.size))); break;
    case Kind::enumeration: append_json_string(out, type.symbols[input.symbol(type)]); break;
    case Kind::choice: {
      const Node& branch = *type.branches[input.branch(type)];
      const bool has_tag = is_tagged(type) && branch.kind != Kind::null;
      out += has_tag ? "{" : "";
      member(has_tag ? std::optional(short_name(branch)) : std::nullopt, branch);
      out += has_tag ? "}" : "";
      break;
    }
    case Kind::record:
      out += '{';
      for (const Field& field : type.fields) member(field.name, *field.type);
      out += '}';
      break;
    case Kind::array:
      out += '[';
      input.items([&] { member(std::nullopt, *type.items); });
      out += ']';
      break;
    case Kind::map:
      out += '{';
      input.items([&] { member(input.bytes(), *type.items); });
      out += '}';
  }
}

}  // namespace edgemill::avro
