#include "formats/json_infer.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include "core/infer.h"
#include "core/names.h"
#include "core/parse.h"

namespace edgemill {
namespace {

using Values = std::vector<JsonIndex>;

// An object with more distinct keys than this is taken for a map.
constexpr std::size_t most_record_fields = 100;

// Whether float64 gives the number back as it is written.
bool fits_float(std::string_view number) {
  double value = 0;
  if (std::from_chars(number.begin(), number.end(), value).ec != std::errc()) return false;
  if (number.find_first_of(".eEnN") == std::string_view::npos) return std::abs(value) < 0x1p53;
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  const auto first = digits.find_first_not_of('0');
  return first == std::string::npos || digits.find_last_not_of('0') - first < 17;
}

bool fits_integer(std::string_view number) {
  std::int64_t value = 0;
  const auto result = std::from_chars(number.begin(), number.end(), value);
  return result.ec == std::errc() && result.ptr == number.end();
}

class Inference {
 public:
  Inference(const JsonTree& tree, const Converter& converter) : tree_(tree), converter_(converter) {}

  std::optional<std::vector<SourceColumn>> columns(const Values& objects) const {
    auto members = members_of(objects, max_json_columns);
    if (!members) return std::nullopt;
    std::vector<SourceColumn> result;
    for (Member& member : *members) result.push_back(column(member.key, std::move(member.values)));
    return result;
  }

 private:
  struct Member {
    std::string_view key;
    Values values;
  };

  // Keys that differ in letter case or padding are one member, unless some object has both. Nothing if there
  // are more than `most`.
  std::optional<std::vector<Member>> members_of(const Values& objects, std::size_t most) const {
    std::unordered_map<std::string, bool> has_rivals;
    for (const JsonIndex object : objects) {
      std::unordered_map<std::string, std::string_view> spellings;
      tree_.for_each_child(object, [&](JsonIndex child) {
        if (has_rivals.size() > most) return;
        const auto [place, is_new] = spellings.try_emplace(fold_name(tree_[child].key), tree_[child].key);
        has_rivals[place->first] |= place->second != tree_[child].key;
      });
    }
    std::vector<Member> members;
    std::unordered_map<std::string, std::size_t> places;
    for (const JsonIndex object : objects) {
      tree_.for_each_child(object, [&](JsonIndex child) {
        if (members.size() > most) return;
        const std::string_view key = tree_[child].key;
        const std::string folded = fold_name(key);
        const auto [place, is_new] =
            places.try_emplace(has_rivals[folded] ? std::string(key) : folded, members.size());
        if (is_new) members.push_back({key});
        members[place->second].values.push_back(child);
      });
    }
    return members.size() > most ? std::nullopt : std::optional(std::move(members));
  }

  Values children_of(const Values& parents) const {
    Values children;
    for (const JsonIndex parent : parents) {
      tree_.for_each_child(parent, [&](JsonIndex child) { children.push_back(child); });
    }
    return children;
  }

  SourceColumn column(std::string_view name, Values values) const {
    std::erase_if(values, [&](JsonIndex value) {
      return tree_[value].kind == JsonKind::null || converter_.is_null_marker(tree_[value].text);
    });
    SourceColumn result{.name = std::string(name), .type = arrow::utf8(), .inferred = true};
    const auto is_like_first = [&](JsonIndex value) { return tree_[value].kind == tree_[values[0]].kind; };
    if (values.empty() || !std::ranges::all_of(values, is_like_first)) return result;
    std::vector<std::string_view> texts(values.size());
    std::ranges::transform(values, texts.begin(), [&](JsonIndex value) { return tree_[value].text; });
    switch (tree_[values[0]].kind) {
      case JsonKind::boolean: result.type = arrow::boolean(); break;
      case JsonKind::number:
        if (std::ranges::all_of(texts, fits_integer)) {
          result.type = arrow::int64();
        } else if (std::ranges::all_of(texts, fits_float)) {
          result.type = arrow::float64();
        }
        break;
      case JsonKind::array: result.type = arrow::list(column(name, children_of(values)).type); break;
      case JsonKind::object: result.type = object_type(values); break;
      default: refine_strings(result, texts);
    }
    return result;
  }

  // JSON has numbers and booleans of its own, so a string that looks like one is meant as a string.
  void refine_strings(SourceColumn& result, TextCells texts) const {
    const SourceColumn guess = infer_column(result.name, texts, converter_);
    if (arrow::is_temporal(guess.type->id()) || guess.type->Equals(uuid_type())) result.type = guess.type;
    if (guess.ambiguity.find("_format") != std::string::npos) result.ambiguity = guess.ambiguity;
  }

  Type object_type(const Values& objects) const {
    auto members = members_of(objects, most_record_fields);
    const auto is_data = [](const Member& member) {
      return !member.key.empty() && is_digit(member.key.front());
    };
    if (!members || std::ranges::all_of(*members, is_data)) {
      return arrow::map(arrow::utf8(), column("", children_of(objects)).type);
    }
    arrow::FieldVector fields;
    for (Member& member : *members) {
      SourceColumn field = column(member.key, std::move(member.values));
      fields.push_back(arrow::field(std::move(field.name), field.type));
    }
    return arrow::struct_(fields);
  }

  const JsonTree& tree_;
  const Converter& converter_;
};

}  // namespace

std::optional<std::vector<SourceColumn>> infer_json_columns(const JsonTree& tree,
                                                            const std::vector<JsonIndex>& objects,
                                                            const Converter& converter) {
  return Inference(tree, converter).columns(objects);
}

}  // namespace edgemill
