#include "connectors/records/field_values.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <simdjson.h>

#include "core/names.h"
#include "core/schema.h"

namespace edgemill::records {
namespace {

using avro::Kind;
using avro::Node;

[[noreturn]] void refuse_field(const std::string& what) { throw DataError(Problem{.what = what}); }

template <class T>
const T& as(const FieldValue& value, const Node& type) {
  const T* held = std::get_if<T>(&value);
  if (held == nullptr)
    refuse_field(fmt::format("{} is no {}", value.is_null() ? "null" : "the value", type.name));
  return *held;
}

void put_text(std::string& out, const std::string& text) {
  if (!simdjson::validate_utf8(text)) refuse_field(quote(text) + " is not UTF-8 text");
  avro::put_bytes(out, text);
}

void encode_record(const Node& type, const FieldValue::Map& members, std::string& out) {
  for (const auto& [name, member] : members) {
    if (find_named(type.fields, name) == nullptr)
      refuse_field(fmt::format("{} has no field {}", type.name, quote(name)));
  }
  for (const avro::Field& field : type.fields) {
    if (members.contains(field.name)) {
      encode_value(*field.type, members.at(field.name), out);
    } else if (field.default_bytes) {
      out += *field.default_bytes;
    } else {
      refuse_field(fmt::format("the field {} of {} is not set", quote(field.name), type.name));
    }
  }
}

void encode_union(const Node& type, const FieldValue& value, std::string& out) {
  const std::size_t start = out.size();
  for (std::size_t i = 0; i < type.branches.size(); ++i, out.resize(start)) {
    try {
      avro::put_long(out, static_cast<std::int64_t>(i));
      return encode_value(*type.branches[i], value, out);
    } catch (const DataError&) {
      if (i + 1 == type.branches.size()) throw;
    }
  }
  refuse_field("the union is empty");
}

}  // namespace

void encode_value(const Node& type, const FieldValue& value, std::string& out) {
  switch (type.kind) {
    case Kind::null: return static_cast<void>(as<std::monostate>(value, type));
    case Kind::boolean: return out.push_back(static_cast<char>(as<bool>(value, type)));
    case Kind::int32:
      if (!std::in_range<std::int32_t>(as<std::int64_t>(value, type)))
        refuse_field("the value is too large for an int");
      [[fallthrough]];
    case Kind::int64: return avro::put_long(out, as<std::int64_t>(value, type));
    case Kind::float32:
    case Kind::float64: {
      const auto* whole = std::get_if<std::int64_t>(&value);
      const double number = whole != nullptr ? static_cast<double>(*whole) : as<double>(value, type);
      if (type.kind == Kind::float64) return avro::put_real(out, number);
      if (std::isfinite(number) && std::isinf(static_cast<float>(number)))
        refuse_field("the value is too large for a float");
      return avro::put_real(out, static_cast<float>(number));
    }
    case Kind::string: return put_text(out, as<std::string>(value, type));
    case Kind::bytes: return avro::put_bytes(out, as<std::string>(value, type));
    case Kind::fixed:
      if (as<std::string>(value, type).size() != type.size)
        refuse_field(fmt::format("a {} has {} bytes", type.name, type.size));
      return static_cast<void>(out += value.as<std::string>());
    case Kind::enumeration: {
      const auto found = std::ranges::find(type.symbols, as<std::string>(value, type));
      if (found == type.symbols.end())
        refuse_field(fmt::format("{} is no symbol of {}", quote(value.as<std::string>()), type.name));
      return avro::put_long(out, found - type.symbols.begin());
    }
    case Kind::choice: return encode_union(type, value, out);
    case Kind::record: return encode_record(type, as<FieldValue::Map>(value, type), out);
    case Kind::array:
      if (!as<FieldValue::List>(value, type).empty())
        avro::put_long(out, std::ssize(value.as<FieldValue::List>()));
      for (const FieldValue& item : value.as<FieldValue::List>()) encode_value(*type.items, item, out);
      return out.push_back('\0');
    case Kind::map:
      if (!as<FieldValue::Map>(value, type).empty())
        avro::put_long(out, std::ssize(value.as<FieldValue::Map>()));
      for (const auto& [key, item] : value.as<FieldValue::Map>()) {
        put_text(out, key);
        encode_value(*type.items, item, out);
      }
      return out.push_back('\0');
  }
}

FieldValue decode_value(const Node& type, avro::Input& input) {
  FieldValue::List items;
  FieldValue::Map members;
  switch (type.kind) {
    case Kind::null: return {};
    case Kind::boolean: return input.boolean();
    case Kind::int32:
    case Kind::int64: return input.int64();
    case Kind::float32: return static_cast<double>(input.real<float>());
    case Kind::float64: return input.real<double>();
    case Kind::string:
    case Kind::bytes: return std::string(input.bytes());
    case Kind::fixed: return std::string(input.take(type.size));
    case Kind::enumeration: return type.symbols[input.symbol(type)];
    case Kind::choice: return decode_value(*type.branches[input.branch(type)], input);
    case Kind::array: input.items([&] { items.push_back(decode_value(*type.items, input)); }); return items;
    case Kind::record:
      for (const avro::Field& field : type.fields) members[field.name] = decode_value(*field.type, input);
      break;
    case Kind::map:
      input.items([&] {
        FieldValue& item = members[std::string(input.bytes())];
        item = decode_value(*type.items, input);
      });
  }
  return members;
}

}  // namespace edgemill::records
