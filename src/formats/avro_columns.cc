#include "formats/avro_columns.h"

#include <algorithm>
#include <utility>

#include <arrow/api.h>
#include <arrow/util/string.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/cast.h"
#include "core/names.h"
#include "formats/avro_json.h"
#include "formats/text_input.h"

namespace edgemill::avro {

struct ColumnBuilder::Shape {
  const Node* node;
  Type type;
  std::vector<Shape> parts;  // a record's fields, a union's branches but null, or the items
  std::size_t width = 1;     // how many columns a null fills
  bool is_json = false;      // a record within itself
};

namespace {

using Shape = ColumnBuilder::Shape;

Type scalar_type(const Node& node) {
  const std::int64_t units = units_per_second(node);
  if (units != 0 && node.logical.starts_with("time-")) return arrow::utf8();
  if (units != 0) {
    const auto unit = units == 1000        ? arrow::TimeUnit::MILLI
                      : units == 1'000'000 ? arrow::TimeUnit::MICRO
                                           : arrow::TimeUnit::NANO;
    return arrow::timestamp(unit, node.logical.starts_with("local") ? "" : "UTC");
  }
  if (is_decimal(node))
    return node.precision <= 38 ? arrow::decimal128(node.precision, node.scale)
                                : arrow::decimal256(node.precision, node.scale);
  switch (node.kind) {
    case Kind::boolean: return arrow::boolean();
    case Kind::int32: return node.logical == "date" ? arrow::date32() : arrow::int32();
    case Kind::int64: return arrow::int64();
    case Kind::float32: return arrow::float32();
    case Kind::float64: return arrow::float64();
    case Kind::bytes: return arrow::binary();
    case Kind::fixed: return node.logical == "uuid" && node.size == 16 ? arrow::utf8() : arrow::binary();
    default: return arrow::utf8();
  }
}

class Shaper {
 public:
  Shape shape(const Node& node) {
    constexpr std::size_t deepest = 200;
    if (++columns_ > max_columns || open_.size() > deepest)
      throw UsageError(Problem{
          .what = fmt::format("the schema unfolds to over {} columns or {} levels", max_columns, deepest)});
    const bool is_empty = node.kind == Kind::record && node.fields.empty();
    if (is_empty || (node.kind == Kind::record && std::ranges::count(open_, &node) > 0))
      return {&node, arrow::utf8(), {}, 1, true};
    open_.push_back(&node);
    Shape made{&node, scalar_type(node)};
    arrow::FieldVector fields;
    const auto add = [&](const std::string& name, const Node& part) {
      const bool is_taken =
          std::ranges::any_of(fields, [&](const auto& field) { return field->name() == name; });
      fields.push_back(arrow::field(is_taken ? part.name : name, made.parts.emplace_back(shape(part)).type));
    };
    for (const Field& field : node.fields)
      fields.push_back(arrow::field(field.name, made.parts.emplace_back(shape(*field.type)).type));
    for (const Node* branch : node.branches) {
      if (branch->kind != Kind::null) add(short_name(*branch), *branch);
    }
    if (node.items != nullptr) {
      const Type items = made.parts.emplace_back(shape(*node.items)).type;
      made.type = node.kind == Kind::map ? arrow::map(arrow::utf8(), items) : arrow::list(items);
    } else if (!fields.empty()) {
      made.type =
          node.kind == Kind::choice && fields.size() == 1 ? fields[0]->type() : arrow::struct_(fields);
    }
    if (node.items == nullptr)
      for (const Shape& part : made.parts) made.width += part.width;
    open_.pop_back();
    return made;
  }

 private:
  std::vector<const Node*> open_;
  std::size_t columns_ = 0;
};

template <class Builder, class... Values>
void add(arrow::ArrayBuilder& builder, Values... values) {
  require(static_cast<Builder&>(builder).Append(values...));
}

void add_text(arrow::ArrayBuilder& builder, std::string_view text) {
  add<arrow::BinaryBuilder>(builder, text);
}

void read_whole(const Shape& shape, std::int64_t value, Input& input, arrow::ArrayBuilder& builder) {
  switch (shape.type->id()) {
    case arrow::Type::INT32: return add<arrow::Int32Builder>(builder, static_cast<std::int32_t>(value));
    case arrow::Type::DATE32: return add<arrow::Date32Builder>(builder, static_cast<std::int32_t>(value));
    case arrow::Type::INT64: return add<arrow::Int64Builder>(builder, value);
    case arrow::Type::TIMESTAMP: return add<arrow::TimestampBuilder>(builder, value);
    default: break;
  }
  const std::int64_t units = units_per_second(*shape.node);
  const std::int64_t seconds = value / units;
  if (value < 0 || seconds >= 86'400) input.fail("a time is outside the day");
  add_text(builder, fmt::format("{:02}:{:02}:{:02}.{:0{}}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                                value % units, units == 1000 ? 3 : 6));
}

void read_bytes(const Shape& shape, std::string_view bytes, Input& input, arrow::ArrayBuilder& builder) {
  const arrow::Type::type id = shape.type->id();
  if (id == arrow::Type::BINARY) return add_text(builder, bytes);
  if (id == arrow::Type::STRING) {
    std::string digits = fold_name(arrow::HexEncode(bytes));
    for (const std::size_t at : {20, 16, 12, 8}) digits.insert(at, "-");
    return add_text(builder, digits);
  }
  constexpr std::size_t widest = 32;
  while (bytes.size() > widest && bytes[0] == ((bytes[1] & 0x80) != 0 ? '\xFF' : '\0'))
    bytes.remove_prefix(1);
  const auto value =
      arrow::Decimal256::FromBigEndian(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                       static_cast<std::int32_t>(std::min(bytes.size(), widest + 1)));
  if (!value.ok() || !value->FitsInPrecision(shape.node->precision))
    input.fail(fmt::format("a decimal does not have 1 to {} digits", shape.node->precision));
  if (id == arrow::Type::DECIMAL256) return add<arrow::Decimal256Builder>(builder, *value);
  const auto words = value->little_endian_array();
  add<arrow::Decimal128Builder>(builder, arrow::Decimal128(static_cast<std::int64_t>(words[1]), words[0]));
}

void read(const Shape& shape, Input& input, arrow::ArrayBuilder& builder, int depth);

void read_union(const Shape& shape, Input& input, arrow::ArrayBuilder& builder, int depth) {
  const Node* chosen = shape.node->branches[input.branch(*shape.node)];
  input.spend(sizeof(std::int64_t) *
              (chosen->kind == Kind::null || shape.parts.size() > 1 ? shape.width : 0));
  if (chosen->kind == Kind::null) return require(builder.AppendNull());
  if (shape.parts.size() == 1) return read(shape.parts[0], input, builder, depth);
  add<arrow::StructBuilder>(builder);
  for (int i = 0; const Shape& part : shape.parts) {
    arrow::ArrayBuilder& child = *builder.child(i++);
    part.node == chosen ? read(part, input, child, depth) : require(child.AppendNull());
  }
}

void read(const Shape& shape, Input& input, arrow::ArrayBuilder& builder, int depth) {
  const Node& node = *shape.node;
  if (shape.is_json) {
    std::string json;
    append_as_json(json, node, input, depth);
    return add_text(builder, json);
  }
  input.visit(depth++);
  switch (node.kind) {
    case Kind::null: return require(builder.AppendNull());
    case Kind::boolean: return add<arrow::BooleanBuilder>(builder, input.boolean());
    case Kind::int32: return read_whole(shape, input.int32(), input, builder);
    case Kind::int64: return read_whole(shape, input.int64(), input, builder);
    case Kind::float32: return add<arrow::FloatBuilder>(builder, input.real<float>());
    case Kind::float64: return add<arrow::DoubleBuilder>(builder, input.real<double>());
    case Kind::string: return add_text(builder, input.bytes());
    case Kind::bytes: return read_bytes(shape, input.bytes(), input, builder);
    case Kind::fixed: return read_bytes(shape, input.take(node.size), input, builder);
    case Kind::enumeration: {
      const std::string& symbol = node.symbols[input.symbol(node)];
      input.spend(symbol.size());
      return add_text(builder, symbol);
    }
    case Kind::choice: return read_union(shape, input, builder, depth);
    case Kind::record:
      add<arrow::StructBuilder>(builder);
      for (int i = 0; const Shape& part : shape.parts) read(part, input, *builder.child(i++), depth);
      return;
    case Kind::array:
      add<arrow::ListBuilder>(builder);
      return input.items([&] {
        read(shape.parts[0], input, *static_cast<arrow::ListBuilder&>(builder).value_builder(), depth);
      });
    case Kind::map: {
      auto& entries = static_cast<arrow::MapBuilder&>(builder);
      require(entries.Append());
      input.items([&] {
        add_text(*entries.key_builder(), input.bytes());
        read(shape.parts[0], input, *entries.item_builder(), depth);
      });
    }
  }
}

}  // namespace

std::int64_t units_per_second(const Node& type) {
  if (type.kind == Kind::int32) return type.logical == "time-millis" ? 1000 : 0;
  if (type.kind != Kind::int64 || type.logical.empty()) return 0;
  const std::string_view name =
      std::string_view(type.logical).substr(type.logical.starts_with("local-") ? 6 : 0);
  if (name == "timestamp-micros" || type.logical == "time-micros") return 1'000'000;
  return name == "timestamp-millis" ? 1000 : name == "timestamp-nanos" ? 1'000'000'000 : 0;
}

bool is_decimal(const Node& type) {
  return type.logical == "decimal" && (type.kind == Kind::bytes || type.kind == Kind::fixed) &&
         type.precision > 0 && type.precision <= 76 && type.scale <= type.precision;
}

std::map<std::string, Type> field_types(const Node& record) {
  const std::function<bool(const Shape&)> is_plain = [&](const Shape& shape) {
    return !shape.is_json && (shape.node->kind != Kind::choice || shape.parts.size() == 1) &&
           std::ranges::all_of(shape.parts, is_plain);
  };
  std::map<std::string, Type> types;
  for (const Field& field : record.fields) {
    if (const Shape shape = Shaper().shape(*field.type); is_plain(shape))
      types[fold_name(field.name)] = nearest_type(*shape.type);
  }
  return types;
}

ColumnBuilder::ColumnBuilder(const Node& type)
    : shape_(std::make_unique<Shape>(Shaper().shape(type))),
      builder_(require(arrow::MakeBuilder(shape_->type))) {}
ColumnBuilder::ColumnBuilder(ColumnBuilder&&) noexcept = default;
ColumnBuilder::~ColumnBuilder() = default;

const Type& ColumnBuilder::type() const { return shape_->type; }
std::size_t ColumnBuilder::width() const { return shape_->width; }
void ColumnBuilder::append(Input& input) { read(*shape_, input, *builder_, 0); }
void ColumnBuilder::append_null() { require(builder_->AppendNull()); }
std::shared_ptr<arrow::Array> ColumnBuilder::finish() { return require(builder_->Finish()); }

}  // namespace edgemill::avro
