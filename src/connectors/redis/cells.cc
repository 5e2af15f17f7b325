#include "connectors/redis/cells.h"

#include <chrono>

#include <arrow/builder.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/convert.h"
#include "core/names.h"
#include "core/parse_number.h"
#include "formats/json_tree.h"

namespace edgemill::redis {

std::string_view cut_text(std::string_view text, std::size_t count) {
  if (text.size() <= count) return text;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) != 0x80 && count-- == 0) return text.substr(0, i);
  }
  return text;
}

Cells::Cells(const Field& field, std::size_t rows)
    : field_(field),
      id_(field.type->id()),
      takes_text_((id_ == arrow::Type::STRING && !field.time) || id_ == arrow::Type::BINARY),
      builder_(require(arrow::MakeBuilder(field.type))) {
  require(builder_->Reserve(static_cast<std::int64_t>(rows)));
}

Cells::Cells(Cells&&) noexcept = default;
Cells::~Cells() = default;

template <class Builder, class Value>
bool Cells::add(Value value) {
  require(static_cast<Builder&>(*builder_).Append(value));
  return true;
}

bool Cells::add_null() {
  require(builder_->AppendNull());
  return true;
}

bool Cells::add_boolean(bool value) { return id_ == arrow::Type::BOOL && add<arrow::BooleanBuilder>(value); }

bool Cells::add_integer(std::int64_t value) {
  if (id_ == arrow::Type::INT64) return add<arrow::Int64Builder>(value);
  if (id_ != arrow::Type::INT32) return false;
  const std::int64_t limit = std::int64_t{1} << (field_.integer_bits - 1);
  return value >= -limit && value < limit && add<arrow::Int32Builder>(static_cast<std::int32_t>(value));
}

bool Cells::add_real(double value) { return id_ == arrow::Type::DOUBLE && add<arrow::DoubleBuilder>(value); }

bool Cells::add_text(std::string_view text) {
  return takes_text_ && add<arrow::BinaryBuilder>(cut_text(text, field_.most_characters));
}

bool Cells::add_spelt(std::string_view text) {
  if (takes_text_) return add_text(text);
  text = trim_json(text);
  if (field_.time) return add_time(text);
  if (id_ == arrow::Type::BOOL) return add_boolean(text.size() == 4 && fold_name(text) == "true");
  if (id_ == arrow::Type::DECIMAL128) {
    static const Converter converter({});
    return converter.accepts(text, *field_.type) && !converter.append(text, *builder_);
  }
  if (id_ == arrow::Type::DOUBLE) {
    double value = 0;
    return parse_number(text, value) == Parsed::ok && add_real(value);
  }
  std::int64_t value = 0;
  return parse_number(text, value) == Parsed::ok && add_integer(value);
}

bool Cells::add_time(std::string_view text) {
  const auto moment = field_.time->read(text);
  if (!moment) return false;
  const std::chrono::milliseconds time(moment->milliseconds);
  if (id_ == arrow::Type::TIMESTAMP) return add<arrow::TimestampBuilder>(time.count() * 1000);
  if (id_ == arrow::Type::DATE32)
    return add<arrow::Date32Builder>(
        static_cast<std::int32_t>(std::chrono::floor<std::chrono::days>(time).count()));
  const std::chrono::hh_mm_ss clock(time);
  std::string spelt = fmt::format("{:02}:{:02}:{:02}.{:03}", clock.hours().count(), clock.minutes().count(),
                                  clock.seconds().count(), clock.subseconds().count());
  if (field_.time->kind() == TimeKind::zoned_time) {
    const int minutes = std::abs(moment->offset_seconds) / 60;
    spelt += fmt::format("{}{:02}:{:02}", moment->offset_seconds < 0 ? '-' : '+', minutes / 60, minutes % 60);
  }
  return add<arrow::BinaryBuilder>(std::string_view(spelt));
}

std::shared_ptr<arrow::Array> Cells::finish() { return require(builder_->Finish()); }

}  // namespace edgemill::redis
