#include "rules/value_type.h"

#include <arrow/type.h>

#include "rules/decimal.h"
#include "rules/value_text.h"

namespace edgemill::rules {

ValueType ValueType::of(const Value& constant) {
  if (constant.is_null()) return {};
  const bool is_words = constant.kind == Kind::text && constant.size > 0 && !Decimal::parse(constant.text());
  return {rules::kinds(constant.kind), constant.kind == Kind::decimal ? constant.scale : 0, is_words};
}

ValueType ValueType::of(const arrow::DataType& column) {
  switch (column.id()) {
    case arrow::Type::NA: return any();
    case arrow::Type::BOOL: return {rules::kinds(Kind::boolean)};
    case arrow::Type::INT32:
    case arrow::Type::INT64: return {rules::kinds(Kind::integer)};
    case arrow::Type::FLOAT:
    case arrow::Type::DOUBLE: return {rules::kinds(Kind::real)};
    case arrow::Type::DECIMAL128:
      return {rules::kinds(Kind::decimal), static_cast<const arrow::DecimalType&>(column).scale()};
    case arrow::Type::BINARY: return {rules::kinds(Kind::blob)};
    case arrow::Type::DATE32: return {rules::kinds(Kind::date)};
    case arrow::Type::TIMESTAMP: return {rules::kinds(Kind::timestamp)};
    case arrow::Type::LIST:
      return list_of(of(*column.field(0)->type()), is_set(column) ? Kind::set : Kind::list);
    case arrow::Type::MAP:
      return list_of(of(*static_cast<const arrow::MapType&>(column).item_type()), Kind::map);
    case arrow::Type::STRUCT: {
      ValueType record{rules::kinds(Kind::map)};
      for (const auto& field : column.fields()) {
        record.names.push_back(field->name());
        record.items.push_back(of(*field->type()));
      }
      return record;
    }
    default: return {rules::kinds(Kind::text)};
  }
}

ValueType ValueType::list_of(ValueType item, Kind kind) {
  // Rules such as x = [x] would otherwise make types of any depth.
  constexpr int deepest = 8;
  int depth = 0;
  for (const ValueType* inner = &item; !inner->items.empty(); inner = inner->items.data()) ++depth;
  return {.kinds = rules::kinds(kind), .items = {depth < deepest ? std::move(item) : any()}};
}

ValueType ValueType::item() const {
  ValueType all = may_be(collections) && items.empty() ? any() : ValueType();
  for (const ValueType& each : items) all = unite(all, each);
  return all;
}

Type ValueType::column_type() const {
  using enum Kind;
  if (is_only(rules::kinds(text))) return arrow::utf8();
  if (is_only(rules::kinds(boolean))) return arrow::boolean();
  if (is_only(rules::kinds(integer))) return arrow::int64();
  if (is_only(rules::kinds(integer, decimal)))
    return scale == any_scale || scale > 38 ? nullptr : arrow::decimal128(38, scale);
  if (is_only(numbers)) return arrow::float64();
  if (is_only(rules::kinds(blob))) return arrow::binary();
  if (is_only(times)) return may_be(rules::kinds(timestamp)) ? timestamp_type() : arrow::date32();
  if (!names.empty() && is_only(rules::kinds(map))) {
    arrow::FieldVector fields;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!fields.emplace_back(arrow::field(names[i], items[i].column_type()))->type()) return nullptr;
    }
    return arrow::struct_(fields);
  }
  const Type inner = items.empty() ? nullptr : item().column_type();
  if (!inner) return nullptr;
  if (is_only(rules::kinds(map))) return arrow::map(arrow::utf8(), inner);
  if (is_only(rules::kinds(set))) return set_type(inner);
  return is_only(rules::kinds(list, set)) ? arrow::list(inner) : nullptr;
}

ValueType unite(const ValueType& one, const ValueType& other) {
  if (one.kinds == 0 || one == other) return other;
  if (other.kinds == 0) return one;
  const auto has_digits = [](const ValueType& type) {
    return type.may_be(kinds(Kind::text)) && !type.is_words;
  };
  const auto has_unknown_items = [](const ValueType& type) {
    return type.may_be(collections) && type.items.empty();
  };
  ValueType both{one.kinds | other.kinds, std::min(one.scale, other.scale) < 0
                                              ? ValueType::any_scale
                                              : std::max(one.scale, other.scale)};
  both.is_words = both.may_be(kinds(Kind::text)) && !has_digits(one) && !has_digits(other);
  if (both.may_be(collections) && !has_unknown_items(one) && !has_unknown_items(other))
    both.items = {unite(one.item(), other.item())};
  return both;
}

std::string describe(Kinds some) {
  std::string text;
  if ((some & numbers) == numbers) {
    text = "a number";
    some &= ~numbers;
  }
  for (int kind = 1; kind <= static_cast<int>(Kind::map); ++kind) {
    if ((some >> kind & 1) == 0) continue;
    if (!text.empty()) text += " or ";
    text += kind_name(static_cast<Kind>(kind));
  }
  return text.empty() ? "null" : text;
}

}  // namespace edgemill::rules
