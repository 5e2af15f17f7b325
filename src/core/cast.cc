#include "core/cast.h"

#include <algorithm>
#include <numeric>

#include <arrow/api.h>
#include <arrow/compute/api_vector.h>
#include <arrow/extension_type.h>
#include <arrow/util/ree_util.h>
#include <arrow/util/utf8.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/cast_numbers.h"
#include "core/cast_text.h"
#include "core/json_text.h"
#include "core/names.h"
#include "core/nested_arrays.h"

namespace edgemill {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;
using Faults = std::vector<RowFault>;

bool is_any_list(arrow::Type::type id) { return arrow::is_list_like(id) || arrow::is_list_view(id); }
bool is_container(arrow::Type::type id) { return is_any_list(id) || id == arrow::Type::STRUCT; }

bool is_uuid(const arrow::DataType& type) {
  return type.id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.uuid";
}

// Spells each value with a function of core/json_text.h.
ArrayPointer spell_with(void (*append)(std::string&, const arrow::Array&, std::int64_t),
                        const arrow::Array& values) {
  arrow::LargeStringBuilder builder;
  for (std::int64_t row = 0; row < values.length(); ++row) {
    std::string text;
    append(text, values, row);
    require(values.IsNull(row) ? builder.AppendNull() : builder.Append(text));
  }
  return require(builder.Finish());
}

// The values without their dictionary, run-length encoding or extension type.
ArrayPointer unwrap(const ArrayPointer& values) {
  std::vector<std::int64_t> places;
  switch (values->type_id()) {
    case arrow::Type::EXTENSION: return unwrap(static_cast<const arrow::ExtensionArray&>(*values).storage());
    case arrow::Type::DICTIONARY: {
      const auto& encoded = static_cast<const arrow::DictionaryArray&>(*values);
      const auto taken = arrow::compute::Take(*encoded.dictionary(), *encoded.indices());
      if (!taken.status().IsNotImplemented()) return unwrap(require(taken));
      for (std::int64_t row = 0; row < values->length(); ++row) {
        places.push_back(values->IsNull(row) ? -1 : encoded.GetValueIndex(row));
      }
      return pick_values(*unwrap(encoded.dictionary()), places);
    }
    case arrow::Type::RUN_END_ENCODED: {
      const arrow::ArraySpan span(*values->data());
      for (std::int64_t row = 0; row < values->length(); ++row) {
        places.push_back(arrow::ree_util::FindPhysicalIndex(span, row, span.offset));
      }
      return pick_values(*unwrap(static_cast<const arrow::RunEndEncodedArray&>(*values).values()), places);
    }
    default: return widen(values);
  }
}

// The items of all rows that are not null, in order.
template <class ListArray>
ArrayPointer flatten_as(const arrow::Array& values, ListShape& shape) {
  const auto& lists = static_cast<const ListArray&>(values);
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;  // from, to
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < lists.length(); ++row) {
    const std::int64_t length = lists.IsNull(row) ? 0 : lists.value_length(row);
    const std::int64_t start = lists.value_offset(row);
    shape.add_row(lists.IsValid(row), count += length);
    if (length == 0) continue;
    if (runs.empty() || runs.back().second != start) runs.emplace_back(start, start);
    runs.back().second += length;
  }
  if (runs.size() <= 1) return lists.values()->Slice(runs.empty() ? 0 : runs[0].first, count);
  arrow::ArrayVector parts;
  for (const auto& [from, to] : runs) parts.push_back(lists.values()->Slice(from, to - from));
  return require(arrow::Concatenate(parts));
}

ArrayPointer flatten(const arrow::Array& lists, ListShape& shape) {
  switch (lists.type_id()) {
    case arrow::Type::LARGE_LIST: return flatten_as<arrow::LargeListArray>(lists, shape);
    case arrow::Type::FIXED_SIZE_LIST: return flatten_as<arrow::FixedSizeListArray>(lists, shape);
    case arrow::Type::LIST_VIEW: return flatten_as<arrow::ListViewArray>(lists, shape);
    case arrow::Type::LARGE_LIST_VIEW: return flatten_as<arrow::LargeListViewArray>(lists, shape);
    default: return flatten_as<arrow::ListArray>(lists, shape);
  }
}

std::vector<bool> validity_of(const arrow::Array& values) {
  std::vector<bool> is_valid(values.length());
  for (std::int64_t row = 0; row < values.length(); ++row) is_valid[row] = values.IsValid(row);
  return is_valid;
}

ArrayPointer field_of(const arrow::Array& records, int field) {
  return static_cast<const arrow::StructArray&>(records).field(field);
}

// The quick answer for the usual array, in which all bytes are ASCII.
bool is_ascii(const arrow::Array& values) {
  const auto& strings = static_cast<const arrow::StringArray&>(values);
  if (strings.total_values_length() == 0) return true;
  const std::uint8_t* bytes = strings.raw_data() + strings.value_offset(0);
  const std::int64_t count = strings.total_values_length();
  std::uint8_t bits = 0;
  for (std::int64_t i = 0; i < count; ++i) bits |= bytes[i];
  return bits < 0x80;
}

void refuse_invalid_utf8(std::vector<std::string_view>& cells, Faults& faults) {
  arrow::util::InitializeUTF8();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].empty() || arrow::util::ValidateUTF8(cells[row])) continue;
    faults.push_back({.row = static_cast<std::int64_t>(row),
                      .what = fmt::format("{} is not UTF-8 text", quote(cells[row])),
                      .fix = "declare it as blob to keep the bytes"});
    cells[row] = {};
  }
}

// Drops what says nothing about the value, so that 12.00 is an integer and midnight a date.
std::string_view trim_for(const arrow::DataType& to, arrow::Type::type from, std::string_view cell) {
  if (arrow::is_decimal(from) && cell.find('.') != std::string_view::npos) {
    cell = cell.substr(0, cell.find_last_not_of('0') + 1);
    if (cell.ends_with('.')) cell.remove_suffix(1);
  } else if (to.id() == arrow::Type::DATE32 &&
             (cell.ends_with("T00:00:00") || cell.ends_with("T00:00:00Z"))) {
    cell = cell.substr(0, cell.find('T'));
  }
  return cell;
}

}  // namespace

class Caster::Pass {
 public:
  explicit Pass(const Caster& caster) : caster_(caster) {}

  ArrayPointer cast(const ArrayPointer& stored, const Type& type, Faults& faults) const {
    const arrow::Type::type to = type->id();
    if (to == arrow::Type::NA || stored->type_id() == arrow::Type::NA) {
      return require(arrow::MakeArrayOfNull(type, stored->length()));
    }
    const ArrayPointer values = unwrap(stored);
    const arrow::Type::type from = values->type_id();
    if (from == arrow::Type::NA) return cast(values, type, faults);
    if (is_uuid(*stored->type()) && to == arrow::Type::STRING) return cast(show(stored), type, faults);
    if (is_text_or_bytes(*values->type()))
      return from_text(to == arrow::Type::STRING ? as_plain_strings(values) : values, type, faults);
    if (from == arrow::Type::STRUCT && to == from) return records(*values, type, faults);
    if ((is_any_list(from) && to == arrow::Type::LIST) || (from == arrow::Type::MAP && to == from)) {
      return lists(*values, type, faults);
    }
    if (is_container(from)) {
      const ArrayPointer json = spell_with(append_json, *show(values));
      auto cells = view_cells(*json);
      refuse_invalid_utf8(cells, faults);
      return read(cells, type, caster_.iso_converter_, faults);
    }
    // %N is how a source says, in any format, that microseconds are enough.
    const bool drops_nanoseconds =
        to == arrow::Type::TIMESTAMP &&
        caster_.converter_.spelling().timestamp_format.find("%N") != std::string::npos;
    return scalars(drops_nanoseconds ? drop_nanoseconds(values) : values, type, faults);
  }

  ArrayPointer show(const ArrayPointer& stored) const {
    ArrayPointer values = unwrap(stored);
    const arrow::Type::type id = values->type_id();
    if (is_uuid(*stored->type())) return spell_with(append_text, *values);
    if (id == arrow::Type::STRUCT) return show_records(*values);
    if (is_any_list(id)) return show_lists(*values);
    if (id == arrow::Type::NA || id == arrow::Type::BOOL || arrow::is_numeric(id)) return values;
    const ArrayPointer texts = spell_values(values);
    const bool is_text = arrow::is_string(texts->type_id()) || texts->type_id() == arrow::Type::STRING_VIEW;
    arrow::LargeStringBuilder strings;
    arrow::BinaryBuilder blobs;
    arrow::ArrayBuilder& builder = is_text ? static_cast<arrow::ArrayBuilder&>(strings) : blobs;
    for (const std::string_view cell : view_cells(*texts)) {
      require(cell.data() == nullptr ? builder.AppendNull()
              : is_text              ? strings.Append(cell)
                                     : blobs.Append(cell));
    }
    return require(builder.Finish());
  }

 private:
  ArrayPointer read(TextCells cells, const Type& type, const Converter& converter, Faults& faults) const {
    if (is_container(type->id())) return caster_.read_nested_(cells, type, converter, 0, faults);
    return converter.convert(cells, type, 0, faults);
  }

  ArrayPointer from_text(const ArrayPointer& values, const Type& type, Faults& faults) const {
    const Converter& converter = caster_.converter_;
    const bool is_same = values->type()->Equals(type);
    const bool is_string = type->id() == arrow::Type::STRING;
    const bool has_null_markers = is_string && !converter.spelling().null_values.empty();
    if (is_same && !has_null_markers && (!is_string || is_ascii(*values))) return values;
    auto cells = view_cells(*values);
    const std::size_t faults_before = faults.size();
    if (type->id() != arrow::Type::BINARY) refuse_invalid_utf8(cells, faults);
    if (is_same && !has_null_markers && faults.size() == faults_before) return values;
    if (has_null_markers) {
      std::ranges::replace_if(
          cells, [&](auto cell) { return converter.is_null_marker(cell); }, std::string_view());
    }
    return read(cells, type, converter, faults);
  }

  ArrayPointer scalars(const ArrayPointer& values, const Type& type, Faults& faults) const {
    if (auto result = cast_directly(values, type, caster_.converter_.spelling(), faults)) return result;
    const ArrayPointer texts = spell_values(values);
    auto cells = view_cells(*texts);
    if (arrow::is_union(values->type_id())) refuse_invalid_utf8(cells, faults);
    if (type->id() != arrow::Type::STRING) {
      for (std::string_view& cell : cells) cell = trim_for(*type, values->type_id(), cell);
    }
    // A date stored as the integer 20240131 is in the source's date_format.
    const bool is_spelt_by_source = arrow::is_integer(values->type_id()) && arrow::is_temporal(type->id());
    return read(cells, type, is_spelt_by_source ? caster_.converter_ : caster_.iso_converter_, faults);
  }

  ArrayPointer lists(const arrow::Array& values, const Type& type, Faults& faults) const {
    ListShape shape;
    const ArrayPointer items = flatten(values, shape);
    Faults item_faults;
    ArrayPointer result;
    if (type->id() == arrow::Type::MAP) {
      const auto& map = static_cast<const arrow::MapType&>(*type);
      const ArrayPointer keys = cast(field_of(*items, 0), map.key_type(), item_faults);
      result =
          make_map(type, shape, keys, cast(field_of(*items, 1), map.item_type(), item_faults), item_faults);
    } else {
      result = make_list(type, shape, cast(items, type->field(0)->type(), item_faults));
    }
    shape.raise_faults(std::move(item_faults), faults);
    return result;
  }

  // A field that the file lacks is null, as in JSON.
  ArrayPointer records(const arrow::Array& values, const Type& type, Faults& faults) const {
    std::vector<std::string> names;
    for (const auto& field : values.type()->fields()) names.push_back(field->name());
    return make_record(type, validity_of(values), faults, [&](int field, Faults& field_faults) {
      const auto found = find_name(names, type->field(field)->name());
      return cast(found ? field_of(values, static_cast<int>(*found))
                        : std::make_shared<arrow::NullArray>(values.length()),
                  type->field(field)->type(), field_faults);
    });
  }

  ArrayPointer show_records(const arrow::Array& values) const {
    arrow::ArrayVector columns;
    arrow::FieldVector fields;
    for (int field = 0; field < values.num_fields(); ++field) {
      columns.push_back(show(field_of(values, field)));
      fields.push_back(arrow::field(values.type()->field(field)->name(), columns.back()->type()));
    }
    Faults none;
    return make_record(arrow::struct_(fields), validity_of(values), none,
                       [&](int field, Faults&) { return columns[field]; });
  }

  ArrayPointer show_lists(const arrow::Array& values) const {
    ListShape shape;
    const ArrayPointer items = show(flatten(values, shape));
    if (values.type_id() != arrow::Type::MAP) return make_list(arrow::list(items->type()), shape, items);
    const ArrayPointer keys = field_of(*items, 0);
    const ArrayPointer entries = field_of(*items, 1);
    Faults ignored;
    return make_map(arrow::map(keys->type(), entries->type()), shape, keys, entries, ignored);
  }

  const Caster& caster_;
};

Type nearest_type(const arrow::DataType& type) {
  const arrow::Type::type id = type.id();
  if (is_uuid(type)) return uuid_type();
  if (arrow::is_integer(id))
    return type.bit_width() <= 16 || id == arrow::Type::INT32 ? arrow::int32() : arrow::int64();
  if (arrow::is_floating(id)) return id == arrow::Type::DOUBLE ? arrow::float64() : arrow::float32();
  if (arrow::is_decimal(id)) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    const std::int64_t scale = std::max(decimal.scale(), 0);
    const std::int64_t precision =
        std::max<std::int64_t>(std::int64_t{decimal.precision()} - decimal.scale(), 0) + scale;
    return precision > 38 ? arrow::utf8()
                          : arrow::decimal128(static_cast<int>(precision), static_cast<int>(scale));
  }
  switch (id) {
    case arrow::Type::BOOL: return arrow::boolean();
    case arrow::Type::DATE32:
    case arrow::Type::DATE64: return arrow::date32();
    case arrow::Type::TIMESTAMP: return timestamp_type();
    case arrow::Type::DURATION: return arrow::int64();
    case arrow::Type::BINARY:
    case arrow::Type::LARGE_BINARY:
    case arrow::Type::BINARY_VIEW:
    case arrow::Type::FIXED_SIZE_BINARY: return arrow::binary();
    case arrow::Type::DICTIONARY:
      return nearest_type(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case arrow::Type::RUN_END_ENCODED: return nearest_type(*type.field(1)->type());
    case arrow::Type::EXTENSION:
      return nearest_type(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    case arrow::Type::MAP:
      return arrow::map(arrow::utf8(), nearest_type(*static_cast<const arrow::MapType&>(type).item_type()));
    case arrow::Type::STRUCT: {
      arrow::FieldVector fields;
      for (const auto& field : type.fields())
        fields.push_back(arrow::field(field->name(), nearest_type(*field->type())));
      return fields.empty() ? arrow::utf8() : arrow::struct_(fields);
    }
    default: return is_any_list(id) ? arrow::list(nearest_type(*type.field(0)->type())) : arrow::utf8();
  }
}

Caster::Caster(const Converter& converter, NestedReader read_nested)
    : converter_(converter),
      iso_converter_(Spelling{.time_zone = converter.spelling().time_zone}),
      read_nested_(read_nested) {}

std::shared_ptr<arrow::Array> Caster::cast(const std::shared_ptr<arrow::Array>& values, const Type& type,
                                           int request, std::vector<RowFault>& faults) const {
  Faults found;
  auto result = Pass(*this).cast(values, type, found);
  // A mirror would take a misfit that stayed for the id of another element.
  if (!found.empty() && !is_container(type->id())) {
    std::vector<std::int64_t> places(result->length());
    std::iota(places.begin(), places.end(), 0);
    for (const RowFault& fault : found) places[fault.row] = -1;
    result = pick_values(*result, places);
  }
  add_faults(std::move(found), request, faults);
  return result;
}

std::shared_ptr<arrow::Array> Caster::show(const std::shared_ptr<arrow::Array>& values) const {
  return Pass(*this).show(values);
}

}  // namespace edgemill
