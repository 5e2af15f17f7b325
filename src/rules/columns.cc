#include "rules/columns.h"

#include <arrow/api.h>
#include <arrow/util/bitmap_builders.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/parse_number.h"
#include "rules/coercion.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

template <class Array, class Make>
void load_each(const arrow::Array& array, std::int64_t first, std::span<Value> values, Make make) {
  const auto& typed = static_cast<const Array&>(array);
  if (typed.null_count() == 0) {
    for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = make(typed, first + i);
  } else {
    for (std::int64_t i = 0; i < std::ssize(values); ++i)
      values[i] = typed.IsNull(first + i) ? Value() : make(typed, first + i);
  }
}

// So that 0.1 stays 0.1.
double widen_as_written(float number) {
  double wide = number;
  parse_number(fmt::format("{}", number), wide);
  return wide;
}

Value load_one(const arrow::Array& array, std::int64_t row, Budget& budget) {
  Value value;
  load_values(array, row, {&value, 1}, budget);
  return value;
}

Value load_list(const arrow::ListArray& lists, std::int64_t row, Budget& budget) {
  const auto items = budget.allocate<Value>(lists.value_length(row));
  load_values(*lists.values(), lists.value_offset(row), items, budget);
  return Budget::collection(is_set(*lists.type()) ? Kind::set : Kind::list, items);
}

Value load_map(const arrow::MapArray& maps, std::int64_t row, Budget& budget) {
  const auto items = budget.allocate<Value>(2 * std::int64_t{maps.value_length(row)});
  for (std::int64_t i = 0; i < std::ssize(items); ++i)
    items[i] = load_one(i % 2 == 0 ? *maps.keys() : *maps.items(), maps.value_offset(row) + i / 2, budget);
  return Budget::collection(Kind::map, items);
}

Value load_record(const arrow::StructArray& records, std::int64_t row, Budget& budget) {
  const auto items = budget.allocate<Value>(2 * records.num_fields());
  for (int field = 0; field < records.num_fields(); ++field) {
    items[2 * field] = Value::of(std::string_view(records.type()->field(field)->name()));
    items[2 * field + 1] = load_one(*records.field(field), row, budget);
  }
  return Budget::collection(Kind::map, items);
}

template <class T, class Take>
void append_each(arrow::BufferBuilder& buffer, std::span<const Value> values, Take take) {
  std::ranges::transform(values, reinterpret_cast<T*>(buffer.mutable_data() + buffer.length()), take);
  buffer.UnsafeAdvance(std::ssize(values) * sizeof(T));
}

}  // namespace

void load_values(const arrow::Array& array, std::int64_t first, std::span<Value> values, Budget& budget) {
  const auto whole = [](Kind kind) {
    return [kind](const auto& typed, std::int64_t row) { return Value::of(kind, typed.Value(row)); };
  };
  const auto nested = [&](auto make) {
    return [&budget, make](const auto& typed, std::int64_t row) { return make(typed, row, budget); };
  };
  switch (array.type_id()) {
    case arrow::Type::BOOL: return load_each<arrow::BooleanArray>(array, first, values, whole(Kind::boolean));
    case arrow::Type::INT32: return load_each<arrow::Int32Array>(array, first, values, whole(Kind::integer));
    case arrow::Type::INT64: return load_each<arrow::Int64Array>(array, first, values, whole(Kind::integer));
    case arrow::Type::DATE32: return load_each<arrow::Date32Array>(array, first, values, whole(Kind::date));
    case arrow::Type::TIMESTAMP:
      return load_each<arrow::TimestampArray>(array, first, values, whole(Kind::timestamp));
    case arrow::Type::LIST: return load_each<arrow::ListArray>(array, first, values, nested(load_list));
    case arrow::Type::MAP: return load_each<arrow::MapArray>(array, first, values, nested(load_map));
    case arrow::Type::STRUCT: return load_each<arrow::StructArray>(array, first, values, nested(load_record));
    case arrow::Type::FLOAT:
      return load_each<arrow::FloatArray>(array, first, values, [](const auto& typed, std::int64_t row) {
        return Value::of(widen_as_written(typed.Value(row)));
      });
    case arrow::Type::DOUBLE:
      return load_each<arrow::DoubleArray>(array, first, values, [](const auto& typed, std::int64_t row) {
        return Value::of(typed.Value(row));
      });
    case arrow::Type::STRING:
    case arrow::Type::BINARY: {
      const Kind kind = array.type_id() == arrow::Type::STRING ? Kind::text : Kind::blob;
      const auto& texts = static_cast<const arrow::BinaryArray&>(array);
      const auto* bytes = reinterpret_cast<const char*>(texts.raw_data());
      return load_each<arrow::BinaryArray>(
          array, first, values, [=, starts = texts.raw_value_offsets()](const auto&, std::int64_t row) {
            return Value::of({bytes + starts[row], bytes + starts[row + 1]}, kind);
          });
    }
    case arrow::Type::DECIMAL128: {
      const auto scale =
          static_cast<std::int16_t>(static_cast<const arrow::DecimalType&>(*array.type()).scale());
      return load_each<arrow::Decimal128Array>(
          array, first, values, [scale](const auto& typed, std::int64_t row) {
            return Value{Kind::decimal, scale, 0, {.bytes = typed.GetView(row).data()}};
          });
    }
    case arrow::Type::FIXED_SIZE_BINARY:
      return load_each<arrow::FixedSizeBinaryArray>(array, first, values,
                                                    [&](const auto& typed, std::int64_t row) {
                                                      std::string& text = budget.scratch();
                                                      edgemill::append_text(text, typed, row);
                                                      return Value::of(budget.keep(text));
                                                    });
    default: std::ranges::fill(values, Value());
  }
}

ColumnBuilder::ColumnBuilder(const Type& type, std::int64_t rows) : type_(type), rows_(rows) {
  const bool is_text = !type || arrow::is_binary_like(type->id());
  require(valid_.Reserve(rows));
  require(cells_.Reserve(is_text ? 4 * (rows + 1) : std::max(type->byte_width(), 1) * rows));
  if (is_text) cells_.UnsafeAppend(4, 0);
}

bool ColumnBuilder::converts(const ValueType& type) const {
  return !type_ || type.may_be(kinds(Kind::decimal)) || !std::has_single_bit(type.kinds);
}

Value ColumnBuilder::prepare(const Value& value, Budget& budget) const {
  if (value.is_null()) return value;
  if (!type_) {
    if (value.kind == Kind::real && std::isnan(value.real)) return Value::of(std::string_view("NaN"));
    if (!value.is_collection()) return Value::of(to_text(value, budget));
    std::string json;
    append_json(json, value, budget);
    return Value::of(budget.keep(json));
  }
  switch (type_->id()) {
    case arrow::Type::DOUBLE: return Value::of(to_real(value));
    case arrow::Type::TIMESTAMP: return Value::of(Kind::timestamp, microseconds_of(value));
    case arrow::Type::DECIMAL128:
      return to_decimal(value)
          .rounded(static_cast<const arrow::DecimalType&>(*type_).scale(), Rounding::half_even)
          .keep(budget);
    default: return value;
  }
}

void ColumnBuilder::append(std::span<const Value> values) {
  if (std::ranges::none_of(values, [](const Value& value) { return value.is_null(); })) {
    valid_.UnsafeAppend(std::ssize(values), true);
  } else {
    for (const Value& value : values) valid_.UnsafeAppend(!value.is_null());
  }
  switch (type_ ? type_->id() : arrow::Type::STRING) {
    case arrow::Type::BOOL:
      return append_each<std::uint8_t>(cells_, values, [](const Value& value) { return value.integer != 0; });
    case arrow::Type::INT64:
    case arrow::Type::TIMESTAMP:
      return append_each<std::int64_t>(cells_, values, [](const Value& value) { return value.integer; });
    case arrow::Type::DATE32:
      return append_each<std::int32_t>(cells_, values, [](const Value& value) { return value.integer; });
    case arrow::Type::DOUBLE:
      return append_each<double>(cells_, values,
                                 [](const Value& value) { return value.is_null() ? 0 : value.real; });
    case arrow::Type::DECIMAL128:
      return append_each<arrow::Decimal128>(cells_, values, [](const Value& value) {
        return value.is_null() ? arrow::Decimal128()
                               : arrow::Decimal128(reinterpret_cast<const std::uint8_t*>(value.bytes));
      });
    default: append_texts(values);
  }
}

void ColumnBuilder::append_texts(std::span<const Value> values) {
  std::int64_t end = bytes_.length();
  append_each<std::int32_t>(cells_, values, [&](const Value& value) { return end += value.size; });
  // The rows to come are likely as long. Growing step by step would copy the bytes, and touch fresh memory.
  constexpr std::int64_t most_foreseen = 16 << 20;
  if (end > bytes_.capacity())
    require(bytes_.Reserve(std::max(end, std::min(end * rows_ / valid_.length() * 9 / 8, most_foreseen)) -
                           bytes_.length()));
  // Values that the rules left alone still lie end to end, and are copied together.
  for (auto next = values.begin(); next != values.end();) {
    const char* start = next->size > 0 ? next->bytes : "";
    std::int64_t size = 0;
    for (; next != values.end() && (next->size == 0 || next->bytes == start + size); ++next)
      size += next->size;
    if (size > 0) bytes_.UnsafeAppend(start, size);
  }
}

std::shared_ptr<arrow::Array> ColumnBuilder::finish() {
  const Type type = type_ ? type_ : arrow::utf8();
  const std::int64_t nulls = valid_.false_count();
  arrow::BufferVector buffers = {nulls > 0 ? require(valid_.Finish()) : nullptr, require(cells_.Finish())};
  if (type->id() == arrow::Type::BOOL)
    buffers[1] = require(arrow::internal::BytesToBits({buffers[1]->data(), static_cast<std::size_t>(rows_)}));
  if (arrow::is_binary_like(type->id())) buffers.push_back(require(bytes_.Finish(false)));
  return arrow::MakeArray(arrow::ArrayData::Make(type, rows_, std::move(buffers), nulls));
}

}  // namespace edgemill::rules
