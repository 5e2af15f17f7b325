#include "formats/avro_encoder.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <arrow/api.h>
#include <arrow/extension_type.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include "core/cast.h"
#include "core/json_text.h"
#include "core/names.h"
#include "core/schema.h"
#include "formats/avro_columns.h"
#include "formats/avro_json.h"
#include "formats/json_values.h"

namespace edgemill::avro {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;
using Id = arrow::Type;

[[noreturn]] void refuse(const std::string& what, const std::string& fix) {
  throw UsageError(Problem{.what = what, .fix = fix});
}

// Converts the column as a load would, and hands each value to `put`.
template <class ArrayType, class Put>
Encoder converted(const ArrayPointer& values, const Type& type, Put put) {
  static const Caster caster(Converter({}), convert_json);
  std::vector<RowFault> faults;
  const auto array = std::static_pointer_cast<ArrayType>(caster.cast(values, type, 0, faults));
  return [array, faults = std::move(faults), put](std::int64_t row, std::string& out) {
    const auto fault = std::ranges::lower_bound(faults, row, {}, &RowFault::row);
    if (fault != faults.end() && fault->row == row) throw Misfit(fault->what, fault->fix);
    if (array->IsNull(row)) throw Misfit("it is empty");
    put(array->GetView(row), out);
  };
}

void put_sized(const Node& type, std::string_view bytes, std::string& out) {
  if (type.kind != Kind::fixed) return put_bytes(out, bytes);
  if (bytes.size() != type.size)
    throw Misfit(fmt::format("it has {} bytes, and {} has {}", bytes.size(), type.name, type.size));
  out += bytes;
}

void put_decimal(const Node& type, std::string_view text, std::string& out) {
  arrow::Decimal256 written;
  std::int32_t precision = 0;
  std::int32_t scale = 0;
  const bool is_number = arrow::Decimal256::FromString(text, &written, &precision, &scale).ok() &&
                         scale <= 76 && precision <= 76 && precision - scale + type.scale <= 76;
  const auto value = is_number ? written.Rescale(scale, type.scale) : arrow::Status::Invalid("");
  if (!value.ok() || !value->FitsInPrecision(type.precision))
    throw Misfit(fmt::format("cannot write {} as decimal({},{})", quote(text), type.precision, type.scale));
  const auto little = value->ToBytes();
  std::string bytes(little.rbegin(), little.rend());
  const char sign = value->IsNegative() ? '\xFF' : '\0';
  while (bytes.size() > 1 && bytes[0] == sign && (bytes[1] & 0x80) == (sign & 0x80)) bytes.erase(0, 1);
  if (type.kind == Kind::fixed && bytes.size() < type.size) bytes.insert(0, type.size - bytes.size(), sign);
  put_sized(type, bytes, out);
}

void put_time(std::int64_t microseconds, std::int64_t units, std::string& out) {
  constexpr std::int64_t million = 1'000'000;
  std::int64_t count = units < million ? microseconds / (million / units) : 0;
  if (units < million ? count * (million / units) != microseconds
                      : __builtin_mul_overflow(microseconds, units / million, &count))
    throw Misfit(units < million ? "it has a part of a millisecond"
                                 : "it is too far from 1970 to count in nanoseconds");
  put_long(out, count);
}

void put_time_of_day(std::string_view text, std::int64_t units, std::string& out) {
  static const RE2 clock(R"(([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.(\d{1,6}))?)");
  std::int64_t hour = 0;
  std::int64_t minute = 0;
  std::int64_t second = 0;
  std::string fraction;
  if (!RE2::FullMatch(text, clock, &hour, &minute, &second, &fraction))
    throw Misfit(quote(text) + " is no time of day");
  fraction.resize(6, '0');
  put_time(((hour * 60 + minute) * 60 + second) * 1'000'000 + std::stoi(fraction), units, out);
}

// A float is as near as the schema allows, since few doubles are exactly one.
void put_float(double value, std::string& out) {
  if (std::isfinite(value) && std::isinf(static_cast<float>(value)))
    throw Misfit("it is too large for a float");
  put_real(out, static_cast<float>(value));
}

Encoder scalar_encoder(const Node& type, const ArrayPointer& values) {
  const auto whole = [](std::int64_t value, std::string& out) { put_long(out, value); };
  const auto as_text = [&](auto put) { return converted<arrow::StringArray>(values, arrow::utf8(), put); };
  const bool is_count = arrow::is_integer(values->type_id());
  if (const std::int64_t units = units_per_second(type); units != 0 && !is_count) {
    if (type.logical.starts_with("time-"))
      return as_text([units](auto text, auto& out) { put_time_of_day(text, units, out); });
    return converted<arrow::TimestampArray>(values, timestamp_type(),
                                            [units](auto time, auto& out) { put_time(time, units, out); });
  }
  if (is_decimal(type)) return as_text([&type](auto text, auto& out) { put_decimal(type, text, out); });
  const auto sized = [&type](auto bytes, auto& out) { put_sized(type, bytes, out); };
  switch (type.kind) {
    case Kind::boolean:
      return converted<arrow::BooleanArray>(values, arrow::boolean(),
                                            [](bool value, auto& out) { out += static_cast<char>(value); });
    case Kind::int32:
      return type.logical == "date" && !is_count
                 ? converted<arrow::Date32Array>(values, arrow::date32(), whole)
                 : converted<arrow::Int32Array>(values, arrow::int32(), whole);
    case Kind::int64: return converted<arrow::Int64Array>(values, arrow::int64(), whole);
    case Kind::float32:
      return values->type_id() == Id::DOUBLE
                 ? converted<arrow::DoubleArray>(values, arrow::float64(), put_float)
                 : converted<arrow::FloatArray>(values, arrow::float32(), put_float);
    case Kind::float64:
      return converted<arrow::DoubleArray>(values, arrow::float64(),
                                           [](double value, auto& out) { put_real(out, value); });
    case Kind::string: return as_text(sized);
    case Kind::enumeration:
      return as_text([&type](std::string_view symbol, auto& out) {
        const auto found = std::ranges::find(type.symbols, symbol);
        if (found == type.symbols.end())
          throw Misfit(fmt::format("{} is no symbol of {}", quote(symbol), type.name),
                       suggest(symbol, type.symbols, "symbols"));
        put_long(out, found - type.symbols.begin());
      });
    default:
      return type.kind == Kind::fixed && type.logical == "uuid" && type.size == 16
                 ? converted<arrow::FixedSizeBinaryArray>(values, uuid_type(), sized)
                 : converted<arrow::BinaryArray>(values, arrow::binary(), sized);
  }
}

Encoder json_encoder(const Node& type, const ArrayPointer& values) {
  return [&type, values](std::int64_t row, std::string& out) {
    std::string text;
    append_text(text, *values, row);
    const auto is_shallow = [](int depth, auto /*event*/, auto& /*value*/) {
      if (depth > 1000) throw Misfit("it nests too deep");
      return true;
    };
    const auto json = nlohmann::ordered_json::parse(text, is_shallow, false);
    if (json.is_discarded() || !encode_json(type, json, JsonForm::plain, out))
      throw Misfit(fmt::format("{} is not the JSON of a {}", quote(text), type.name));
  };
}

// So that a message names the field.
Encoder within(const std::string& name, const Node& type, const ArrayPointer& values) {
  const auto rename = [name](Error& error) {
    std::string& column = error.problems()[0].column_name;
    column = column.empty() ? name : name + '.' + column;
  };
  try {
    return [rename, encode = make_encoder(type, values)](std::int64_t row, std::string& out) {
      try {
        encode(row, out);
      } catch (Misfit& misfit) {
        rename(misfit);
        throw;
      }
    };
  } catch (UsageError& error) {
    rename(error);
    throw;
  }
}

Encoder record_encoder(const Node& type, const arrow::StructArray& records) {
  const std::vector<std::string> names = names_of(type.fields);
  std::vector<Encoder> parts(names.size());
  for (int i = 0; i < records.num_fields(); ++i) {
    const std::string& name = records.type()->field(i)->name();
    const auto place =
        std::ranges::count(names, name) > 0 ? find_name(names, name) : find_name(names, avro_name(name));
    if (!place || parts[*place])
      refuse(fmt::format("{} has no field for {}", type.name, quote(name)), suggest(name, names, "fields"));
    parts[*place] = within(name, *type.fields[*place].type, records.field(i));
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::optional<std::string> bytes = type.fields[i].default_bytes;
    if (std::string null; !bytes && encode_json(*type.fields[i].type, nullptr, JsonForm::plain, null))
      bytes = null;
    if (!parts[i] && !bytes)
      refuse(fmt::format("nothing fills the field {} of {}", quote(names[i]), type.name),
             "add that column, or give the field a default");
    if (!parts[i]) parts[i] = [bytes](std::int64_t, std::string& out) { out += *bytes; };
  }
  return [parts = std::move(parts)](std::int64_t row, std::string& out) {
    for (const Encoder& part : parts) part(row, out);
  };
}

Encoder items_encoder(const Node& type, const ArrayPointer& values) {
  const auto lists = std::static_pointer_cast<arrow::ListArray>(values);
  const auto* map = type.kind == Kind::map ? static_cast<const arrow::MapArray*>(values.get()) : nullptr;
  static const Node key_type{Kind::string, "string"};
  return [lists, key = map != nullptr ? make_encoder(key_type, map->keys()) : nullptr,
          item = make_encoder(*type.items, map != nullptr ? map->items() : lists->values())](
             std::int64_t row, std::string& out) {
    if (lists->value_length(row) > 0) put_long(out, lists->value_length(row));
    for (std::int64_t i = lists->value_offset(row); i < lists->value_offset(row + 1); ++i) {
      if (key) key(i, out);
      item(i, out);
    }
    out += '\0';
  };
}

// JSON objects are read as records, whose absent members are null.
Encoder record_as_map(const Node& type, const std::shared_ptr<arrow::StructArray>& records) {
  std::vector<Encoder> items;
  for (const ArrayPointer& field : records->fields()) items.push_back(make_encoder(*type.items, field));
  return [records, items = std::move(items)](std::int64_t row, std::string& out) {
    const auto count =
        std::ranges::count_if(records->fields(), [&](const auto& field) { return field->IsValid(row); });
    if (count > 0) put_long(out, count);
    for (int i = 0; i < records->num_fields(); ++i) {
      if (records->field(i)->IsNull(row)) continue;
      put_bytes(out, records->type()->field(i)->name());
      items[i](row, out);
    }
    out += '\0';
  };
}

Encoder branch_encoder(const Node& type, std::size_t branch, const ArrayPointer& values) {
  return [branch, encode = make_encoder(*type.branches[branch], values)](std::int64_t row, std::string& out) {
    put_long(out, static_cast<std::int64_t>(branch));
    encode(row, out);
  };
}

// A record with a field for each of some branches, as such a union is read. Null if it is another.
Encoder tagged_encoder(const Node& type, const std::shared_ptr<arrow::StructArray>& records) {
  std::vector<Encoder> branches;
  for (int i = 0; i < records->num_fields(); ++i) {
    const std::string& name = records->type()->field(i)->name();
    const auto found = std::ranges::find_if(
        type.branches, [&](const Node* b) { return b->name == name || short_name(*b) == name; });
    if (found == type.branches.end()) return nullptr;
    branches.push_back(branch_encoder(type, found - type.branches.begin(), records->field(i)));
  }
  return [records, branches = std::move(branches)](std::int64_t row, std::string& out) {
    const auto is_set = [&](const auto& field) { return field->IsValid(row); };
    const auto& fields = records->fields();
    if (std::ranges::count_if(fields, is_set) != 1)
      throw Misfit("not exactly one branch of the union is set");
    branches[std::ranges::find_if(fields, is_set) - fields.begin()](row, out);
  };
}

// The branch of the column's own type, or else the nearest number, or else text, or else the first.
Encoder union_encoder(const Node& type, const ArrayPointer& values) {
  const auto& all = type.branches;
  const bool has_several = &without_null(type) == &type;
  if (has_several && values->type_id() == Id::STRUCT) {
    if (Encoder tagged = tagged_encoder(type, std::static_pointer_cast<arrow::StructArray>(values)))
      return tagged;
  }
  const auto is_value = [](const Node* branch) { return branch->kind != Kind::null; };
  auto found = std::ranges::find_if(all, [&](const Node* branch) {
    return has_several && is_value(branch) &&
           nearest_type(*ColumnBuilder(*branch).type())->id() == nearest_type(*values->type())->id();
  });
  std::vector<Kind> others = {Kind::string};
  if (arrow::is_numeric(values->type_id())) others.insert(others.begin(), {Kind::float64, Kind::float32});
  if (arrow::is_integer(values->type_id())) others.insert(others.begin(), {Kind::int64, Kind::int32});
  for (const Kind kind : others) {
    if (found == all.end()) found = std::ranges::find(all, kind, &Node::kind);
  }
  if (found == all.end()) found = std::ranges::find_if(all, is_value);
  return found != all.end() ? branch_encoder(type, found - all.begin(), values) : nullptr;
}

// For the rows that are not null. Null if the type has no other value.
Encoder value_encoder(const Node& type, const ArrayPointer& values) {
  const Id::type id = values->type_id();
  if (type.kind == Kind::null) return nullptr;
  if (type.kind == Kind::choice) return union_encoder(type, values);
  if (type.kind != Kind::record && type.items == nullptr) return scalar_encoder(type, values);
  if (id == Id::STRING || id == Id::EXTENSION) return json_encoder(type, values);
  if (id == Id::STRUCT && type.kind == Kind::record)
    return record_encoder(type, static_cast<const arrow::StructArray&>(*values));
  if (id == Id::STRUCT && type.kind == Kind::map)
    return record_as_map(type, std::static_pointer_cast<arrow::StructArray>(values));
  if ((id == Id::LIST && type.kind == Kind::array) || (id == Id::MAP && type.kind == Kind::map))
    return items_encoder(type, values);
  refuse(fmt::format("a {} cannot be written as a {}", type_name(*nearest_type(*values->type())), type.name),
         "declare the column's type");
}

}  // namespace

Encoder make_encoder(const Node& type, const ArrayPointer& values) {
  if (values->type_id() == Id::DENSE_UNION) {
    const auto choice = std::static_pointer_cast<arrow::DenseUnionArray>(values);
    std::vector<Encoder> members(choice->num_fields());
    for (int i = 0; i < choice->num_fields(); ++i) members[i] = make_encoder(type, choice->field(i));
    return [choice, members = std::move(members)](std::int64_t row, std::string& out) {
      members[choice->child_id(row)](choice->value_offset(row), out);
    };
  }
  std::string null;
  const bool takes_null = encode_json(type, nullptr, JsonForm::plain, null);
  return
      [values, null, takes_null, encode = value_encoder(type, values)](std::int64_t row, std::string& out) {
        if (values->IsValid(row) && encode) return encode(row, out);
        if (values->IsValid(row)) throw Misfit("the schema allows only null");
        if (!takes_null)
          throw Misfit("it is null, which the schema does not allow", R"(make its type a union with "null")");
        out += null;
      };
}

}  // namespace edgemill::avro
