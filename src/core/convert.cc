#include "core/convert.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <functional>
#include <limits>
#include <stdexcept>

#include <arrow/api.h>
#include <arrow/util/base64.h>
#include <arrow/util/bitmap_builders.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "core/parse_number.h"
#include "core/parse_time.h"
#include "core/value_fault.h"

namespace edgemill {
namespace {

using Uuid = std::array<std::uint8_t, 16>;

bool is_text(const arrow::DataType& type) {
  return type.id() == arrow::Type::STRING || type.id() == arrow::Type::BINARY;
}

Parsed parse_bool(std::string_view text, bool& value) {
  std::array<char, 5> letters{};
  if (text.size() > letters.size()) return Parsed::malformed;
  std::ranges::transform(text, letters.begin(),
                         [](char c) { return c >= 'A' ? static_cast<char>(c | 0x20) : c; });
  const std::string_view word(letters.data(), text.size());
  value = word == "true" || word == "1" || word == "t" || word == "yes" || word == "y";
  const bool is_false = word == "false" || word == "0" || word == "f" || word == "no" || word == "n";
  return value || is_false ? Parsed::ok : Parsed::malformed;
}

Parsed parse_uuid(std::string_view text, Uuid& value) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  const bool grouped = text.size() == 36;
  if (!grouped && text.size() != 32) return Parsed::malformed;
  const char* at = text.data();
  for (std::size_t i = 0; i < value.size(); ++i, at += 2) {
    if (grouped && (i == 4 || i == 6 || i == 8 || i == 10) && *at++ != '-') return Parsed::malformed;
    if (std::from_chars(at, at + 2, value[i], 16).ptr != at + 2) return Parsed::malformed;
  }
  return Parsed::ok;
}

std::optional<std::string> decode_blob(std::string_view text, std::string_view format) {
  std::string bytes;
  if (format == "hex") {
    if (text.starts_with("0x") || text.starts_with("\\x")) text.remove_prefix(2);
    if (text.size() % 2 != 0) return std::nullopt;
    for (const char* at = text.data(); at != text.data() + text.size(); at += 2) {
      std::uint8_t byte = 0;
      if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return std::nullopt;
      bytes += static_cast<char>(byte);
    }
    return bytes;
  }
  // Arrow's decoder passes over what it cannot read, so the text must be what the bytes encode to.
  bytes = arrow::Result<std::string>(arrow::util::base64_decode(text)).ValueOr("");
  return arrow::util::base64_encode(bytes) == text ? std::optional(bytes) : std::nullopt;
}

// Wraps a parser of plain numbers so that it reads numbers with these marks.
template <class Parse>
auto with_marks(NumberMarks marks, Parse parse) {
  const bool point_is_decimal = marks.decimal == '.';
  return [=, plain = std::string()](std::string_view text, auto& value) mutable {
    if (point_is_decimal) [[likely]] {
      if (const Parsed parsed = parse(text, value); parsed != Parsed::malformed) [[likely]]
        return parsed;
    }
    return to_plain_number(text, marks, plain) ? parse(plain, value) : Parsed::malformed;
  };
}

// Calls visit(Value(), parse), where parse(text, Value&) reads the type. Each type gets its own copy of the
// visitor's loop, with the parser inline.
template <class Visit>
auto with_parser(const arrow::DataType& type, NumberMarks marks, const TimeParser& times, Visit visit) {
  const auto number = [](std::string_view text, auto& value) { return parse_number(text, value); };
  switch (type.id()) {
    case arrow::Type::BOOL:
      return visit(bool(), parse_bool);
      // NOLINTNEXTLINE(bugprone-branch-clone): the types differ
    case arrow::Type::INT32: return visit(std::int32_t(), with_marks(marks, number));
    case arrow::Type::INT64: return visit(std::int64_t(), with_marks(marks, number));
    case arrow::Type::FLOAT: return visit(float(), with_marks(marks, number));
    case arrow::Type::DOUBLE: return visit(double(), with_marks(marks, number));
    case arrow::Type::FIXED_SIZE_BINARY: return visit(Uuid(), parse_uuid);
    case arrow::Type::DECIMAL128: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      return visit(arrow::Decimal128(),
                   with_marks(marks, [&](std::string_view text, arrow::Decimal128& value) {
                     return parse_decimal(text, decimal.precision(), decimal.scale(), value);
                   }));
    }
    case arrow::Type::DATE32:
      return visit(std::int32_t(),
                   [&](std::string_view text, std::int32_t& days) { return times.date(text, days); });
    case arrow::Type::TIMESTAMP:
      return visit(std::int64_t(),
                   [&, period = ZonePeriod()](std::string_view text, std::int64_t& value) mutable {
                     return times.timestamp(text, period, value);
                   });
    default: throw std::logic_error("no conversion from text to " + type.ToString());
  }
}

// A validity bitmap that costs nothing until the first null.
class Nulls {
 public:
  explicit Nulls(std::int64_t length) : length_(length) {}

  void add(std::int64_t row) {
    if (count_++ == 0) {
      bitmap_ = require(arrow::AllocateEmptyBitmap(length_));
      arrow::bit_util::SetBitsTo(bitmap_->mutable_data(), 0, length_, true);
    }
    arrow::bit_util::ClearBit(bitmap_->mutable_data(), row);
  }

  std::shared_ptr<arrow::Array> finish(const Type& type, arrow::BufferVector buffers) const {
    buffers.insert(buffers.begin(), bitmap_);
    return arrow::MakeArray(arrow::ArrayData::Make(type, length_, std::move(buffers), count_));
  }

 private:
  std::int64_t length_;
  std::int64_t count_ = 0;
  std::shared_ptr<arrow::Buffer> bitmap_;
};

// Two overlapping moves of fixed size cost less than a call to memcpy.
template <std::size_t Width>
bool copy_short(std::string_view text, char* out) {
  if (text.size() < Width || text.size() > 2 * Width) return false;
  std::memcpy(out, text.data(), Width);
  std::memcpy(out + text.size() - Width, text.data() + text.size() - Width, Width);
  return true;
}

std::shared_ptr<arrow::Array> copy_texts(TextCells cells, const Type& type) {
  const std::int64_t count = std::ssize(cells);
  std::int64_t total = 0;
  for (const std::string_view cell : cells) total += std::ssize(cell);
  if (total > std::numeric_limits<std::int32_t>::max()) {
    throw DataError(Problem{.what = "one batch of a column holds more than 2 GiB of text"});
  }
  const std::shared_ptr offsets =
      require(arrow::AllocateBuffer((count + 1) * std::int64_t{sizeof(std::int32_t)}));
  const std::shared_ptr bytes = require(arrow::AllocateBuffer(total));
  auto* const ends = offsets->mutable_data_as<std::int32_t>();
  char* const out = bytes->mutable_data_as<char>();
  Nulls nulls(count);
  std::int32_t end = ends[0] = 0;
  for (std::int64_t row = 0; row < count; ++row) {
    const std::string_view cell = cells[row];
    if (cell.data() == nullptr) {
      nulls.add(row);
    } else if (!copy_short<8>(cell, out + end) && !copy_short<4>(cell, out + end)) {
      std::memcpy(out + end, cell.data(), cell.size());
    }
    ends[row + 1] = end += static_cast<std::int32_t>(cell.size());
  }
  return nulls.finish(type, {offsets, bytes});
}

template <class Builder, class Value>
arrow::Status append_as(arrow::ArrayBuilder& builder, const Value& value) {
  return static_cast<Builder&>(builder).Append(value);
}

template <class Value>
arrow::Status append_converted(arrow::ArrayBuilder& builder, arrow::Type::type id, const Value& value) {
  if constexpr (std::is_same_v<Value, Uuid>) {
    return append_as<arrow::FixedSizeBinaryBuilder>(builder, value.data());
  } else if constexpr (std::is_same_v<Value, arrow::Decimal128>) {
    return append_as<arrow::Decimal128Builder>(builder, value);
  } else {
    if (id == arrow::Type::DATE32) return append_as<arrow::Date32Builder>(builder, value);
    if (id == arrow::Type::TIMESTAMP) return append_as<arrow::TimestampBuilder>(builder, value);
    return append_as<typename arrow::CTypeTraits<Value>::BuilderType>(builder, value);
  }
}

}  // namespace

std::vector<Problem> check_spelling(const Spelling& spelling) {
  std::vector<Problem> problems = check_time_spelling(spelling);
  const std::string& decimal = spelling.decimal_mark;
  const std::string& thousands = spelling.thousands_mark;
  if (!decimal.empty() && decimal != "." && decimal != ",") {
    problems.push_back(
        {.what = fmt::format("decimal_mark cannot be {}", quote(decimal)), .fix = R"(use "." or ",")"});
  }
  if (thousands == (decimal.empty() ? "." : decimal)) {
    problems.push_back({.what = fmt::format("thousands_mark {} is also the decimal mark", quote(thousands)),
                        .fix = fmt::format("set decimal_mark: \"{}\"", thousands == "." ? ',' : '.')});
  } else if (thousands.find_first_of("0123456789+-eE") != std::string::npos) {
    problems.push_back({.what = fmt::format("thousands_mark cannot be {}", quote(thousands)),
                        .fix = R"(use a mark such as ",", ".", " " or "'")"});
  }
  if (const std::string& blobs = spelling.blob_format;
      !blobs.empty() && blobs != "base64" && blobs != "hex") {
    problems.push_back(
        {.what = fmt::format("blob_format cannot be {}", quote(blobs)), .fix = "use base64 or hex"});
  }
  return problems;
}

struct Converter::Prepared {
  explicit Prepared(const Spelling& given) : spelling(given), marks(marks_of(spelling)), times(given) {}

  bool is_null_marker(std::string_view text) const {
    return std::ranges::any_of(spelling.null_values,
                               [&](const std::string& marker) { return marker == text; });
  }

  bool is_encoded(const arrow::DataType& type) const {
    return type.id() == arrow::Type::BINARY && !spelling.blob_format.empty();
  }

  // Trims the text of a type other than string or blob, and tells whether it is a value.
  bool trim_to_value(std::string_view& text) const {
    text = trim_blanks(text);
    return !text.empty() && (spelling.null_values.empty() || !is_null_marker(text));
  }

  // The loop of a load. `add_null` gets Parsed::ok for a null that is no fault.
  template <class Parse, class Value>
  [[gnu::flatten]] void parse_all(
      TextCells cells, Parse& parse, Value* values,
      const std::function<void(std::int64_t, std::string_view, Parsed)>& add_null) const {
    for (std::size_t row = 0; row < cells.size(); ++row) {
      std::string_view text = cells[row];
      Parsed parsed = Parsed::ok;
      if (trim_to_value(text)) [[likely]] {
        parsed = parse(text, values[row]);
        if (parsed == Parsed::ok) [[likely]]
          continue;
      }
      values[row] = {};
      add_null(static_cast<std::int64_t>(row), text, parsed);
    }
  }

  Spelling spelling;
  NumberMarks marks;
  TimeParser times;
};

Converter::Converter(const Spelling& spelling) {
  if (auto problems = check_spelling(spelling); !problems.empty()) throw UsageError(std::move(problems));
  prepared_ = std::make_shared<const Prepared>(spelling);
}

const Spelling& Converter::spelling() const { return prepared_->spelling; }

bool Converter::is_null_marker(std::string_view text) const { return prepared_->is_null_marker(text); }

std::shared_ptr<arrow::Array> Converter::convert(TextCells cells, const Type& type, int request,
                                                 std::vector<RowFault>& faults) const {
  if (prepared_->is_encoded(*type)) {
    arrow::BinaryBuilder blobs;
    for (const std::string_view cell : cells) {
      if (cell.data() == nullptr) {
        require(blobs.AppendNull());
      } else if (auto fault = append(cell, blobs)) {
        faults.push_back({blobs.length() - 1, request, std::move(fault->what), std::move(fault->fix)});
      }
    }
    return require(blobs.Finish());
  }
  if (is_text(*type)) return copy_texts(cells, type);
  return with_parser(*type, prepared_->marks, prepared_->times, [&]<class Value>(Value, auto parse) {
    const std::int64_t count = std::ssize(cells);
    const std::shared_ptr buffer = require(arrow::AllocateBuffer(count * std::int64_t{sizeof(Value)}));
    Nulls nulls(count);
    const auto add_null = [&](std::int64_t row, std::string_view text, Parsed why) {
      nulls.add(row);
      if (why == Parsed::ok) return;
      ValueFault fault = explain_fault(text, *type, why, prepared_->spelling);
      faults.push_back({row, request, std::move(fault.what), std::move(fault.fix)});
    };
    prepared_->parse_all(cells, parse, buffer->mutable_data_as<Value>(), add_null);
    if constexpr (std::is_same_v<Value, bool>) {
      return nulls.finish(type, {require(arrow::internal::BytesToBits({buffer->data(), cells.size()}))});
    } else {
      return nulls.finish(type, {buffer});
    }
  });
}

std::optional<ValueFault> Converter::append(std::string_view text, arrow::ArrayBuilder& builder) const {
  const Type type = builder.type();
  std::optional<ValueFault> fault;
  if (prepared_->is_encoded(*type)) {
    const std::string& format = prepared_->spelling.blob_format;
    const auto bytes = decode_blob(trim_blanks(text), format);
    require(bytes ? append_as<arrow::BinaryBuilder>(builder, *bytes) : builder.AppendNull());
    if (!bytes)
      fault = {fmt::format("cannot read {} as {}", quote(text), format), "check the source's blob_format"};
  } else if (is_text(*type)) {
    require(append_as<arrow::BinaryBuilder>(builder, text));
  } else if (!prepared_->trim_to_value(text)) {
    require(builder.AppendNull());
  } else {
    require(with_parser(*type, prepared_->marks, prepared_->times, [&](auto value, auto parse) {
      const Parsed parsed = parse(text, value);
      if (parsed == Parsed::ok) return append_converted(builder, type->id(), value);
      fault = explain_fault(text, *type, parsed, prepared_->spelling);
      return builder.AppendNull();
    }));
  }
  return fault;
}

bool Converter::accepts(std::string_view text, const arrow::DataType& type) const {
  if (prepared_->is_encoded(type))
    return decode_blob(trim_blanks(text), prepared_->spelling.blob_format).has_value();
  if (is_text(type) || !prepared_->trim_to_value(text)) return true;
  return with_parser(type, prepared_->marks, prepared_->times,
                     [&](auto value, auto parse) { return parse(text, value) == Parsed::ok; });
}

void keep_first_faults(std::vector<RowFault>& faults) {
  std::ranges::stable_sort(faults, {}, &RowFault::row);
  faults.erase(std::ranges::unique(faults, {}, &RowFault::row).begin(), faults.end());
}

}  // namespace edgemill
