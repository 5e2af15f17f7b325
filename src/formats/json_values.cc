// Works a column at a time: the items of all lists, or one field of all records, are converted together.
#include "formats/json_values.h"

#include <algorithm>

#include <arrow/array.h>
#include <arrow/array/util.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "core/nested_arrays.h"
#include "formats/json_infer.h"

namespace edgemill {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;
using Faults = std::vector<RowFault>;

// Which names a key stands for.
class KeyMatcher {
 public:
  struct Match {
    std::string_view key;
    std::vector<std::size_t> names;
    bool is_exact = false;
  };

  explicit KeyMatcher(const std::vector<std::string>& names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      exact_[names[i]].push_back(i);
      folded_[fold_name(names[i])].push_back(i);
    }
  }

  // Most objects have the keys of the one before, in the same order.
  const Match& match(std::size_t position, std::string_view key) {
    if (position < recent_.size() && recent_[position].key == key) return recent_[position];
    position = std::min(position, max_json_columns);
    if (position == recent_.size()) recent_.emplace_back();
    Match& found = recent_[position];
    found.key = key;
    found.names.clear();
    const auto exact = exact_.find(key);
    found.is_exact = exact != exact_.end();
    if (found.is_exact) {
      found.names = exact->second;
    } else if (const auto folded = folded_.find(fold_name(key)); folded != folded_.end()) {
      found.names = folded->second;
    }
    return found;
  }

 private:
  std::unordered_map<std::string_view, std::vector<std::size_t>> exact_;
  std::unordered_map<std::string, std::vector<std::size_t>> folded_;
  std::vector<Match> recent_;
};

std::vector<std::string_view> split_list(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> items;
  while (true) {
    const auto end = text.find(separator);
    items.push_back(trim_json(text.substr(0, end)));
    if (end == std::string_view::npos) return items;
    text.remove_prefix(end + separator.size());
  }
}

class ColumnConverter {
 public:
  ColumnConverter(JsonTree& tree, const Converter& converter) : tree_(tree), converter_(converter) {}

  // The faults' `request` is left to the caller.
  ArrayPointer convert(std::vector<JsonIndex> values, const Type& type, Faults& faults) {
    switch (type->id()) {
      case arrow::Type::NA: return std::make_shared<arrow::NullArray>(values.size());
      case arrow::Type::LIST:
      case arrow::Type::MAP:
      case arrow::Type::STRUCT: break;
      default: return scalars(values, type, faults);
    }
    for (std::size_t row = 0; row < values.size(); ++row) {
      values[row] = as_container(values[row], *type, static_cast<std::int64_t>(row), faults);
    }
    return type->id() == arrow::Type::STRUCT ? records(values, type, faults) : lists(values, type, faults);
  }

 private:
  ArrayPointer scalars(const std::vector<JsonIndex>& values, const Type& type, Faults& faults) {
    const bool is_text = type->id() == arrow::Type::STRING || type->id() == arrow::Type::BINARY;
    const bool has_null_markers = !converter_.spelling().null_values.empty();
    // A JSON number has a decimal point, whatever the source's strings have.
    const bool needs_comma = !is_text && converter_.spelling().decimal_mark == ",";
    std::vector<std::string_view> cells(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const JsonValue& value = tree_[values[row]];
      if (value.kind == JsonKind::null || (has_null_markers && converter_.is_null_marker(value.text)))
        continue;
      cells[row] = value.text;
      if (value.kind == JsonKind::array || value.kind == JsonKind::object) {
        cells[row] = tree_.minified(values[row]);
      } else if (needs_comma && value.kind == JsonKind::number) {
        std::string respelt(value.text);
        std::ranges::replace(respelt, '.', ',');
        cells[row] = tree_.keep(respelt);
      }
    }
    return converter_.convert(cells, type, 0, faults);
  }

  // The array or object that the value is or spells, or else `absent`.
  JsonIndex as_container(JsonIndex index, const arrow::DataType& type, std::int64_t row, Faults& faults) {
    const bool is_list = type.id() == arrow::Type::LIST;
    const std::string_view text = trim_json(tree_[index].text);
    const std::string& separator = converter_.spelling().list_separator;
    std::string cause;
    if (tree_[index].kind == JsonKind::string) {
      if (text.empty() || converter_.is_null_marker(text)) return JsonTree::absent;
      if (text.starts_with('[') || text.starts_with('{') || text == "null") {
        auto parsed = tree_.parse_copy(text);
        cause = std::move(parsed.fault);
        if (cause.empty()) index = parsed.root;
      } else if (is_list && !separator.empty()) {
        index = tree_.add_strings(text, split_list(text, separator));
      }
    } else if (is_list && !separator.empty() && tree_[index].kind == JsonKind::number) {
      index = tree_.add_strings(text, {text});
    }
    const JsonKind kind = tree_[index].kind;
    if (kind == (is_list ? JsonKind::array : JsonKind::object)) return index;
    if (kind == JsonKind::null) return JsonTree::absent;
    faults.push_back(
        {.row = row,
         .what = fmt::format("cannot read {} as {}{}{}", quote(text), type_name(type),
                             cause.empty() ? "" : ": ", cause),
         .fix = is_list
                    ? R"(write a JSON array such as ["a", "b"], or declare list_separator for text like a|b)"
                    : R"(write a JSON object such as {"key": "value"})"});
    return JsonTree::absent;
  }

  // Also maps, which are lists of entries.
  ArrayPointer lists(const std::vector<JsonIndex>& values, const Type& type, Faults& faults) {
    ListShape shape;
    std::vector<JsonIndex> items;
    for (const JsonIndex value : values) {
      tree_.for_each_child(value, [&](JsonIndex item) { items.push_back(item); });
      shape.add_row(value != JsonTree::absent, std::ssize(items));
    }
    Faults item_faults;
    ArrayPointer result;
    if (type->id() == arrow::Type::MAP) {
      const auto& map = static_cast<const arrow::MapType&>(*type);
      std::vector<std::string_view> key_texts(items.size());
      std::ranges::transform(items, key_texts.begin(), [&](JsonIndex item) { return tree_[item].key; });
      const auto keys = converter_.convert(key_texts, map.key_type(), 0, item_faults);
      const auto entries = convert(std::move(items), map.item_type(), item_faults);
      result = make_map(type, shape, keys, entries, item_faults);
    } else {
      result = make_list(type, shape, convert(std::move(items), type->field(0)->type(), item_faults));
    }
    shape.raise_faults(std::move(item_faults), faults);
    return result;
  }

  ArrayPointer records(const std::vector<JsonIndex>& values, const Type& type, Faults& faults) {
    std::vector<std::string> names;
    for (const auto& field : type->fields()) names.push_back(field->name());
    auto members = find_members(tree_, values, names);
    std::vector<bool> is_valid(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) is_valid[row] = values[row] != JsonTree::absent;
    return make_record(type, is_valid, faults, [&](int field, Faults& field_faults) {
      return convert(std::move(members[field]), type->field(field)->type(), field_faults);
    });
  }

  JsonTree& tree_;
  const Converter& converter_;
};

}  // namespace

std::shared_ptr<arrow::Array> convert_json(TextCells cells, const Type& type, const Converter& converter,
                                           int request, std::vector<RowFault>& faults) {
  JsonTree tree;
  std::vector<JsonIndex> values(cells.size());
  std::ranges::transform(cells, values.begin(), [&](std::string_view cell) {
    return cell.data() == nullptr ? JsonTree::absent : tree.add_string(cell);
  });
  return convert_values(tree, std::move(values), type, converter, request, faults);
}

std::shared_ptr<arrow::Array> convert_values(JsonTree& tree, std::vector<JsonIndex> values, const Type& type,
                                             const Converter& converter, int request,
                                             std::vector<RowFault>& faults) {
  Faults found;
  auto array = ColumnConverter(tree, converter).convert(std::move(values), type, found);
  add_faults(std::move(found), request, faults);
  return array;
}

std::vector<std::vector<JsonIndex>> find_members(const JsonTree& tree, std::span<const JsonIndex> objects,
                                                 const std::vector<std::string>& names,
                                                 std::vector<std::string>* other_keys) {
  constexpr std::size_t most_other_keys = 8;
  enum class Found : std::uint8_t { nothing, folded, exact };
  std::vector members(names.size(), std::vector(objects.size(), JsonTree::absent));
  std::vector<Found> found;
  KeyMatcher matcher(names);
  for (std::size_t row = 0; row < objects.size(); ++row) {
    found.assign(names.size(), Found::nothing);
    std::size_t position = 0;
    tree.for_each_child(objects[row], [&](JsonIndex child) {
      const auto& match = matcher.match(position++, tree[child].key);
      if (match.names.empty() && other_keys != nullptr && other_keys->size() < most_other_keys &&
          std::ranges::count(*other_keys, tree[child].key) == 0) {
        other_keys->emplace_back(tree[child].key);
      }
      for (const std::size_t name : match.names) {
        if (!match.is_exact && found[name] == Found::exact) continue;
        JsonIndex& member = members[name][row];
        const bool is_rival =
            !match.is_exact && found[name] == Found::folded && tree[member].key != match.key;
        member = is_rival ? JsonTree::absent : child;
        found[name] = match.is_exact ? Found::exact : Found::folded;
      }
    });
  }
  return members;
}

}  // namespace edgemill
