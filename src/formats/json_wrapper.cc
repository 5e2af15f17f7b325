#include "formats/json_wrapper.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"
#include "edgemill/error.h"
#include "formats/json_tree.h"

namespace edgemill {
namespace {

using Names = std::set<std::string>;

struct Candidate {
  std::string path;  // such as response.docs
  JsonIndex array;
};

void find_arrays_of_objects(const JsonTree& tree, JsonIndex object, const std::string& prefix,
                            std::vector<Candidate>& found) {
  tree.for_each_child(object, [&](JsonIndex member) {
    const JsonValue& value = tree[member];
    if (value.kind == JsonKind::object) {
      find_arrays_of_objects(tree, member, fmt::format("{}{}.", prefix, value.key), found);
    } else if (value.end > member + 1 && tree[member + 1].kind == JsonKind::object) {
      found.push_back({prefix + std::string(value.key), member});
    }
  });
}

Names keys_of(const JsonTree& tree, JsonIndex object) {
  Names keys;
  tree.for_each_child(object, [&](JsonIndex member) { keys.insert(fold_name(tree[member].key)); });
  return keys;
}

bool overlap(const Names& a, const Names& b) {
  return std::ranges::any_of(a, [&](const std::string& name) { return b.contains(name); });
}

// Whether the object is a table written column by column, as {"a": {"0": 1}, "b": {"0": 2}} or {"a": [1, 2],
// "b": [3, 4]}.
bool is_by_columns(const JsonTree& tree, JsonIndex object) {
  std::size_t columns = 0;
  bool are_alike = true;
  tree.for_each_child(object, [&](JsonIndex member) {
    const JsonIndex size = tree[member].end - member;
    ++columns;
    are_alike = are_alike && size > 1 && size == tree[object + 1].end - (object + 1) &&
                tree[member + 1].kind < JsonKind::array && tree[member + 1].key == tree[object + 2].key;
  });
  // Objects are keyed by row number.
  const auto is_number = [](std::string_view key) {
    return key.find_first_not_of("0123456789") == std::string_view::npos;
  };
  return are_alike && columns > 1 && is_number(tree[object + 2].key);
}

}  // namespace

std::string_view find_wrapped_rows(std::string_view object, const std::vector<std::string>& wanted,
                                   const std::string& file, std::vector<std::string>& notes) {
  JsonTree tree;
  const JsonIndex root = tree.parse(object).root;
  std::vector<Candidate> candidates;
  find_arrays_of_objects(tree, root, "", candidates);
  if (is_by_columns(tree, root)) {
    notes.push_back(
        fmt::format("{}: its one object is read as one row, but looks like a table written by columns; "
                    R"(write an object for each row, as pandas does with orient="records")",
                    printable(file)));
  }
  if (candidates.empty()) return {};
  Names names;
  for (const std::string& name : wanted) {
    names.insert(fold_name(name));
    names.insert(fold_name(name.substr(0, name.find('.'))));
  }
  if (wanted.empty() && candidates.size() == 1) {
    // No job says yet what it wants. An object that has an id of its own is a row.
    names = keys_of(tree, candidates.front().array + 1);
    names.insert({"id", "_id"});
  }
  const Names own_keys = keys_of(tree, root);
  if (!wanted.empty()) {
    std::erase_if(candidates, [&](const Candidate& candidate) {
      return !overlap(keys_of(tree, candidate.array + 1), names);
    });
  }
  if (candidates.empty()) return {};
  const std::string advice = fmt::format(
      "for a row per item of {0}, add unfold: {0} to the mapping and write its columns as {0}.NAME",
      printable(candidates.front().path, 80));
  if (names.empty() || overlap(own_keys, names)) {
    // A job that unfolds the array, or that finds all it wants outside it, has made the choice.
    const bool is_meant = !wanted.empty() && std::ranges::all_of(wanted, [&](const std::string& name) {
      return own_keys.contains(fold_name(name.substr(0, name.find('.'))));
    });
    if (!is_meant)
      notes.push_back(fmt::format("{}: its one object is read as one row; {}", printable(file), advice));
    return {};
  }
  if (candidates.size() > 1) {
    throw DataError(
        Problem{.file = file,
                .what = fmt::format("the file is one object, and the rows could be in {} or in {}",
                                    quote(candidates[0].path), quote(candidates[1].path)),
                .fix = advice});
  }
  notes.push_back(
      fmt::format("{}: the rows are taken from the array {}", printable(file), quote(candidates[0].path)));
  return tree[candidates.front().array].text;
}

}  // namespace edgemill
