#include "core/cast_text.h"

#include <array>
#include <cstring>

#include <arrow/api.h>
#include <arrow/util/bitmap_ops.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/json_text.h"

namespace edgemill {
namespace {

template <class ArrayType>
std::vector<std::string_view> views_of(const arrow::Array& values) {
  const auto& typed = static_cast<const ArrayType&>(values);
  std::vector<std::string_view> cells(values.length());
  for (std::int64_t row = 0; row < values.length(); ++row) {
    if (values.IsNull(row)) continue;
    const std::string_view cell = typed.GetView(row);
    cells[row] = cell.empty() ? "" : cell;  // an array of empty strings may have no buffer
  }
  return cells;
}

template <class Spell>
std::shared_ptr<arrow::Array> spell_each(const arrow::Array& values, Spell spell) {
  arrow::LargeStringBuilder builder;
  require(builder.Reserve(values.length()));
  std::string text;
  for (std::int64_t row = 0; row < values.length(); ++row) {
    if (values.IsNull(row)) {
      builder.UnsafeAppendNull();
      continue;
    }
    text.clear();
    spell(text, row);
    require(builder.Append(text));
  }
  return require(builder.Finish());
}

// Null if they are too long for 32-bit offsets.
template <class ArrayType>
std::shared_ptr<arrow::Array> narrowed(const ArrayType& values) {
  constexpr bool is_contiguous = std::is_same_v<ArrayType, arrow::LargeStringArray>;
  const std::int64_t count = values.length();
  const std::shared_ptr offsets =
      require(arrow::AllocateBuffer((count + 1) * std::int64_t{sizeof(std::int32_t)}));
  auto* ends = offsets->template mutable_data_as<std::int32_t>();
  const bool has_nulls = values.null_count() > 0;
  std::int64_t total = ends[0] = 0;
  for (std::int64_t row = 0; row < count; ++row) {
    if constexpr (is_contiguous) {
      total += values.value_length(row);
    } else if (!has_nulls || values.IsValid(row)) {
      total += values.raw_values()[row].size();
    }
    ends[row + 1] = static_cast<std::int32_t>(total);
  }
  if (total == 0 || total > INT32_MAX) return nullptr;
  std::shared_ptr<arrow::Buffer> bytes;
  if constexpr (is_contiguous) {
    bytes = arrow::SliceBuffer(values.value_data(), values.value_offset(0), total);
  } else {
    constexpr std::int32_t inlined = arrow::BinaryViewType::kInlineSize;
    bytes = require(arrow::AllocateBuffer(total + inlined));
    std::uint8_t* out = bytes->mutable_data();
    for (std::int64_t row = 0; row < count; ++row) {
      // A copy of fixed size needs no call.
      if (const std::int32_t size = ends[row + 1] - ends[row]; size <= inlined) {
        std::memcpy(out + ends[row], values.raw_values()[row].inline_data(), inlined);
      } else {
        std::memcpy(out + ends[row], values.GetView(row).data(), size);
      }
    }
  }
  const auto validity =
      has_nulls ? require(arrow::internal::CopyBitmap(arrow::default_memory_pool(), values.null_bitmap_data(),
                                                      values.offset(), count))
                : nullptr;
  return std::make_shared<arrow::StringArray>(count, offsets, bytes, validity, values.null_count());
}

void spell_decimal(std::string& text, const arrow::Array& values, std::int64_t row) {
  const std::string_view stored = static_cast<const arrow::FixedSizeBinaryArray&>(values).GetView(row);
  std::array<std::uint8_t, 32> bytes;
  bytes.fill((stored.back() & 0x80) != 0 ? 0xFF : 0);
  std::memcpy(bytes.data(), stored.data(), stored.size());
  text = arrow::Decimal256(bytes.data()).ToIntegerString();
  const int scale = static_cast<const arrow::DecimalType&>(*values.type()).scale();
  if (std::abs(scale) > 1000) {
    text += fmt::format("e{}", -std::int64_t{scale});
  } else if (scale > 0) {
    place_decimal_point(text, 0, scale);
  } else if (text != "0") {
    text.append(-scale, '0');
  }
}

// `per_second` is a power of ten.
void append_ticks(std::string& text, std::int64_t ticks, std::int64_t per_second) {
  const std::int64_t remainder = ticks % per_second;
  append_date_and_time(text, ticks / per_second - (remainder < 0 ? 1 : 0));
  if (remainder == 0) return;
  const std::int64_t nanoseconds =
      (remainder < 0 ? remainder + per_second : remainder) * (1'000'000'000 / per_second);
  text += nanoseconds % 1000 == 0 ? fmt::format(".{:06}", nanoseconds / 1000)
                                  : fmt::format(".{:09}", nanoseconds);
}

}  // namespace

std::int64_t ticks_per_second(const arrow::TimestampType& type) {
  constexpr std::array<std::int64_t, 4> by_unit = {1, 1'000, 1'000'000, 1'000'000'000};
  return by_unit[type.unit()];
}

bool is_text_or_bytes(const arrow::DataType& type) {
  return arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id()) ||
         type.id() == arrow::Type::FIXED_SIZE_BINARY;
}

std::shared_ptr<arrow::Array> as_plain_strings(const std::shared_ptr<arrow::Array>& values) {
  std::shared_ptr<arrow::Array> plain;
  if (values->type_id() == arrow::Type::LARGE_STRING)
    plain = narrowed(static_cast<const arrow::LargeStringArray&>(*values));
  if (values->type_id() == arrow::Type::STRING_VIEW)
    plain = narrowed(static_cast<const arrow::StringViewArray&>(*values));
  return plain ? plain : values;
}

std::vector<std::string_view> view_cells(const arrow::Array& values) {
  if (arrow::is_binary_like(values.type_id())) return views_of<arrow::BinaryArray>(values);
  if (arrow::is_large_binary_like(values.type_id())) return views_of<arrow::LargeBinaryArray>(values);
  if (arrow::is_binary_view_like(values.type_id())) return views_of<arrow::BinaryViewArray>(values);
  return views_of<arrow::FixedSizeBinaryArray>(values);
}

std::shared_ptr<arrow::Array> spell_values(const std::shared_ptr<arrow::Array>& values) {
  if (is_text_or_bytes(*values->type())) return values;
  const arrow::Array& array = *values;
  const auto ticks = [&](std::int64_t row) { return array.data()->GetValues<std::int64_t>(1)[row]; };
  switch (array.type_id()) {
    case arrow::Type::BOOL:
    case arrow::Type::INT32:
    case arrow::Type::INT64:
    case arrow::Type::UINT64:
    case arrow::Type::FLOAT:
    case arrow::Type::DOUBLE:
    case arrow::Type::DATE32:
      return spell_each(array, [&](std::string& text, std::int64_t row) { append_text(text, array, row); });
    case arrow::Type::DECIMAL32:
    case arrow::Type::DECIMAL64:
    case arrow::Type::DECIMAL128:
    case arrow::Type::DECIMAL256:
      return spell_each(array, [&](std::string& text, std::int64_t row) { spell_decimal(text, array, row); });
    case arrow::Type::DATE64:
      return spell_each(array, [&](std::string& text, std::int64_t row) {
        append_ticks(text, ticks(row), 1000);
        if (text.ends_with("T00:00:00")) text.resize(text.find('T'));
      });
    case arrow::Type::TIMESTAMP: {
      const auto& type = static_cast<const arrow::TimestampType&>(*array.type());
      return spell_each(array, [&](std::string& text, std::int64_t row) {
        append_ticks(text, ticks(row), ticks_per_second(type));
        if (!type.timezone().empty()) text += 'Z';
      });
    }
    default:
      return spell_each(array, [&](std::string& text, std::int64_t row) {
        auto scalar = require(array.GetScalar(row));
        while (arrow::is_union(scalar->type->id())) {
          scalar = std::shared_ptr(static_cast<const arrow::UnionScalar&>(*scalar).child_value());
        }
        text = scalar->ToString();
      });
  }
}

}  // namespace edgemill
