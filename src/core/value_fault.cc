#include "core/value_fault.h"

#include <algorithm>

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"
#include "core/parse_number.h"
#include "core/parse_time.h"

namespace edgemill {
namespace {

constexpr std::string_view keep_as_text = "correct the value, or make the column a string";

bool is_time(const arrow::DataType& type) {
  return type.id() == arrow::Type::DATE32 || type.id() == arrow::Type::TIMESTAMP;
}

std::string null_fix(std::string_view text) {
  // A backslash is an escape inside YAML's double quotes, and plain inside its single ones.
  const bool needs_single = text.find_first_of("\\\"") != std::string_view::npos;
  const char sign = needs_single ? '\'' : '"';
  std::string spelt;
  for (const std::string shown = printable(text, 80); const char& c : shown) {
    if (c == sign || std::string_view(&c).starts_with("${")) spelt += c;
    spelt += c;
  }
  return fmt::format("if {0} means a missing value, add null_values: [{1}{2}{1}] to the source", quote(text),
                     sign, spelt);
}

std::string add_one_of(const std::vector<std::string>& options) {
  return fmt::format("add {} to the source{}", fmt::join(options, " or "),
                     options.size() > 1 ? ", whichever is meant" : "");
}

bool is_number(std::string_view text, const NumberMarks& marks) {
  std::string plain;
  double value = 0;
  return to_plain_number(text, marks, plain) && parse_number(plain, value) == Parsed::ok;
}

std::string number_fix(std::string_view text, const arrow::DataType& type, const Spelling& spelling) {
  if (is_number(text, marks_of(spelling))) {
    if (text.find_first_of("eE") != std::string_view::npos) {
      return "a spreadsheet may have rounded this number; export it again as text or, unless it is an id, "
             "make the column a float64";
    }
    return fmt::format(
        "an integer has no decimal mark{}; export the column as integers or, unless it is an id, "
        "make it a float64 or a decimal",
        text.ends_with(".0") ? ", but pandas adds one where a column with gaps is not Int64" : "");
  }
  std::vector<std::string> options;
  for (const char decimal : {'.', ','}) {
    const auto fits = std::ranges::find_if(usual_number_marks, [&](const NumberMarks& marks) {
      return marks.decimal == decimal && is_number(text, marks);
    });
    if (fits == usual_number_marks.end()) continue;
    std::vector<std::string> parts;
    const bool shows_decimal =
        text.find(decimal) != std::string_view::npos || fits->thousands == "." || fits->thousands == ",";
    if (decimal != marks_of(spelling).decimal) {
      if (!shows_decimal) continue;
      parts.push_back(fmt::format("decimal_mark: \"{}\"", decimal));
    }
    if (!fits->thousands.empty()) parts.push_back(fmt::format("thousands_mark: \"{}\"", fits->thousands));
    options.push_back(fmt::format("{}", fmt::join(parts, " with ")));
  }
  if (!options.empty()) return add_one_of(options);
  if (text.starts_with('(') || text.ends_with('-'))
    return "write a negative number with a minus sign before it";
  return fmt::format("{} takes decimal digits with no unit or symbol; {}", type_name(type), keep_as_text);
}

std::string time_fix(std::string_view text, const Spelling& spelling) {
  std::vector<std::string> options;
  for (const std::string& format : fitting_date_formats({text}))
    options.push_back("date_format: " + quote(format));
  if (!options.empty()) return add_one_of(options);
  if (std::ranges::all_of(text, is_digit)) {
    if (text.size() == 8) return add_one_of({R"(date_format: "%Y%m%d")"});
    if (text.size() == 5)
      return "this may be a spreadsheet's day number; format the column as a date and export it again";
    return R"(for a count since 1970, add timestamp_format: "%s" (seconds) or "%Q" (milliseconds) to the source)";
  }
  if (!spelling.date_format.empty() || !spelling.timestamp_format.empty()) {
    return "correct the value, or the source's date_format or timestamp_format";
  }
  return "write it as 2024-12-31 or 2024-12-31 23:59:59, or add date_format or timestamp_format to the "
         "source";
}

std::string malformed_fix(std::string_view text, const arrow::DataType& type, const Spelling& spelling) {
  if (type.id() == arrow::Type::BOOL) return "write true/false, t/f, yes/no, y/n or 1/0; " + null_fix(text);
  if (text.starts_with('#')) return "correct the spreadsheet's formula or, " + null_fix(text);

  if (text.substr(0, 3) >= "\uFF10" && text.substr(0, 3) <= "\uFF19")
    return "write ASCII digits, not full-width ones";
  if (std::ranges::none_of(text, is_digit)) return null_fix(text);
  if (type.id() == arrow::Type::FIXED_SIZE_BINARY) return "write 32 hexadecimal digits, grouped 8-4-4-4-12";
  return is_time(type) ? time_fix(text, spelling) : number_fix(text, type, spelling);
}

ValueFault range_fault(std::string_view text, const arrow::DataType& type, const Spelling& spelling) {
  if (is_time(type)) {
    const bool is_zero = text.find_first_of("123456789") == std::string_view::npos;
    const bool fits_another = !fitting_date_formats({text}).empty();
    return {"there is no such date or time", is_zero        ? null_fix(text)
                                             : fits_another ? time_fix(text, spelling)
                                                            : std::string(keep_as_text)};
  }
  switch (type.id()) {
    case arrow::Type::INT32: return {"it is out of range", "make the column an int64"};
    case arrow::Type::INT64:
      return {"it is out of range", "make the column a string or, unless it is an id, a decimal(38,0)"};
    case arrow::Type::FLOAT: return {"it is out of range", "make the column a float64"};
    case arrow::Type::DECIMAL128: return {"it has too many digits", "raise the decimal's precision"};
    default: return {"it is out of range", std::string(keep_as_text)};
  }
}

ValueFault precision_fault(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DATE32)
    return {"its time of day would be lost", "make the column a timestamp"};
  if (type.id() == arrow::Type::DECIMAL128) return {"decimals would be lost", "raise the decimal's scale"};
  return {"a part of a microsecond would be lost",
          R"(to drop it, add a timestamp_format with %N, such as "%FT%T.%N%z", to the source)"};
}

}  // namespace

ValueFault explain_fault(std::string_view text, const arrow::DataType& type, Parsed why,
                         const Spelling& spelling) {
  ValueFault fault;
  switch (why) {
    case Parsed::out_of_range: fault = range_fault(text, type, spelling); break;
    case Parsed::too_precise: fault = precision_fault(type); break;
    case Parsed::skipped_time:
      fault = {fmt::format("a clock change in {} skips that time", spelling.time_zone),
               "write the time with its offset, or correct the source's time_zone"};
      break;
    default: fault.fix = malformed_fix(text, type, spelling);
  }
  fault.what = fmt::format("cannot read {} as {}{}{}", quote(text), type_name(type),
                           fault.what.empty() ? "" : ": ", fault.what);
  return fault;
}

}  // namespace edgemill
