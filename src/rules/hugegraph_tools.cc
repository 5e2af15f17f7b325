// `hg`: how HugeGraph-Loader reads values. A conversion that is given a list converts each of its items.
#include <charconv>
#include <unordered_map>

#include <fmt/format.h>
#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include "core/names.h"
#include "rules/define.h"
#include "rules/time_pattern.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

using List = Of<kinds(Kind::list, Kind::set)>;

Text trimmed(Text text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

[[noreturn]] void refuse_cell(Text text, Text column, Text type) {
  throw RowError{fmt::format("cannot read {} in {} as {}", quote(text), quote(column), type),
                 "mend it or, if it means no value, add it to the mapping's null_values"};
}

template <class T>
bool read_whole(Text text, T& number) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

template <class T>
Value read_integer(Budget& /*budget*/, Text text, Text column) {
  T number = 0;
  std::uint64_t wide = 0;
  if (read_whole(text, number)) return Value::of(std::int64_t{number});
  // Past 2^63 they wrap around, as Java's unsigned ones do.
  if (sizeof(T) == 8 && read_whole(text, wide)) return Value::of(static_cast<std::int64_t>(wide));
  refuse_cell(text, column, sizeof(T) == 1 ? "BYTE" : sizeof(T) == 4 ? "INT" : "LONG");
}

Value read_real(Budget& /*budget*/, Text text, Text column) {
  static const RE2 java(
      R"([-+]?(?:NaN|Infinity|(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|0[xX][[:xdigit:].]+[pP][-+]?\d+)[fFdD]?))");
  double number = 0;
  if (read_whole(text, number) && std::isfinite(number)) return Value::of(number);
  if (!RE2::FullMatch(text, java)) refuse_cell(text, column, "a number");
  return Value::of(std::strtod(std::string(text).c_str(), nullptr));
}

Value read_float(Budget& budget, Text text, Text column) {
  return Value::of(double{static_cast<float>(read_real(budget, text, column).real)});
}

Value read_boolean(Budget& /*budget*/, Text text, Text column) {
  const std::string word = fold_name(text);
  const bool is_true = word == "true" || word == "1" || word == "yes" || word == "y";
  if (!is_true && word != "false" && word != "0" && word != "no" && word != "n")
    refuse_cell(text, column, "BOOLEAN");
  return Value::of(is_true);
}

Value read_uuid(Budget& budget, Text text, Text column) {
  static const RE2 groups(
      R"(([[:xdigit:]]{1,8})-([[:xdigit:]]{1,4})-([[:xdigit:]]{1,4})-([[:xdigit:]]{1,4})-([[:xdigit:]]{1,12}))");
  static const RE2 digits(
      R"(([[:xdigit:]]{8})([[:xdigit:]]{4})([[:xdigit:]]{4})([[:xdigit:]]{4})([[:xdigit:]]{12}))");
  std::array<Text, 5> part;
  if (!RE2::FullMatch(text, text.find('-') == Text::npos ? digits : groups, part.data(), &part[1], &part[2],
                      &part[3], &part[4]))
    refuse_cell(text, column, "UUID");
  return Value::of(budget.keep(fold_name(
      fmt::format("{:0>8}-{:0>4}-{:0>4}-{:0>4}-{:0>12}", part[0], part[1], part[2], part[3], part[4]))));
}

Value read_text(Budget& /*budget*/, Text text, Text /*column*/) { return Value::of(text); }

template <class Convert>
Value each(Budget& budget, const Value& value, Convert convert) {
  if (!value.is_collection()) return convert(value);
  const auto items = budget.allocate<Value>(value.size);
  std::ranges::transform(value.items(), items.begin(),
                         [&](const Value& item) { return item.is_null() ? item : convert(item); });
  return Budget::collection(Kind::list, items);
}

Typing each_gives(Kind kind) {
  return [kind](Operands operands) {
    return operands[0].type.may_be(collections) ? ValueType::list_of({kinds(kind)}) : ValueType{kinds(kind)};
  };
}

template <Value (*Read)(Budget&, Text, Text)>
void define_reader(Definitions& all, const std::string& name, Kind kind) {
  all.add(name, each_gives(kind), [](Budget& budget, Any value, Text column) {
    return each(budget, value,
                [&](const Value& item) { return Read(budget, trimmed(to_text(item, budget)), column); });
  });
}

nlohmann::json parse_setting(Text text, nlohmann::json::value_t shape) {
  auto json = nlohmann::json::parse(text, nullptr, false);
  const auto is_text = [](const nlohmann::json& item) { return item.is_string(); };
  const auto is_plain = [&](const nlohmann::json& item) {
    return is_text(item) ||
           (shape != nlohmann::json::value_t::array && item.is_array() && std::ranges::all_of(item, is_text));
  };
  if (json.type() != shape || !std::ranges::all_of(json, is_plain))
    throw RowError{quote(text) + " is not the JSON that this tool takes"};
  return json;
}

// A JSON array of Joda-Time patterns, or of "timestamp" for milliseconds since 1970.
class DatePatterns {
 public:
  explicit DatePatterns(Text text) : written_(text) {
    for (std::string pattern : parse_setting(text, nlohmann::json::value_t::array)) {
      if (pattern == "timestamp") {
        takes_milliseconds_ = true;
        continue;
      }
      std::ranges::replace(pattern, 'Y', 'y');
      std::string filler;
      // What a pattern lacks is that of 1970-01-01.
      for (const auto& [letters, code, value] :
           {std::tuple("y", "|yyyy", "|1970"), {"MD", "|MM", "|01"}, {"dD", "|dd", "|01"}}) {
        if (pattern.find_first_of(letters) != std::string::npos) continue;
        pattern += code;
        filler += value;
      }
      patterns_.emplace_back(pattern, filler).first.require_whole_date();
    }
  }

  Value read(Budget& budget, const Value& value, Text column, const Zone& zone) const {
    if (value.kind == Kind::timestamp)
      return Value::of(Kind::timestamp, floor_divide(value.integer, 1000) * 1000);
    if (value.kind == Kind::date) return day_.parse(to_text(value, budget), zone);
    const Text text = trimmed(to_text(value, budget));
    std::int64_t milliseconds = 0;
    if ((takes_milliseconds_ || value.kind == Kind::integer) && read_whole(text, milliseconds) &&
        milliseconds >= -62'135'596'800'000 && milliseconds < 253'402'300'800'000)
      return Value::of(Kind::timestamp, milliseconds * 1000);
    for (const auto& [pattern, filler] : patterns_) {
      try {
        if (!text.empty()) return read(budget, pattern.parse(std::string(text) + filler, zone), column, zone);
      } catch (const RowError&) {
        continue;
      }
    }
    refuse_cell(text, column, "a DATE of the formats " + written_);
  }

 private:
  std::string written_;
  std::vector<std::pair<TimePattern, std::string>> patterns_;
  TimePattern day_{"yyyy-MM-dd"};
  bool takes_milliseconds_ = false;
};

// A JSON object of texts.
struct Replacements {
  explicit Replacements(Text text) {
    const nlohmann::json json = parse_setting(text, nlohmann::json::value_t::object);
    for (const auto& [from, to] : json.items())
      all[from] = to.is_string() ? to.get<std::string>() : to.dump();
  }
  std::map<std::string, std::string, std::less<>> all;
};

// An input's list_format. With no elem_delimiter nothing is split, and with `arrays` JSON's are read first.
class ListFormat {
 public:
  explicit ListFormat(Text text) try {
    const nlohmann::json json = parse_setting(text, nlohmann::json::value_t::object);
    start_ = json.value("start_symbol", "");
    end_ = json.value("end_symbol", "");
    delimiter_ = json.value("elem_delimiter", "");
    ignored_ = json.value("ignored_elems", std::vector<std::string>());
    reads_arrays_ = json.contains("arrays");
  } catch (const nlohmann::json::exception&) {
    throw RowError{quote(text) + " is no list_format"};
  }

  Value split(Budget& budget, Text text, Text column) const {
    std::vector<Value> items;
    if (const auto array = reads_arrays_ && text.starts_with('[')
                               ? nlohmann::json::parse(text, nullptr, false)
                               : nlohmann::json();
        array.is_array()) {
      for (const nlohmann::json& item : array) {
        if (item.is_structured() || item.is_null()) refuse_cell(text, column, "a list of plain values");
        items.push_back(Value::of(budget.keep(item.is_string() ? item.get<std::string>() : item.dump())));
      }
    } else if (!text.empty()) {
      if (delimiter_.empty())
        throw RowError{fmt::format("cannot split {} in {}", quote(text), quote(column)),
                       "give the input a list_format"};
      if (text.size() < start_.size() + end_.size() || !text.starts_with(start_) || !text.ends_with(end_))
        refuse_cell(text, column, fmt::format("a list between {} and {}", quote(start_), quote(end_)));
      text = text.substr(start_.size(), text.size() - start_.size() - end_.size());
      for (std::size_t from = 0, to = 0; to != Text::npos; from = to + delimiter_.size()) {
        to = text.find(delimiter_, from);
        if (const Text item = text.substr(from, to - from); std::ranges::count(ignored_, item) == 0)
          items.push_back(Value::of(item));
      }
    }
    return budget.keep(Kind::list, items);
  }

 private:
  std::string start_;
  std::string end_;
  std::string delimiter_;
  std::vector<std::string> ignored_;
  bool reads_arrays_ = false;
};

// Of a value in a vertex's id, where each of the signs takes a backtick. For a list, of its longest.
std::int64_t spliced_size(const Value& value, Text signs) {
  std::int64_t size = 0;
  for (const Value& item : value.is_collection() ? value.items() : std::span<const Value>())
    size = std::max(size, spliced_size(item, signs));
  if (value.is_collection()) return size;
  if (value.kind == Kind::text)
    return value.size +
           std::ranges::count_if(value.text(), [&](char c) { return signs.find(c) != Text::npos; });
  if (value.kind == Kind::boolean) return value.integer != 0 ? 4 : 5;
  const std::int64_t number = value.kind == Kind::timestamp ? value.integer / 1000 : value.integer;
  return (number < 0 ? 2 : 1) +
         std::max((static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number & INT64_MAX))) + 5) / 6,
                  1);
}

// One to many, many to one, or by position. A pair with a null is left out.
Value make_pairs(Budget& budget, const Value& sources, const Value& targets) {
  if (sources.size != targets.size && sources.size > 1 && targets.size > 1)
    throw RowError{fmt::format("{} sources cannot be paired with {} targets", sources.size, targets.size),
                   "give one of either, or as many of each"};
  std::vector<Value> pairs;
  for (std::size_t i = 0; sources.size > 0 && targets.size > 0 && i < std::max(sources.size, targets.size);
       ++i) {
    const std::array entries = {Value::of(Text("from")), sources.items()[i % sources.size],
                                Value::of(Text("to")), targets.items()[i % targets.size]};
    if (!entries[1].is_null() && !entries[3].is_null()) pairs.push_back(budget.keep(Kind::map, entries));
  }
  return budget.keep(Kind::list, pairs);
}

}  // namespace

void define_hugegraph_tools(Definitions& all) {
  define_reader<read_text>(all, "hg.text", Kind::text);
  define_reader<read_boolean>(all, "hg.boolean", Kind::boolean);
  define_reader<read_integer<std::int8_t>>(all, "hg.byte", Kind::integer);
  define_reader<read_integer<std::int32_t>>(all, "hg.int", Kind::integer);
  define_reader<read_integer<std::int64_t>>(all, "hg.long", Kind::integer);
  define_reader<read_float>(all, "hg.float", Kind::real);
  define_reader<read_real>(all, "hg.double", Kind::real);
  define_reader<read_uuid>(all, "hg.uuid", Kind::text);
  all.add("hg.date", each_gives(Kind::timestamp),
          [](Budget& budget, Any value, Text column, const DatePatterns& patterns, const Zone& zone) {
            return each(budget, value,
                        [&](const Value& item) { return patterns.read(budget, item, column, zone); });
          });
  all.add("hg.raw", each_gives(Kind::text), [](Budget& budget, Any value) {
    return each(budget, value, [&](const Value& item) { return Value::of(to_text(item, budget)); });
  });
  all.add("hg.replace", each_gives(Kind::text),
          [](Budget& budget, Any value, const Replacements& replacements) {
            return each(budget, value, [&](const Value& item) {
              const Text text = to_text(item, budget);
              const auto found = replacements.all.find(text);
              return Value::of(found == replacements.all.end() ? text : budget.keep(found->second));
            });
          });
  all.add("hg.filled", like_first, [](Budget& budget, Any value) {
    return each(budget, value,
                [](const Value& item) { return item.kind == Kind::text && item.size == 0 ? Value() : item; });
  });
  all.add("hg.split", returns(ValueType::list_of({kinds(Kind::text)})),
          [](Budget& budget, Any value, Text column, const ListFormat& format) {
            return value.is_collection()
                       ? each(budget, value,
                              [&](const Value& item) { return Value::of(to_text(item, budget)); })
                       : format.split(budget, to_text(value, budget), column);
          });
  all.add("hg.size", [](Any value, Text signs) { return spliced_size(value, signs); });
  const Typing pair_list = [](Operands operands) {
    return ValueType::list_of({.kinds = kinds(Kind::map),
                               .items = {operands[0].type.item(), operands[1].type.item()},
                               .names = {"from", "to"}});
  };
  all.add("hg.pairs", pair_list,
          [](Budget& budget, List sources, List targets) { return make_pairs(budget, sources, targets); });
}

}  // namespace edgemill::rules
