#include "pipeline/column_path.h"

#include <ranges>

#include <arrow/type.h>
#include <fmt/format.h>

#include "core/names.h"
#include "core/schema.h"

namespace edgemill::pipeline {
namespace {

// Takes the longest of `names` off the front of a dotted path, as a name may hold dots itself.
std::optional<std::size_t> take_name(const std::vector<std::string>& names, std::string_view& path) {
  for (std::size_t end = path.size(); end != std::string_view::npos && end > 0;
       end = path.rfind('.', end - 1)) {
    if (const auto found = find_name(names, path.substr(0, end))) {
      path.remove_prefix(std::min(end + 1, path.size()));
      return found;
    }
  }
  return std::nullopt;
}

std::string take_word(std::string_view& path) {
  std::string word(path.substr(0, path.find('.')));
  path.remove_prefix(std::min(word.size() + 1, path.size()));
  return word;
}

// Text may hold JSON of any shape.
bool is_opaque(const Type& type) { return type == nullptr || type->id() == arrow::Type::STRING; }

// A record's fields are a map's values, if they agree on a type.
Type entry_type(const Type& type) {
  if (is_opaque(type) || type->num_fields() == 0) return nullptr;
  if (type->id() == arrow::Type::MAP) return static_cast<const arrow::MapType&>(*type).item_type();
  const Type first = type->field(0)->type();
  return std::ranges::all_of(type->fields(), [&](const auto& field) { return field->type()->Equals(first); })
             ? first
             : nullptr;
}

[[noreturn]] void fail(std::string what, std::string fix) {
  throw UsageError(Problem{.what = std::move(what), .fix = std::move(fix)});
}

}  // namespace

bool ColumnPath::is_unfolded() const {
  return std::ranges::any_of(steps, [](const Step& step) { return step.kind != Step::field; });
}

ColumnRequest ColumnPath::request(const Type& wanted) const {
  Type wrapped = wanted;
  for (const Step& step : steps | std::views::drop(1) | std::views::reverse) {
    switch (step.kind) {
      case Step::field: wrapped = arrow::struct_({arrow::field(step.name, wrapped)}); break;
      case Step::entry: wrapped = arrow::list(wrapped); break;
      case Step::key: wrapped = arrow::map(wrapped, arrow::null()); break;
      case Step::value: wrapped = arrow::map(arrow::utf8(), wrapped); break;
    }
  }
  return {steps[0].name, wrapped};
}

ColumnFinder::ColumnFinder(const SourceDescription& source, std::vector<std::string> used)
    : source_(source), names_(names_of(source.columns)), used_(std::move(used)) {}

bool ColumnFinder::is_used(const SourceColumn& column) const {
  return std::ranges::any_of(used_, [&](std::string_view name) {
    const auto found = take_name(names_, name);
    return found && &source_.columns[*found] == &column;
  });
}

void ColumnFinder::unfold(const std::string& name) {
  const ColumnPath path = find(name);
  if (is_opaque(path.type)) {
    unfolds_map_ = std::ranges::find(used_, name + ".key") != used_.end();
  } else if (path.type->id() == arrow::Type::MAP || path.type->id() == arrow::Type::STRUCT) {
    unfolds_map_ = true;
  } else if (path.type->id() != arrow::Type::LIST && !(path.column != nullptr && path.column->inferred)) {
    fail(fmt::format("{} is a {}, which has no entries to unfold", quote(name), type_name(*path.type)),
         "unfold a list or map column");
  }
  unfolded_ = path.steps;
}

void ColumnFinder::enter_unfolded(ColumnPath& path, std::string_view& rest, const std::string& name) const {
  if (!unfolds_map_) {
    path.steps.push_back({Step::entry});
    // A column whose sampled cells each hold one entry looks like a scalar.
    if (path.type && path.type->id() == arrow::Type::LIST) path.type = path.type->field(0)->type();
    return;
  }
  const std::string word = take_word(rest);
  if (word != "key" && word != "value") {
    fail(fmt::format("{} names neither the key nor the value of an unfolded map", quote(name)),
         fmt::format("write {0}.key or {0}.value", path.steps.back().name));
  }
  path.steps.push_back({word == "key" ? Step::key : Step::value});
  path.type = word == "key" ? arrow::utf8() : entry_type(path.type);
}

ColumnPath ColumnFinder::find(const std::string& name) const {
  ColumnPath path;
  std::string_view rest = name;
  if (const auto found = take_name(names_, rest)) {
    path.column = &source_.columns[*found];
    path.steps = {{Step::field, path.column->name}};
    path.type = path.column->type;
  } else {
    // A column that the sample lacks may come later, unless it looks like a slip for one that is unused.
    std::vector<std::string> unused;
    for (const SourceColumn& column : source_.columns) {
      if (!is_used(column)) unused.push_back(column.name);
    }
    if (!names_.empty() && (!source_.open_ended || suggest(name, unused, "").starts_with("did you mean"))) {
      fail("there is no column " + quote(name), suggest(name, names_, "columns"));
    }
    path.steps = {{Step::field, take_word(rest)}};
  }
  while (true) {
    if (path.steps == unfolded_) enter_unfolded(path, rest, name);
    if (rest.empty()) return path;
    std::vector<std::string> fields;
    if (path.type && path.type->id() == arrow::Type::STRUCT) {
      for (const auto& field : path.type->fields()) fields.push_back(field->name());
    }
    if (const auto found = take_name(fields, rest)) {
      path.steps.push_back({Step::field, fields[*found]});
      path.type = path.type->field(static_cast<int>(*found))->type();
    } else if (is_opaque(path.type) || path.type->id() == arrow::Type::MAP) {
      path.steps.push_back({Step::field, take_word(rest)});
      path.type = entry_type(path.type);
    } else {
      fail(fmt::format("{} names a field that {} does not have", quote(name), type_name(*path.type)),
           path.type->id() == arrow::Type::LIST ? "to read a field of each entry, unfold the list"
                                                : suggest(rest, fields, "fields"));
    }
  }
}

}  // namespace edgemill::pipeline
