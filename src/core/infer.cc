#include "core/infer.h"

#include <algorithm>
#include <set>

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"
#include "core/parse_number.h"
#include "core/parse_time.h"

namespace edgemill {
namespace {

using Values = std::vector<std::string_view>;

// Spellings of null. The doubtful ones are also real words, such as Namibia's NA.
const std::set<std::string_view> sure_markers = {"\\N",
                                                 "NULL",
                                                 "null",
                                                 "(null)",
                                                 "N/A",
                                                 "n/a",
                                                 "#N/A",
                                                 "<NA>",
                                                 "0000-00-00",
                                                 "NaT",
                                                 "0000-00-00 00:00:00"};
const std::set<std::string_view> doubtful_markers = {"NA", "None", "none", "Null", "nil",
                                                     "-",  "--",   "?",    "."};

bool is_marker(std::string_view text) {
  return sure_markers.contains(text) || doubtful_markers.contains(text);
}

template <class Texts>
Values values_of(const Texts& sample, const Converter& converter) {
  Values values;
  for (const std::string_view cell : sample) {
    const std::string_view text = trim_blanks(cell);
    if (!text.empty() && !converter.is_null_marker(text)) values.push_back(text);
  }
  return values;
}

std::string significant_digits(std::string_view number) {
  std::string digits;
  for (const char c : number.substr(0, number.find_first_of("eE"))) {
    if (is_digit(c) && (c != '0' || !digits.empty())) digits += c;
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

// Whether a float64 gives back every digit of a plain number.
bool float_keeps(std::string_view number) {
  double value = 0;
  if (parse_number(number, value) != Parsed::ok) return false;
  const std::string digits = significant_digits(number);
  if (digits.size() <= std::numeric_limits<double>::digits10) return true;
  return digits == significant_digits(fmt::format("{:.{}e}", value, digits.size() - 1));
}

// int64 or float64, or null if a value is no number or is more likely a code, as 007, +31 and 4e1 are.
Type number_type(const Values& values, const NumberMarks& marks) {
  bool all_integers = true;
  bool all_floats = true;
  bool any_finite = false;
  std::string plain;
  for (const std::string_view value : values) {
    if (!to_plain_number(value, marks, plain)) return nullptr;
    std::string_view digits = plain;
    take(digits, "-");
    if (digits.starts_with('+') || (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1])))
      return nullptr;
    const bool is_finite = std::ranges::any_of(digits, is_digit);
    any_finite |= is_finite;
    if (std::int64_t integer = 0; parse_number(plain, integer) == Parsed::ok) {
      all_floats &= digits.size() <= std::numeric_limits<double>::digits10;
    } else {
      all_integers = false;
      all_floats &=
          (!is_finite || digits.find_first_of(".+-") != std::string_view::npos) && float_keeps(plain);
    }
    if (!all_integers && !all_floats) return nullptr;
  }
  if (!any_finite) return nullptr;
  return all_integers ? arrow::int64() : arrow::float64();
}

Type narrowest_type(const Values& values, const Converter& converter) {
  const auto all = [&](auto test) { return std::ranges::all_of(values, test); };
  const auto all_are = [&](const Type& type) {
    return all([&](std::string_view value) { return converter.accepts(value, *type); });
  };
  if (values.empty()) return arrow::utf8();
  if (all([](std::string_view value) { return value.size() >= 4; }) && all_are(arrow::boolean())) {
    return arrow::boolean();
  }
  if (Type number = number_type(values, marks_of(converter.spelling()))) return number;
  const bool has_no_clock =
      all([](std::string_view value) { return value.find(':') == std::string_view::npos; });
  if (has_no_clock && all_are(arrow::date32())) return arrow::date32();
  if (all_are(timestamp_type())) return timestamp_type();
  // Without its hyphens, a uuid could be any hash.
  if (all([](std::string_view value) { return value.size() == 36; }) && all_are(uuid_type()))
    return uuid_type();
  return arrow::utf8();
}

bool is_string(const Type& type) { return type->id() == arrow::Type::STRING; }

std::string ambiguity_of(const Values& values, const Spelling& spelling) {
  if (const auto formats = fitting_date_formats(values); formats.size() > 1 && spelling.date_format.empty()) {
    return fmt::format("the order of day and month in {} is unclear; declare date_format: \"{}\"",
                       quote(values.front()), fmt::join(formats, "\" or \""));
  }
  if (spelling.decimal_mark.empty() && spelling.thousands_mark.empty() && number_type(values, {',', ""}) &&
      number_type(values, {'.', ","})) {
    const auto example =
        std::ranges::find_if(values, [](auto value) { return value.find(',') != value.npos; });
    return fmt::format(
        R"(the comma in {} may mark decimals or thousands; declare decimal_mark: "," or thousands_mark: ",")",
        quote(example == values.end() ? values.front() : *example));
  }
  return "";
}

void propose_date_formats(const std::vector<Values>& columns, Spelling& spelling) {
  const Converter converter(spelling);
  std::vector<std::vector<std::string>> fitting;
  std::vector<std::string> certain;
  std::vector<std::string> for_times_only;
  for (const Values& values : columns) {
    if (!is_string(narrowest_type(values, converter))) continue;
    const auto& formats = fitting.emplace_back(fitting_date_formats(values));
    if (formats.size() != 1) continue;
    const bool has_clock = values.front().find(':') != std::string_view::npos;
    (has_clock ? for_times_only : certain).push_back(formats.front());
  }
  const std::ptrdiff_t date_count = std::ssize(certain);
  certain.insert(certain.end(), for_times_only.begin(), for_times_only.end());
  // Columns that disagree on the order settle nothing about one that fits both.
  const std::set<std::string> distinct(certain.begin(), certain.end());
  for (const auto& formats : fitting) {
    if (std::ranges::count_if(formats, [&](const auto& format) { return distinct.contains(format); }) > 1)
      return;
  }
  if (certain.empty()) return;
  if (spelling.date_format.empty()) spelling.date_format = certain.front();
  const auto other = std::find_if(certain.begin() + date_count, certain.end(),
                                  [&](const std::string& format) { return format != spelling.date_format; });
  if (other != certain.end() && spelling.timestamp_format.empty()) spelling.timestamp_format = *other;
}

void propose_number_marks(const std::vector<Values>& columns, Spelling& spelling) {
  std::vector<NumberMarks> viable;
  for (const NumberMarks& marks : usual_number_marks) {
    if ((spelling.decimal_mark.empty() || marks.decimal == spelling.decimal_mark[0]) &&
        (spelling.thousands_mark.empty() || marks.thousands == spelling.thousands_mark)) {
      viable.push_back(marks);
    }
  }
  for (const Values& values : columns) {
    const auto fails = [&](const NumberMarks& marks) { return !number_type(values, marks); };
    if (!std::ranges::all_of(usual_number_marks, fails)) std::erase_if(viable, fails);
  }
  if (viable.empty()) return;
  const NumberMarks& simplest = viable.front();
  if (std::ranges::any_of(viable,
                          [&](const NumberMarks& marks) { return marks.decimal != simplest.decimal; }))
    return;
  if (simplest.decimal == ',') spelling.decimal_mark = ",";
  spelling.thousands_mark = simplest.thousands;
}

}  // namespace

SourceColumn infer_column(std::string name, TextCells sample, const Converter& converter) {
  const Values values = values_of(sample, converter);
  SourceColumn column{.name = std::move(name), .type = narrowest_type(values, converter), .inferred = true};
  if (is_string(column.type)) column.ambiguity = ambiguity_of(values, converter.spelling());
  return column;
}

Spelling propose_spelling(const std::vector<std::vector<std::string>>& samples, const Spelling& declared) {
  const Converter as_declared(declared);
  std::vector<Values> columns;
  std::vector<std::set<std::string_view>> markers;
  for (const auto& sample : samples) {
    Values& values = columns.emplace_back(values_of(sample, as_declared));
    auto& found = markers.emplace_back();
    std::ranges::copy_if(values, std::inserter(found, found.end()), is_marker);
    std::erase_if(values, is_marker);
  }
  Spelling spelling = declared;
  propose_date_formats(columns, spelling);
  propose_number_marks(columns, spelling);
  if (!declared.null_values.empty()) return spelling;

  const Converter as_proposed(spelling);
  std::set<std::string_view> among_values;
  std::set<std::string_view> among_words;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (markers[i].erase("\\N") > 0) among_values.insert("\\N");  // never a word
    if (columns[i].empty()) continue;
    (is_string(narrowest_type(columns[i], as_proposed)) ? among_words : among_values).merge(markers[i]);
  }
  for (const std::string_view marker : among_values) {
    if (sure_markers.contains(marker) || !among_words.contains(marker))
      spelling.null_values.emplace_back(marker);
  }
  return spelling;
}

}  // namespace edgemill
