#include "core/types.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <set>

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"
#include "edgemill/error.h"

namespace edgemill {
namespace {

constexpr int max_nesting = 32;

const std::vector<std::pair<std::string, Type>>& scalar_types() {
  static const std::vector<std::pair<std::string, Type>> types = {
      {"string", arrow::utf8()},       {"bool", arrow::boolean()},    {"int32", arrow::int32()},
      {"int64", arrow::int64()},       {"float32", arrow::float32()}, {"float64", arrow::float64()},
      {"date", arrow::date32()},       {"blob", arrow::binary()},     {"uuid", uuid_type()},
      {"timestamp", timestamp_type()},
  };
  return types;
}

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// What other systems call our types.
std::string usual_meaning(const std::string& word) {
  static const std::map<std::string, std::string> names = {
      {"int", "int64"},      {"integer", "int64"},      {"long", "int64"},  {"bigint", "int64"},
      {"float", "float64"},  {"double", "float64"},     {"text", "string"}, {"varchar", "string"},
      {"str", "string"},     {"boolean", "bool"},       {"bytes", "blob"},  {"binary", "blob"},
      {"number", "float64"}, {"datetime", "timestamp"}, {"array", "list"},  {"struct", "record"},
  };
  const auto found = names.find(fold_name(word));
  return found == names.end() ? word : found->second;
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : text_(text), rest_(text) {}

  Type whole() {
    Type result = type(0);
    skip_spaces();
    if (!rest_.empty()) fail(fmt::format("remove {}", quote(rest_)));
    return result;
  }

 private:
  Type type(int depth) {
    if (depth > max_nesting) fail(fmt::format("nest types at most {} deep", max_nesting));
    const std::string name = word();
    if (name == "decimal") return decimal();
    if (name == "record") return record(depth);
    if (name == "list" || name == "set" || name == "map") {
      const std::string fix = fmt::format("write it as {}<string>", name);
      expect('<', fix);
      const Type inner = type(depth + 1);
      expect('>', fix);
      if (name == "map") return arrow::map(arrow::utf8(), inner);
      return name == "set" ? set_type(inner) : arrow::list(inner);
    }
    std::vector<std::string> known = {"decimal", "list", "set", "map", "record"};
    for (const auto& [scalar_name, scalar] : scalar_types()) {
      if (name == scalar_name) return scalar;
      known.push_back(scalar_name);
    }
    fail(suggest(usual_meaning(name), known, "types"));
  }

  Type decimal() {
    const std::string fix =
        "write it as \"decimal(12,2)\", in quotes: 1 to 38 digits, and how many are decimals";
    expect('(', fix);
    const int precision = number();
    expect(',', fix);
    const int scale = number();
    expect(')', fix);
    if (precision < 1 || precision > 38 || scale < 0 || scale > precision) fail(fix);
    return arrow::decimal128(precision, scale);
  }

  Type record(int depth) {
    const std::string fix = "write it as \"record<city: string, zip: int32>\", naming each field once";
    expect('<', fix);
    arrow::FieldVector fields;
    std::set<std::string> names;
    do {
      const std::string name = accept('`') ? quoted_name(fix) : word();
      if (!names.insert(name).second) fail(fix);
      expect(':', fix);
      fields.push_back(arrow::field(name, type(depth + 1)));
    } while (accept(','));
    expect('>', fix);
    return arrow::struct_(fields);
  }

  std::string quoted_name(const std::string& fix) {
    std::string name;
    while (true) {
      const auto end = rest_.find('`');
      if (end == std::string_view::npos) fail(fix);
      name += rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with('`')) return name;
      name += '`';
      rest_.remove_prefix(1);
    }
  }

  std::string word() {
    skip_spaces();
    std::string result(rest_.begin(), std::ranges::find_if_not(rest_, is_word_character));
    rest_.remove_prefix(result.size());
    return result;
  }

  int number() {
    const std::string digits = word();
    int value = -1;
    const auto* end = digits.data() + digits.size();
    return std::from_chars(digits.data(), end, value).ptr == end ? value : -1;
  }

  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  bool accept(char symbol) {
    skip_spaces();
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol, const std::string& fix) {
    if (!accept(symbol)) fail(fix);
  }

  [[noreturn]] void fail(const std::string& fix) const {
    throw UsageError(Problem{.what = fmt::format("{} is not a type", quote(text_)), .fix = fix});
  }

  std::string_view text_;
  std::string_view rest_;
};

std::string field_name(const std::string& name) {
  if (!name.empty() && std::ranges::all_of(name, is_word_character)) return name;
  std::string result = "`";
  for (const char c : name) result.append(c == '`' ? 2 : 1, c);
  return result + '`';
}

}  // namespace

Type parse_type(std::string_view name) { return TypeParser(name).whole(); }

std::string type_name(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::DECIMAL128: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      return fmt::format("decimal({},{})", decimal.precision(), decimal.scale());
    }
    case arrow::Type::LIST:
      return fmt::format("{}<{}>", is_set(type) ? "set" : "list", type_name(*type.field(0)->type()));
    case arrow::Type::MAP:
      return fmt::format("map<{}>", type_name(*static_cast<const arrow::MapType&>(type).item_type()));
    case arrow::Type::STRUCT: {
      std::vector<std::string> fields;
      for (const auto& field : type.fields()) {
        fields.push_back(fmt::format("{}: {}", field_name(field->name()), type_name(*field->type())));
      }
      return fmt::format("record<{}>", fmt::join(fields, ", "));
    }
    default:
      for (const auto& [name, scalar] : scalar_types()) {
        if (scalar->Equals(type)) return name;
      }
      return type.ToString();
  }
}

Type timestamp_type() {
  static const Type type = arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
  return type;
}

Type uuid_type() { return arrow::fixed_size_binary(16); }

Type set_type(const Type& member) { return arrow::list(arrow::field("member", member)); }

bool is_set(const arrow::DataType& type) {
  return type.id() == arrow::Type::LIST && type.field(0)->name() == "member";
}

}  // namespace edgemill
