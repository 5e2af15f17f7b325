#include "core/convert.h"

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <random>

#include <arrow/api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/arrow_status.h"
#include "core/infer.h"
#include "core/json_text.h"

namespace edgemill {
namespace {

using testing::HasSubstr;

// The value as export writes it, or "!" and the fault. Both forms of conversion must agree.
std::string convert(std::string_view text, const std::string& type_text, const Spelling& spelling = {}) {
  const Converter converter(spelling);
  const Type type = parse_type(type_text);
  std::vector<RowFault> faults;
  const auto array = converter.convert({&text, 1}, type, 0, faults);
  const auto builder = require(arrow::MakeBuilder(type));
  EXPECT_EQ(converter.append(text, *builder).has_value(), !faults.empty());
  EXPECT_EQ(converter.accepts(text, *type), faults.empty());
  EXPECT_TRUE(array->Equals(require(builder->Finish()), arrow::EqualOptions().nans_equal(true)));
  if (!faults.empty()) return fmt::format("!{}; {}", faults[0].what, faults[0].fix);
  std::string shown = array->IsNull(0) ? "null" : "";
  append_text(shown, *array, 0);
  return shown;
}

struct Case {
  std::string type;
  std::string text;
  std::string result;  // after a "!", a part of the fault
  Spelling spelling;
};

void expect_all(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    SCOPED_TRACE(c.type + " " + c.text);
    const std::string result = convert(c.text, c.type, c.spelling);
    if (c.result.starts_with('!')) {
      EXPECT_THAT(result, testing::AllOf(testing::StartsWith("!"), HasSubstr(c.result.substr(1))));
    } else {
      EXPECT_EQ(result, c.result);
    }
  }
}

TEST(Convert, Numbers) {
  const Spelling german{.decimal_mark = ",", .thousands_mark = "."};
  expect_all({
      {"int64", "007", "7"},
      {"int64", " +7\u00A0", "7"},
      {"int64", "\u22127", "-7"},
      {"int64", "-9223372036854775808", "-9223372036854775808"},
      {"int64", "9223372036854775808", "!out of range"},
      {"int32", "2147483648", "!int64"},
      {"int64", "0x1F", "!decimal digits"},
      {"int64", "+-1", "!"},
      {"int64", "1 2", "!"},
      {"int64", "1.0", "!no decimal mark"},
      {"int64", "1.46E+18", "!spreadsheet"},
      {"int64", " ", "null"},
      {"int64", "-999", "null", {.null_values = {"-999"}}},
      {"int64", "12,34,567", "1234567", {.thousands_mark = ","}},
      {"int64", "1,23", "!decimal_mark", {.thousands_mark = ","}},
      {"int64", "1\u202F234", "1234", {.thousands_mark = " "}},
      {"float64", "n/a",
       R"(!cannot read "n/a" as float64; if "n/a" means a missing value, add null_values: ["n/a"])"},
      {"float64", "\\N", R"(!null_values: ['\N'])"},
      {"float64", "-.5e1", "-5"},
      {"float64", ".", "!"},
      {"float64", "(3.5)", "!minus sign"},
      {"float64", "#DIV/0!", "!formula"},
      {"int64", "\uFF14", "!full-width"},
      {"float64", "1e999", "!out of range"},
      {"float32", "1e39", "!float64"},
      {"float64", "0x1p3", "!"},
      {"float64", "nan(1)", "!"},
      {"float64", "1,5", R"(!add decimal_mark: "," to)"},
      {"float64", "1,234", R"(!thousands_mark: "," or decimal_mark: ",")"},
      {"float64", "1.234,5", "1234.5", german},
      {"float64", "1.5", R"(!decimal_mark: ".")", german},
      {"decimal(5,2)", "-123.450", "-123.45"},
      {"decimal(5,2)", "1.5e2", "150.00"},
      {"decimal(5,2)", "1.005", "!decimals would be lost"},
      {"decimal(5,2)", "1000", "!too many digits"},
      {"decimal(38,0)", std::string(38, '9'), std::string(38, '9')},
      {"decimal(12,2)", "1.234,5", "1234.50", german},
  });
}

TEST(Convert, OtherScalars) {
  const std::string uuid = "123e4567-e89b-12d3-a456-426614174000";
  expect_all({
      {"bool", " YES", "true"},
      {"bool", "F", "false"},
      {"bool", "0", "false"},
      {"bool", "2", "!true/false"},
      {"string", " a ", " a "},
      {"string", "", ""},
      {"blob", "\xFF", "/w=="},
      {"uuid", "{123E4567-E89B-12D3-A456-426614174000}", uuid},
      {"uuid", "123e4567e89b12d3a456426614174000", uuid},
      {"uuid", "123e4567-e89b-12d3-a456-42661417400g", "!hexadecimal"},
  });
}

TEST(Convert, Times) {
  const Spelling day_first{.date_format = "%d/%m/%Y"};
  const Spelling new_york{.time_zone = "America/New_York"};
  expect_all({
      {"date", "2024-02-29", "2024-02-29"},
      {"date", "2023-02-29", "!no such date"},
      {"date", "0000-00-00", "!null_values"},
      {"date", "2024-01-05 00:00:00", "2024-01-05", new_york},
      {"date", "2024-01-05 10:00", "!time of day"},
      {"date", "01/02/2024", R"(!date_format: "%d/%m/%Y" or date_format: "%m/%d/%Y")"},
      {"date", "1/2/2024", "2024-02-01", day_first},
      {"date", "1/2/24", "!", day_first},
      {"date", "12/31/2024", "!%m/%d/%Y", day_first},
      {"date", "2024-03-04", "2024-03-04", day_first},
      {"date", "2024-03-04", "2024-04-03", {.date_format = "%Y-%d-%m"}},
      {"date", "SEPT 5, 69", "1969-09-05", {.date_format = "%B %e, %y"}},
      {"date", "2024111", "!", {.date_format = "%Y%m%d"}},
      {"date", "2024-366", "2024-12-31", {.date_format = "%Y-%j"}},
      {"timestamp", "2024-01-05", "2024-01-05T00:00:00Z"},
      {"timestamp", "2024-01-05T10:20", "2024-01-05T10:20:00Z"},
      {"timestamp", "1969-12-31 23:59:59.25", "1969-12-31T23:59:59.250000Z"},
      {"timestamp", "2024-01-05 10:20:30.123456000 -0330", "2024-01-05T13:50:30.123456Z"},
      {"timestamp", "2024-01-05T10:20:30+01", "2024-01-05T09:20:30Z", new_york},
      {"timestamp", "2024-01-05T10:20:30.1234567Z", "!%N"},
      {"timestamp",
       "2024-01-05T10:20:30.1234567Z",
       "2024-01-05T10:20:30.123456Z",
       {.timestamp_format = "%FT%T.%N%z"}},
      {"timestamp", "2024-01-05 24:00:00", "!no such date or time"},
      {"timestamp", "2024-01-05 10:20:30 EST", "!"},
      {"timestamp", "2024-11-03 01:30:00", "2024-11-03T05:30:00Z", new_york},
      {"timestamp", "2024-03-10 02:30:00", "!clock change", new_york},
      {"timestamp", "2100-07-01 12:00:00", "2100-07-01T16:00:00Z", new_york},
      {"timestamp", "2024-01-05 08:00:00", "2024-01-05T00:00:00Z", {.time_zone = "+08:00"}},
      {"timestamp", "1/2/2024 12:05 am", "2024-02-01T00:05:00Z", day_first},
      {"timestamp", "1.2.2024", "2024-02-01T00:00:00Z", {.timestamp_format = "%d.%m.%Y %H:%M"}},
      {"timestamp",
       "05/Jan/2024:10:20:30 +0100",
       "2024-01-05T09:20:30Z",
       {.timestamp_format = "%d/%b/%Y:%T %z"}},
      {"timestamp", "1700000000", "!\"%s\""},
      {"timestamp", "-1.5", "1969-12-31T23:59:58.500000Z", {.timestamp_format = "%s"}},
      {"timestamp", "1700000000123", "2023-11-14T22:13:20.123000Z", {.timestamp_format = "%Q"}},
      {"timestamp", "1700000000123", "!no such date", {.timestamp_format = "%s"}},
  });
}

template <class Array>
std::shared_ptr<Array> convert_all(const std::vector<std::string>& texts, const std::string& type,
                                   const Spelling& spelling = {}) {
  std::vector<RowFault> faults;
  const std::vector<std::string_view> cells(texts.begin(), texts.end());
  return std::static_pointer_cast<Array>(Converter(spelling).convert(cells, parse_type(type), 0, faults));
}

TEST(Convert, NumbersMatchTheCLibraryAndArrow) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<std::string> texts;
  for (int i = 0; i < 20'000; ++i) {
    std::string digits = std::to_string(random() >> random() % 64);
    texts.push_back((random() % 2 == 0 ? "-" : "") + digits.insert(random() % (digits.size() + 1), "."));
  }
  const auto doubles = convert_all<arrow::DoubleArray>(texts, "float64");
  const auto floats = convert_all<arrow::FloatArray>(texts, "float32");
  const auto decimals = convert_all<arrow::Decimal128Array>(texts, "decimal(38,6)");
  for (int i = 0; i < std::ssize(texts); ++i) {
    ASSERT_EQ(doubles->Value(i), std::strtod(texts[i].c_str(), nullptr)) << texts[i];
    ASSERT_EQ(floats->Value(i), std::strtof(texts[i].c_str(), nullptr)) << texts[i];
    arrow::Decimal128 written;
    std::int32_t precision = 0;
    std::int32_t scale = 0;
    require(arrow::Decimal128::FromString(texts[i], &written, &precision, &scale));
    const auto rescaled = written.Rescale(scale, 6);
    ASSERT_EQ(decimals->IsValid(i), rescaled.ok()) << texts[i];
    ASSERT_EQ(arrow::Decimal128(decimals->Value(i)), rescaled.ValueOr(0)) << texts[i];
  }
}

TEST(Convert, IntegersMatchTheCLibraryOnDamagedDigits) {
  std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed)
  std::vector<std::string> texts;
  for (int i = 0; i < 5000; ++i) {
    std::string& text = texts.emplace_back(std::to_string(random() >> random() % 64));
    if (i % 2 == 0) text[random() % text.size()] = "-./:\xB0\xFF"[random() % 6];
  }
  const auto integers = convert_all<arrow::Int64Array>(texts, "int64");
  const auto doubles = convert_all<arrow::DoubleArray>(texts, "float64");
  for (int i = 0; i < std::ssize(texts); ++i) {
    char* end = nullptr;
    errno = 0;
    const std::int64_t integer = std::strtoll(texts[i].c_str(), &end, 10);
    const bool is_integer = *end == 0 && errno == 0;
    ASSERT_EQ(integers->IsValid(i), is_integer) << texts[i];
    ASSERT_EQ(integers->Value(i), is_integer ? integer : 0) << texts[i];
    const double number = std::strtod(texts[i].c_str(), &end);
    ASSERT_EQ(doubles->IsValid(i), *end == 0) << texts[i];
    ASSERT_EQ(doubles->Value(i), *end == 0 ? number : 0) << texts[i];
  }
}

TEST(Convert, DatesMatchTheStandardCalendar) {
  for (const int year : {1, 4, 100, 1600, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 9999}) {
    std::vector<std::string> texts;
    texts.reserve(14 * 33);
    for (unsigned i = 0; i < 14 * 33; ++i)
      texts.push_back(fmt::format("{:04}-{:02}-{:02}", year, i / 33, i % 33));
    const auto dates = convert_all<arrow::Date32Array>(texts, "date");
    for (unsigned i = 0; i < texts.size(); ++i) {
      const auto date = std::chrono::year(year) / std::chrono::month(i / 33) / std::chrono::day(i % 33);
      ASSERT_EQ(dates->IsValid(i), date.ok()) << texts[i];
      ASSERT_EQ(dates->Value(i), date.ok() ? std::chrono::sys_days(date).time_since_epoch().count() : 0)
          << texts[i];
    }
  }
}

TEST(Convert, LocalTimesMatchTheCLibrary) {
  // A POSIX rule needs no zone database. These have held in both places since 2008.
  for (const auto& [zone, rule] : {std::pair("Europe/Oslo", "CET-1CEST,M3.5.0,M10.5.0/3"),
                                   std::pair("Australia/Sydney", "AEST-10AEDT,M10.1.0,M4.1.0/3")}) {
    setenv("TZ", rule, 1);
    tzset();
    std::vector<std::string> texts;
    std::vector<std::time_t> instants;
    const auto local_text = [](std::time_t instant) {
      std::string text(19, ' ');
      std::strftime(text.data(), text.size() + 1, "%F %T", std::localtime(&instant));
      return text;
    };
    for (std::time_t instant = 1'700'000'000; instant < 1'740'000'000; instant += 3001) {
      texts.push_back(local_text(instant));
      instants.push_back(local_text(instant - 3600) == texts.back() ? instant - 3600 : instant);
    }
    unsetenv("TZ");
    tzset();
    const auto times = convert_all<arrow::TimestampArray>(texts, "timestamp", {.time_zone = zone});
    for (int i = 0; i < std::ssize(texts); ++i)
      ASSERT_EQ(times->Value(i), instants[i] * 1'000'000) << texts[i];
  }
}

TEST(Convert, ReportsEveryWrongOption) {
  const Spelling wrong{.date_format = "dd/MM/yyyy",
                       .timestamp_format = "%F %q",
                       .time_zone = "shanghai",
                       .thousands_mark = "."};
  std::string messages;
  for (const Problem& problem : check_spelling(wrong)) messages += to_string(problem);
  for (const char* part : {"no year", "unknown code %q", "Asia/Shanghai", "also the decimal mark"}) {
    EXPECT_THAT(messages, HasSubstr(part));
  }
  EXPECT_THROW(Converter{wrong}, UsageError);
}

TEST(Infer, TakesTheNarrowestTypeThatLosesNothing) {
  const std::vector<std::pair<std::vector<std::string_view>, std::string>> cases = {
      {{}, "string"},
      {{"TRUE", "false", ""}, "bool"},
      {{"yes", "no"}, "string"},
      {{"0", "1", " -5"}, "int64"},
      {{"1", "007"}, "string"},
      {{"+031"}, "string"},
      {{"4e1"}, "string"},
      {{"9223372036854775808"}, "string"},
      {{"1.5", "1460000000000000001"}, "string"},
      {{"0.12345678901234567890"}, "string"},
      {{"1", "0.30000000000000004", "1e-05", "NaN"}, "float64"},
      {{"Nan", "Inf"}, "string"},
      {{"2024-01-05"}, "date"},
      {{"2024-01-05", "2024-01-05 00:00:00"}, "timestamp"},
      {{"2024-02-30"}, "string"},
      {{"123e4567-e89b-12d3-a456-426614174000"}, "uuid"},
      {{"13/02/2024"}, "string"},
      {{"01/02/2024"}, "string?"},
      {{"12", "1,234"}, "string?"},
  };
  for (const auto& [sample, expected] : cases) {
    const SourceColumn column = infer_column("c", sample, Converter({}));
    EXPECT_EQ(type_name(*column.type) + (column.ambiguity.empty() ? "" : "?"), expected)
        << fmt::format("{}", sample);
  }
}

TEST(Infer, ProposesOnlyWhatIsBeyondDoubt) {
  using Samples = std::vector<std::vector<std::string>>;
  const std::vector<std::pair<Samples, std::string>> cases = {
      {{{"01/02/2024"}, {"1,234"}}, "||||"},
      {{{"01/02/2024"}, {"13/02/2024 10:00"}}, "%d/%m/%Y||||"},
      {{{"01/02/2024"}, {"13/02/2024"}, {"02/13/2024"}}, "||||"},
      {{{"2024/01/02 10:00"}, {"1.2.2024"}}, "%d.%m.%Y|%Y/%m/%d|||"},
      {{{"March 5, 2024", "N/A"}}, "%b %d, %Y||||N/A"},
      {{{"1,5", "1,234"}}, "||,||"},
      {{{"1.234,5"}, {"7"}}, "||,|.|"},
      {{{"1,234"}, {"0.5"}}, "|||,|"},
      {{{"1,5"}, {"0.5"}}, "||||"},
      {{{"1", "NULL", "NA"}, {"NO", "NA", "\\N"}}, "||||NULL \\N"},
      {{{"Ann", "NULL"}}, "||||"},
  };
  for (const auto& [samples, expected] : cases) {
    const Spelling s = propose_spelling(samples, {});
    EXPECT_EQ(fmt::format("{}|{}|{}|{}|{}", s.date_format, s.timestamp_format, s.decimal_mark,
                          s.thousands_mark, fmt::join(s.null_values, " ")),
              expected)
        << fmt::format("{}", samples);
  }
}

}  // namespace
}  // namespace edgemill
