// Lists, sets and maps. They never change: what would change one gives another.
#include <fmt/format.h>

#include "core/names.h"
#include "rules/define.h"
#include "rules/library.h"
#include "rules/text.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

using Map = Of<kinds(Kind::map)>;
using Sequence = Of<kinds(Kind::list, Kind::set)>;
using Sized = Of<collections | kinds(Kind::text, Kind::blob)>;

std::int64_t size_of(const Value& value) {
  if (value.kind == Kind::text) return count_characters(value.text());
  return value.kind == Kind::map ? value.size / 2 : value.size;
}

bool is_empty(const Value& value) {
  const bool is_number = (kinds(value.kind) & numbers) != 0;
  return is_number ? !is_true(value) : value.size == 0 && value.kind != Kind::boolean && !value.is_time();
}

// A map's keys, or its values.
Value every_other(Budget& budget, const Value& map, std::size_t first) {
  const auto items = budget.allocate<Value>(map.size / 2);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = map.items()[2 * i + first];
  return Budget::collection(Kind::list, items);
}

// A set keeps the first of equal members, and a map the last value of equal keys.
Value without_repeats(Budget& budget, Kind kind, std::span<Value> items) {
  if (kind == Kind::list) return Budget::collection(kind, items);
  Value kept{kind, 0, 0, {.first = items.data()}};
  for (std::size_t i = 0; i < items.size(); i += kind == Kind::map ? 2 : 1) {
    if (kind == Kind::set) {
      if (!has_member(kept, items[i], budget)) items[kept.size++] = items[i];
    } else if (const Value* entry = find_entry(kept, items[i], budget)) {
      items[entry - items.data()] = items[i + 1];
    } else {
      items[kept.size++] = items[i];
      items[kept.size++] = items[i + 1];
    }
  }
  return Budget::collection(kind, items.first(kept.size));
}

Value extended(Budget& budget, const Value& collection, std::initializer_list<Value> more) {
  const auto items = budget.allocate<Value>(collection.size + more.size());
  std::ranges::copy(more, std::ranges::copy(collection.items(), items.begin()).out);
  if (collection.kind != Kind::list && has_member(collection, *more.begin(), budget))
    return without_repeats(budget, collection.kind, items);
  return Budget::collection(collection.kind, items);
}

ValueType extended_type(Operands operands) {
  const ValueType& before = operands[0].type;
  ValueType type = ValueType::list_of(unite(before.item(), operands.back().type));
  type.kinds = before.kinds & collections;
  return type;
}

ValueType entry_type(Operands operands) {
  const ValueType& type = operands[0].type;
  const auto& key = operands[1].constant;
  if (!key || key->kind != Kind::text) return type.item();
  if (type.is_only(kinds(Kind::list)) && type.kinds != 0)
    throw RowError{"a list has no field " + quote(key->text()),
                   "its length is size(list), and its first item list[0]"};
  if (type.names.empty()) return type.item();
  const auto field = std::ranges::find(type.names, key->text());
  if (field != type.names.end()) return type.items[field - type.names.begin()];
  throw RowError{"there is no field " + quote(key->text()), suggest(key->text(), type.names, "fields")};
}

Value entry(Budget& budget, const Value& collection, const Value& key) {
  if (collection.kind == Kind::map) {
    const Value* found = find_entry(collection, key, budget);
    return found != nullptr ? *found : Value();
  }
  const std::int64_t index = to_integer(key);
  if (index >= 0 && index < collection.size) return collection.items()[index];
  throw RowError{fmt::format("a list of {} items has no item {}", collection.size, index),
                 "test size(list) first"};
}

Value range(Budget& budget, std::int64_t first, std::int64_t last) {
  const auto distance = static_cast<std::uint64_t>(std::max(first, last)) - std::min(first, last);
  const auto items = budget.allocate<Value>(std::min<std::uint64_t>(distance, Budget::most_bytes) + 1);
  for (std::int64_t i = 0; i < std::ssize(items); ++i)
    items[i] = Value::of(first < last ? first + i : first - i);
  return Budget::collection(Kind::list, items);
}

}  // namespace

Function collection_literal(Kind kind, std::size_t count) {
  const auto typing = [kind](Operands operands) {
    ValueType item;
    const std::size_t step = kind == Kind::map ? 2 : 1;
    for (std::size_t i = step - 1; i < operands.size(); i += step) item = unite(item, operands[i].type);
    return ValueType::list_of(item, kind);
  };
  return {kind_name(kind), std::vector<Parameter>(count), typing, [kind](Call& call) {
            for (; call.done < call.rows.size(); ++call.done) {
              const Row row = call.rows[call.done];
              const auto items = call.budget.allocate<Value>(call.arguments.size());
              for (std::size_t i = 0; i < items.size(); ++i) items[i] = call.arguments[i][row];
              call.results[row] = without_repeats(call.budget, kind, items);
            }
          }};
}

void define_collections(Definitions& all) {
  const auto items_type = [](Operands operands) { return ValueType::list_of(operands[0].type.item()); };
  all.add("size", [](Nullable value) { return size_of(value); });
  all.add("empty", [](Nullable value) { return is_empty(value); });
  all.add(".size", [](Sized value) { return size_of(value); });
  all.add(".isEmpty", [](Sized value) { return value.size == 0; });
  all.add("[]", entry_type, [](Budget& budget, Of<kinds(Kind::list, Kind::map)> collection, Any key) {
    return entry(budget, collection, key);
  });
  all.alias(".get", "[]");
  all.add("..", returns(ValueType::list_of({kinds(Kind::integer)})),
          [](Budget& budget, Number first, Number last) {
            return range(budget, to_integer(first), to_integer(last));
          });
  all.add(".contains", [](Budget& budget, Of<collections | kinds(Kind::text)> whole, Any part) {
    if (whole.is_collection()) return has_member(whole, part, budget);
    if (part.kind != Kind::text) refuse_kind(part, kinds(Kind::text));
    return find_text(whole.text(), part.text()) != Text::npos;
  });
  all.add(".containsKey", [](Budget& budget, Map map, Any key) { return has_member(map, key, budget); });
  all.add(".keySet", returns(ValueType::list_of({kinds(Kind::text)})),
          [](Budget& budget, Map map) { return every_other(budget, map, 0); });
  all.add(".values", items_type, [](Budget& budget, Map map) { return every_other(budget, map, 1); });
  all.add("for (:)", items_type, [](Budget& budget, Of<collections> collection) {
    return collection.kind == Kind::map ? every_other(budget, collection, 1)
                                        : Budget::collection(Kind::list, collection.items());
  });
  all.add(".add", extended_type, [](Budget& budget, Sequence sequence, Nullable item) {
    return extended(budget, sequence, {item});
  });
  all.add(".put", extended_type, [](Budget& budget, Map map, Any key, Nullable value) {
    return extended(budget, map, {key, value});
  });
}

}  // namespace edgemill::rules
