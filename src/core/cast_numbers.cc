#include "core/cast_numbers.h"

#include <cmath>
#include <limits>
#include <utility>

#include <arrow/api.h>
#include <arrow/util/bitmap_ops.h>
#include <arrow/util/float16.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/cast_text.h"

namespace edgemill {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;

// The years 0001 to 9999, which are those that text can spell.
constexpr std::int64_t first_day = -719'162;
constexpr std::int64_t last_day = 2'932'896;

bool is_in_calendar(std::int64_t microseconds) {
  constexpr std::int64_t per_day = 86'400'000'000;
  return microseconds >= first_day * per_day && microseconds < (last_day + 1) * per_day;
}

template <class From, class To, class Convert>
ArrayPointer map_values(const arrow::Array& values, const Type& type, Convert convert) {
  const std::int64_t length = values.length();
  std::shared_ptr<arrow::Buffer> buffer = require(arrow::AllocateBuffer(length * std::int64_t{sizeof(To)}));
  const From* in = values.data()->GetValues<From>(1);
  To* out = buffer->mutable_data_as<To>();
  for (std::int64_t row = 0; row < length; ++row) out[row] = convert(in[row], row);
  std::shared_ptr<arrow::Buffer> validity;
  if (values.null_count() > 0) {
    validity = require(arrow::internal::CopyBitmap(arrow::default_memory_pool(), values.null_bitmap_data(),
                                                   values.offset(), length));
  }
  return arrow::MakeArray(arrow::ArrayData::Make(type, length, {validity, buffer}, values.null_count()));
}

template <class From, class To>
ArrayPointer widen_to(const arrow::Array& values) {
  return map_values<From, To>(values, arrow::CTypeTraits<To>::type_singleton(),
                              [](From value, std::int64_t) { return To{value}; });
}

ArrayPointer relabel(const arrow::Array& values, const Type& type) {
  const auto data = values.data()->Copy();
  data->type = type;
  return arrow::MakeArray(data);
}

class DirectCast {
 public:
  DirectCast(const ArrayPointer& values, const Type& type, std::vector<RowFault>& faults)
      : values_(values), type_(type), faults_(faults) {}

  template <class From>
  ArrayPointer from_integers() {
    switch (type_->id()) {
      case arrow::Type::INT32: return exactly<From, std::int32_t>();
      case arrow::Type::INT64: return exactly<From, std::int64_t>();
      case arrow::Type::FLOAT: return exactly<From, float>();
      case arrow::Type::DOUBLE: return exactly<From, double>();
      default: return nullptr;
    }
  }

  template <class From>
  ArrayPointer from_floats() {
    if (type_->id() == values_->type_id()) return values_;
    if (type_->id() == arrow::Type::DOUBLE) return widen_to<From, double>(*values_);
    if (type_->id() == arrow::Type::FLOAT) return nullptr;
    // From here on, neighbouring integers share a float.
    constexpr auto first_inexact = static_cast<From>(std::int64_t{1} << std::numeric_limits<From>::digits);
    check_each<From>([](From value) { return !std::isfinite(value) || std::abs(value) < first_inexact; },
                     "a float this large may have lost digits",
                     "declare it as float64, or write the file with an integer or string column");
    return nullptr;
  }

  ArrayPointer from_dates() {
    check_each<std::int32_t>([](std::int32_t day) { return day >= first_day && day <= last_day; },
                             out_of_calendar);
    return values_;
  }

  ArrayPointer from_decimals() {
    const int precision = static_cast<const arrow::DecimalType&>(*type_).precision();
    const auto& decimals = static_cast<const arrow::Decimal128Array&>(*values_);
    for (std::int64_t row = 0; row < decimals.length(); ++row) {
      if (!arrow::Decimal128(decimals.GetValue(row)).FitsInPrecision(precision))
        refuse(row, "it has too many digits");
    }
    return relabel(*values_, type_);
  }

  ArrayPointer from_timestamps() {
    const std::int64_t per_second =
        ticks_per_second(static_cast<const arrow::TimestampType&>(*values_->type()));
    if (per_second == 1'000'000) {
      check_each<std::int64_t>(is_in_calendar, out_of_calendar);
      return relabel(*values_, type_);
    }
    return map_values<std::int64_t, std::int64_t>(*values_, type_, [&](std::int64_t ticks, std::int64_t row) {
      std::int64_t result = ticks / 1000;
      if (per_second > 1'000'000) {
        if (ticks % 1000 != 0)
          refuse(row, "it is finer than a microsecond",
                 R"(declare it as string, or add timestamp_format: "%FT%T.%N" to drop that part)");
      } else if (__builtin_mul_overflow(ticks, 1'000'000 / per_second, &result) || !is_in_calendar(result)) {
        refuse(row, out_of_calendar);
      }
      return result;
    });
  }

 private:
  static constexpr std::string_view out_of_calendar = "it is outside the years 1 to 9999";

  template <class From, class To>
  ArrayPointer exactly() {
    if constexpr (std::is_same_v<From, To>) return values_;
    return map_values<From, To>(*values_, type_, [&](From value, std::int64_t row) {
      const auto result = static_cast<To>(value);
      if (static_cast<__int128>(result) != value) {
        refuse(row, "it does not fit", "declare a wider type, such as \"decimal(20,0)\" or string");
      }
      return result;
    });
  }

  template <class Value, class IsGood>
  void check_each(IsGood is_good, std::string_view cause, std::string_view fix = {}) {
    const Value* values = values_->data()->GetValues<Value>(1);
    const std::int64_t length = values_->length();
    for (std::int64_t row = 0; row < length; ++row) {
      if (!is_good(values[row])) refuse(row, cause, fix);
    }
  }

  void refuse(std::int64_t row, std::string_view cause, std::string_view fix = {}) {
    if (values_->IsNull(row)) return;
    const auto text = spell_values(values_->Slice(row, 1));
    faults_.push_back(
        {.row = row,
         .what = fmt::format("cannot read {} as {}: {}", view_cells(*text)[0], type_name(*type_), cause),
         .fix = std::string(fix)});
  }

  const ArrayPointer& values_;
  const Type& type_;
  std::vector<RowFault>& faults_;
};

}  // namespace

ArrayPointer widen(const ArrayPointer& values) {
  switch (values->type_id()) {
    case arrow::Type::INT8: return widen_to<std::int8_t, std::int32_t>(*values);
    case arrow::Type::INT16: return widen_to<std::int16_t, std::int32_t>(*values);
    case arrow::Type::UINT8: return widen_to<std::uint8_t, std::int32_t>(*values);
    case arrow::Type::UINT16: return widen_to<std::uint16_t, std::int32_t>(*values);
    case arrow::Type::UINT32: return widen_to<std::uint32_t, std::int64_t>(*values);
    case arrow::Type::DURATION: return relabel(*values, arrow::int64());
    case arrow::Type::HALF_FLOAT:
      return map_values<std::uint16_t, float>(
          *values, arrow::float32(),
          [](std::uint16_t bits, std::int64_t) { return arrow::util::Float16::FromBits(bits).ToFloat(); });
    default: return values;
  }
}

ArrayPointer drop_nanoseconds(const ArrayPointer& values) {
  if (values->type_id() != arrow::Type::TIMESTAMP) return values;
  const auto& type = static_cast<const arrow::TimestampType&>(*values->type());
  if (type.unit() != arrow::TimeUnit::NANO) return values;
  return map_values<std::int64_t, std::int64_t>(
      *values, arrow::timestamp(arrow::TimeUnit::MICRO, type.timezone()),
      [](std::int64_t ticks, std::int64_t) { return ticks / 1000 - (ticks % 1000 < 0 ? 1 : 0); });
}

ArrayPointer cast_directly(const ArrayPointer& values, const Type& type, const Spelling& spelling,
                           std::vector<RowFault>& faults) {
  DirectCast cast(values, type, faults);
  const bool is_same_kind = values->type_id() == type->id();
  switch (values->type_id()) {
    case arrow::Type::INT32: return cast.from_integers<std::int32_t>();
    case arrow::Type::INT64: return cast.from_integers<std::int64_t>();
    case arrow::Type::UINT64: return cast.from_integers<std::uint64_t>();
    case arrow::Type::FLOAT: return cast.from_floats<float>();
    case arrow::Type::DOUBLE: return cast.from_floats<double>();
    case arrow::Type::BOOL: return is_same_kind ? values : nullptr;
    case arrow::Type::DATE32: return is_same_kind ? cast.from_dates() : nullptr;
    case arrow::Type::DECIMAL128: {
      const auto scale = [](const Type& decimal) {
        return static_cast<const arrow::DecimalType&>(*decimal).scale();
      };
      return is_same_kind && scale(values->type()) == scale(type) ? cast.from_decimals() : nullptr;
    }
    case arrow::Type::TIMESTAMP: {
      const bool is_utc = !static_cast<const arrow::TimestampType&>(*values->type()).timezone().empty() ||
                          spelling.time_zone.empty() || spelling.time_zone == "UTC";
      return is_same_kind && is_utc ? cast.from_timestamps() : nullptr;
    }
    default: return nullptr;
  }
}

}  // namespace edgemill
