#include "query/result_rows.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include <arrow/api.h>
#include <arrow/extension_type.h>
#include <fmt/format.h>
#include <simdjson.h>
#include <unistd.h>

#include "core/arrow_status.h"
#include "core/convert.h"
#include "core/schema.h"
#include "formats/json_tree.h"
#include "store/tables.h"

namespace edgemill::query {
namespace {

const Converter& converter() {
  static const Converter plain({});
  return plain;
}

// In the order of Value::Kind, after null.
const arrow::FieldVector& kind_fields() {
  static const arrow::FieldVector fields = {
      arrow::field("integer", arrow::int64()), arrow::field("real", arrow::float64()),
      arrow::field("text", arrow::utf8()), arrow::field("blob", arrow::binary())};
  return fields;
}

bool fits(const Value& value, const arrow::DataType& type) {
  if (type.id() == arrow::Type::BOOL)
    return value.kind == Value::integer && (value.whole == 0 || value.whole == 1);
  if (value.kind == Value::blob || (value.kind == Value::text && value.bytes.empty())) return false;
  if (type.id() == arrow::Type::EXTENSION)
    return value.kind == Value::text && JsonTree().parse_copy(value.bytes).fault.empty();
  return converter().accepts(text_of(value), type);
}

void append(arrow::ArrayBuilder& builder, arrow::Type::type id, const Value& value) {
  if (value.kind == Value::null) return require(builder.AppendNull());
  switch (id) {
    case arrow::Type::BOOL:
      return require(static_cast<arrow::BooleanBuilder&>(builder).Append(value.whole != 0));
    case arrow::Type::INT64: return require(static_cast<arrow::Int64Builder&>(builder).Append(value.whole));
    case arrow::Type::DOUBLE:
      return require(static_cast<arrow::DoubleBuilder&>(builder).Append(
          value.kind == Value::real ? value.number : static_cast<double>(value.whole)));
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
    case arrow::Type::EXTENSION:
      return require(static_cast<arrow::BinaryBuilder&>(builder).Append(value.bytes));
    case arrow::Type::DENSE_UNION: {
      const int child = value.kind - Value::integer;
      require(static_cast<arrow::DenseUnionBuilder&>(builder).Append(static_cast<std::int8_t>(child)));
      return append(*builder.child(child), kind_fields()[child]->type()->id(), value);
    }
    default: converter().append(text_of(value), builder);
  }
}

// A value is its kind, eight bytes of a number or a length, and any text.
Value take_value(std::string_view& stored) {
  Value value{static_cast<Value::Kind>(stored[0])};
  std::memcpy(&value.whole, &stored[1], sizeof value.whole);
  value.number = std::bit_cast<double>(value.whole);
  stored.remove_prefix(1 + sizeof value.whole);
  if (value.kind >= Value::text) value.bytes = stored.substr(0, value.whole);
  stored.remove_prefix(value.bytes.size());
  return value;
}

[[noreturn]] void fail_spilling() {
  throw IoError(
      Problem{.what = fmt::format("cannot keep the result in a temporary file: {}", std::strerror(errno)),
              .fix = "set TMPDIR to a folder with room"});
}

}  // namespace

Type ResultRows::Column::type() const {
  constexpr unsigned numbers = 1 << Value::integer | 1 << Value::real;
  if (declared) return declared;
  if (kinds == 0) return arrow::utf8();
  if (std::has_single_bit(kinds)) return kind_fields()[std::countr_zero(kinds) - Value::integer]->type();
  return kinds == numbers && !has_wide_integer ? arrow::float64() : arrow::dense_union(kind_fields());
}

void ResultRows::add_column(const std::string& name, Type declared) {
  std::string unique = name;
  for (int n = 1; find_named(columns_, unique) != nullptr; ++n) unique = fmt::format("{}:{}", name, n);
  columns_.push_back({unique, std::move(declared)});
}

void ResultRows::add(const Value& value) {
  constexpr std::size_t batch_bytes = 2 << 20;
  constexpr std::int64_t exact_limit = std::int64_t{1} << 53;
  if (value.kind == Value::text && !simdjson::validate_utf8(value.bytes))
    return add({.kind = Value::blob, .bytes = value.bytes});
  Column& column = columns_[next_column_];
  if (value.kind != Value::null) {
    column.kinds |= 1U << value.kind;
    column.has_wide_integer |= value.whole > exact_limit || value.whole < -exact_limit;
    if (column.declared && !fits(value, *column.declared)) column.declared = nullptr;
  }
  const std::int64_t head = value.kind == Value::real   ? std::bit_cast<std::int64_t>(value.number)
                            : value.kind >= Value::text ? std::ssize(value.bytes)
                                                        : value.whole;
  (latest_ += static_cast<char>(value.kind))
      .append(reinterpret_cast<const char*>(&head), sizeof head)
      .append(value.bytes);
  next_column_ = (next_column_ + 1) % columns_.size();
  if (next_column_ == 0 && latest_.size() >= batch_bytes) spill();
}

void ResultRows::spill() {
  if (!file_) {
    std::error_code error;
    std::string path = std::filesystem::temp_directory_path(error) / "edgemill-sql-XXXXXX";
    const int descriptor = error ? -1 : mkstemp(path.data());
    std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "w+");
    if (file == nullptr) fail_spilling();
    file_.reset(file, [](std::FILE* open) { std::fclose(open); });
    unlink(path.c_str());
  }
  const std::size_t size = latest_.size();
  if (std::fwrite(&size, sizeof size, 1, file_.get()) != 1 ||
      std::fwrite(latest_.data(), size, 1, file_.get()) != 1)
    fail_spilling();
  latest_.clear();
}

arrow::ArrayVector ResultRows::next_batch(const arrow::FieldVector& fields) {
  std::string bytes;
  if (std::size_t size = 0; file_ && std::fread(&size, sizeof size, 1, file_.get()) == 1) {
    bytes.resize(size);
    if (std::fread(bytes.data(), size, 1, file_.get()) != 1) fail_spilling();
  } else {
    if (file_ && std::ferror(file_.get()) != 0) fail_spilling();
    file_ = nullptr;
    bytes.swap(latest_);
  }
  if (bytes.empty()) return {};
  const auto is_json = [&](std::size_t i) { return fields[i]->type()->id() == arrow::Type::EXTENSION; };
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i)
    builders[i] = require(arrow::MakeBuilder(is_json(i) ? arrow::utf8() : fields[i]->type()));
  for (std::string_view rest = bytes; !rest.empty();) {
    for (std::size_t i = 0; i < fields.size(); ++i)
      append(*builders[i], fields[i]->type()->id(), take_value(rest));
  }
  arrow::ArrayVector arrays(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    arrays[i] = require(builders[i]->Finish());
    if (is_json(i)) arrays[i] = arrow::ExtensionType::WrapArray(fields[i]->type(), arrays[i]);
  }
  return arrays;
}

Table ResultRows::finish() && {
  if (file_ && std::fseek(file_.get(), 0, SEEK_SET) != 0) fail_spilling();
  arrow::FieldVector fields;
  for (const Column& column : columns_) fields.push_back(arrow::field(column.name, column.type()));
  return store::make_table(fields,
                           [rows = std::move(*this), fields]() mutable { return rows.next_batch(fields); });
}

}  // namespace edgemill::query
