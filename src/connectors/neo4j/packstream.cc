#include "connectors/neo4j/packstream.h"

#include <arrow/api.h>
#include <arrow/util/base64.h>
#include <fmt/format.h>

#include "core/json_text.h"

namespace edgemill::neo4j {
namespace {

constexpr std::int64_t million = 1'000'000;

Value special(Special kind, std::string_view text) { return Value::binary({text.begin(), text.end()}, kind); }

std::string spell_time(std::int64_t seconds, std::int64_t nanoseconds) {
  constexpr std::int64_t furthest = std::int64_t{1} << 39;
  std::string text;
  append_date_and_time(text, std::clamp(seconds, -furthest, furthest));
  return nanoseconds == 0 ? text : fmt::format("{}.{:09}", text, nanoseconds);
}

std::string spell_time_of_day(std::int64_t nanoseconds) {
  return spell_time(nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000).substr(11);
}

Value from_structure(char tag, Value fields) {
  const auto number = [&](std::size_t field) { return fields.at(field).get<std::int64_t>(); };
  const auto with_properties = [&](Value element, std::size_t field) {
    element.update(fields.at(field));
    return element;
  };
  switch (tag) {
    case 'N': return with_properties({{"_element_id", fields.at(3)}, {"_labels", fields.at(1)}}, 2);
    case 'R':
      return with_properties({{"_type", fields.at(3)}, {"_start", fields.at(6)}, {"_end", fields.at(7)}}, 4);
    case 'r': return with_properties({{"_type", fields.at(1)}}, 2);
    case 'P': return {{"nodes", fields.at(0)}, {"relationships", fields.at(1)}};
    case 'D': {
      const std::string midnight =
          spell_time(std::clamp<std::int64_t>(number(0), INT32_MIN, INT32_MAX) * 86'400, 0);
      return special(date, midnight.substr(0, midnight.find('T')));
    }
    case 'd': return special(timestamp, spell_time(number(0), number(1)));
    case 'I':
    case 'i': return special(timestamp, spell_time(number(0), number(1)) + 'Z');
    case 't': return spell_time_of_day(number(0));
    case 'T':
      return fmt::format("{}{}{:02}:{:02}", spell_time_of_day(number(0)), number(1) < 0 ? '-' : '+',
                         std::abs(number(1) / 3600), std::abs(number(1) / 60 % 60));
    case 'E':
      return fmt::format(
          "P{}M{}DT{}S", number(0), number(1),
          number(3) == 0 ? Value(number(2)).dump()
                         : fmt::format("{:.9f}", fields[2].get<double>() + fields[3].get<double>() / 1e9));
    case 'X': return {{"srid", fields.at(0)}, {"x", fields.at(1)}, {"y", fields.at(2)}};
    case 'Y': return {{"srid", fields.at(0)}, {"x", fields.at(1)}, {"y", fields.at(2)}, {"z", fields.at(3)}};
    default: throw std::out_of_range("an unknown structure");
  }
}

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  Message message() {
    const std::uint64_t marker = number(1);
    const char tag = take(1)[0];
    if ((marker & 0xF0) != 0xB0) throw std::out_of_range("no structure");
    return {tag, marker == 0xB0 ? Value() : value(0)};
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view whole = std::exchange(rest_, rest_.substr(count));
    return whole.substr(0, count);
  }

  std::uint64_t number(int width) {
    std::uint64_t whole = 0;
    for (const char byte : take(width)) whole = whole << 8 | static_cast<unsigned char>(byte);
    return whole;
  }

  Value list(std::size_t size, int depth) {
    Value items = Value::array();
    for (; size > 0; --size) items.push_back(value(depth + 1));
    return items;
  }

  Value map(std::size_t size, int depth) {
    Value entries = Value::object();
    for (; size > 0; --size) {
      const std::string key = value(depth + 1);
      entries[key] = value(depth + 1);
    }
    return entries;
  }

  Value value(int depth) {
    constexpr int deepest = 200;
    if (depth > deepest) throw std::out_of_range("too deep");
    const auto marker = static_cast<int>(number(1));
    const int low = marker & 0x0F;
    const int width = 1 << (marker & 3);
    if (marker < 0x80 || marker >= 0xF0) return static_cast<std::int8_t>(marker);
    switch (marker < 0xC0 ? marker & 0xF0 : marker < 0xC8 ? marker : marker & 0xFC) {
      case 0x80: return take(low);
      case 0x90: return list(low, depth);
      case 0xA0: return map(low, depth);
      case 0xB0: {
        const char tag = take(1)[0];
        return from_structure(tag, list(low, depth));
      }
      case 0xC0: return nullptr;
      case 0xC1: return std::bit_cast<double>(number(8));
      case 0xC2: return false;
      case 0xC3: return true;
      case 0xC8: return static_cast<std::int64_t>(number(width) << (64 - 8 * width)) >> (64 - 8 * width);
      case 0xCC: return special(blob, arrow::util::base64_encode(take(number(width))));
      case 0xD0: return take(number(width));
      case 0xD4: return list(number(width), depth);
      case 0xD8: return map(number(width), depth);
      default: throw std::out_of_range("an unknown marker");
    }
  }

  std::string_view rest_;
};

}  // namespace

void Packer::big_endian(std::uint64_t number, int width) {
  while (width-- > 0) bytes += static_cast<char>(number >> 8 * width);
}

void Packer::header(int tiny, int first, std::size_t size) {
  if (tiny != 0 && size < 16) return big_endian(tiny + size, 1);
  const int step = size < 1 << 8 ? 0 : size < 1 << 16 ? 1 : 2;
  big_endian(first + step, 1);
  big_endian(size, 1 << step);
}

void Packer::integer(std::int64_t number) {
  if (number >= -16 && number < 128) return big_endian(number, 1);
  const int step = std::in_range<std::int16_t>(number) ? 1 : std::in_range<std::int32_t>(number) ? 2 : 3;
  big_endian(0xC8 + step, 1);
  big_endian(number, 1 << step);
}

void Packer::real(double number) {
  bytes += '\xC1';
  big_endian(std::bit_cast<std::uint64_t>(number), 8);
}

void Packer::text(std::string_view text) {
  header(0x80, 0xD0, text.size());
  bytes += text;
}

void Packer::value(const Value& value) {
  if (value.is_null()) return null();
  if (value.is_string()) return text(value.get_ref<const std::string&>());
  if (value.is_boolean()) return big_endian(value.get<bool>() ? 0xC3 : 0xC2, 1);
  if (value.is_number()) return value.is_number_float() ? real(value) : integer(value);
  value.is_array() ? list(value.size()) : map(value.size());
  for (const auto& [key, item] : value.items()) {
    if (value.is_object()) text(key);
    this->value(item);
  }
}

void Packer::cell(const arrow::Array& array, std::int64_t row) {
  if (array.IsNull(row)) return null();
  const auto number = [&]<class T>(T) { return array.data()->GetValues<T>(1)[row]; };
  std::string spelt;
  switch (array.type_id()) {
    case arrow::Type::STRING: return text(static_cast<const arrow::StringArray&>(array).GetView(row));
    case arrow::Type::BOOL: return value(static_cast<const arrow::BooleanArray&>(array).Value(row));
    case arrow::Type::INT32: return integer(number(std::int32_t()));
    case arrow::Type::INT64: return integer(number(std::int64_t()));
    case arrow::Type::DOUBLE: return real(number(0.0));
    // By its digits, so that 0.1 stays 0.1.
    case arrow::Type::FLOAT: return real(std::stod(fmt::to_string(number(0.0F))));
    case arrow::Type::DATE32: structure('D', 1); return integer(number(std::int32_t()));
    case arrow::Type::TIMESTAMP: {
      const std::int64_t fraction = (number(std::int64_t()) % million + million) % million;
      structure('I', 3);
      integer((number(std::int64_t()) - fraction) / million);
      integer(fraction * 1000);
      return integer(0);
    }
    case arrow::Type::BINARY: {
      const std::string_view content = static_cast<const arrow::BinaryArray&>(array).GetView(row);
      header(0, 0xCC, content.size());
      bytes += content;
      return;
    }
    case arrow::Type::LIST: {
      const auto& lists = static_cast<const arrow::ListArray&>(array);
      list(lists.value_length(row));
      for (std::int64_t item = lists.value_offset(row); item < lists.value_offset(row + 1); ++item)
        cell(*lists.values(), item);
      return;
    }
    case arrow::Type::MAP:
    case arrow::Type::STRUCT: append_json(spelt, array, row); return value(Value::parse(spelt));
    default: append_text(spelt, array, row); return text(spelt);
  }
}

void Packer::property(const arrow::Array& array, std::int64_t row) {
  if (array.type()->num_fields() == 0 || is_flat_list(*array.type()) || array.IsNull(row))
    return cell(array, row);
  std::string json;
  append_json(json, array, row);
  text(json);
}

bool is_flat_list(const arrow::DataType& type) {
  return type.id() == arrow::Type::LIST && type.field(0)->type()->num_fields() == 0 &&
         type.field(0)->type()->id() != arrow::Type::BINARY;
}

Message unpack(std::string_view bytes) {
  try {
    return Unpacker(bytes).message();
  } catch (const Value::exception&) {
    throw std::out_of_range("a field of the wrong type");
  }
}

}  // namespace edgemill::neo4j
