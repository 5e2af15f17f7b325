#include <random>

#include <nlohmann/json.hpp>

#include "formats/json_values.h"
#include "support/scratch_folder.h"
#include "support/source_reading.h"

namespace edgemill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Json : public testing::Test {
 protected:
  Lines read(const std::string& text, const std::string& columns, const SourceSpec& spec = {}) {
    const auto file = folder.write("a.json", text);
    rejects.clear();
    const Lines rows = read_file(file, request_for(columns), spec, &rejects);
    for (const int block_bytes : {1, 23, 5000}) {
      EXPECT_EQ(read_file(file, request_for(columns, block_bytes), spec), rows) << block_bytes;
    }
    return rows;
  }

  SourceDescription describe(const std::string& text, const Lines& expected = {}) {
    return open_file_source({.paths = {folder.write("a.json", text)}}, "")->describe(expected);
  }

  ScratchFolder folder;
  std::vector<Problem> rejects;
};

TEST_F(Json, EveryLayoutGivesTheSameRows) {
  for (const char* text : {
           "{\"id\":1}\n{\"id\":2}\n",
           "\n{\"id\":1}\r\n \r\n{\"ID \":2}",
           "{\"id\":1}\r{\"id\":2}\r",
           "{\"id\":1}\n\uFEFF{\"id\":2}",
           "{\"id\":1},\n{\"id\":2},\n",
           R"({"id":1}{"id":2})",
           R"([{"id":1,"s":"]}\"{"},{"id":2}])",
           "[\n  {\n    \"id\": 1\n  }, {\n    \"id\": 2\n  },\n]\n",
           "{\n\"id\": 1,\n\"l\": [\n{\n},\n{\n}\n]\n}\n{\n\"id\": 2\n}",
           "[{\"id\":1}]\n[]\n[{\"id\":2}]",
           R"({"count": 2, "tags": ["x"], "data": [{"id": 1}, {"id": 2}]})",
           R"({"response": {"docs": [{"id": 1}, {"id": 2}]}, "errors": [{"code": 0}]})",
       }) {
    EXPECT_THAT(read(text, "id: int64"), ElementsAre("1", "2")) << text;
  }
  for (const char* text : {"", " \n", "[]", "[\n]\n"}) EXPECT_THAT(read(text, "id: int64"), ElementsAre());
  for (const char* text : {"[[1,2],[3,4],[5]]", "[1,2]\n[3,4]\n[5]"}) {
    EXPECT_THAT(read(text, "to: int64", {.header = {"from", "to"}}),
                ElementsAre("2", "4", testing::StartsWith("!")));
  }
}

TEST_F(Json, ABadRecordCostsOnlyItself) {
  const std::string deep = "{\"x\":" + std::string(40, '[') + std::string(40, ']') + "}";
  for (const std::string& bad :
       Lines{R"({"id":2)", R"({"id":2,)", R"({"id":"2})", R"({"id":2,"x":[1})", "oops", "7",
             R"({"id":2,"x":tru})", R"({"id":02})", R"({"id":2,"x":1.})", R"({id:2})", R"({"id":2 "x":1})",
             R"({"id":2,"x":"a":1})", R"({"id":2,"x":"\q"})", "{\"id\":2,\"x\":\"\xFF\"}", R"({"id":2,})",
             R"({"id":})", R"({"id":2.5})", R"({'id':2})", deep}) {
    EXPECT_THAT(read("{\"id\":1}\n" + bad + "\n{\"id\":3}", "id: int64"), ElementsAre("1", "!2", "3")) << bad;
    EXPECT_EQ(rejects.at(0).text, bad);
    EXPECT_THAT(read(bad + "\n{\"id\":1}\n{\"id\":3}", "id: int64"), ElementsAre("!1", "1", "3")) << bad;
    EXPECT_THAT(read("[\n {\"id\":1},\n " + bad + ",\n {\"id\":3}\n]", "id: int64"),
                ElementsAre("1", "!3", "3"))
        << bad;
  }
  EXPECT_THAT(read("{\"id\":[1,\n{\"id\":2}\n{\"id\":3}\n{\"id\":", "id: int64"),
              ElementsAre("!1", "2", "3", "!4"));
  EXPECT_THAT(read("{\n \"id\": 1\n}\n{\n \"id\": 2,\n{\n \"id\": 3\n}", "id: int64"),
              ElementsAre("1", "!4", "3"));
  EXPECT_THAT(read("{\n \"id\": 1,\n{\n \"id\": 3\n}", "id: int64"), ElementsAre("!1", "3"));
}

TEST_F(Json, AFileThatIsCutShortIsAnError) {
  EXPECT_THAT([&] { read("\n[{\"id\":1},\n{\"id\":2}", "id: int64"); },
              fails_with<DataError>("line 2: the JSON bracket"));
  EXPECT_THAT([&] { read("[{\"id\":1},\n\n{\"id\"", "id: int64"); },
              fails_with<DataError>("line 3: the JSON bracket"));
  EXPECT_THAT([&] { describe("id,name\n1,x\n"); }, fails_with<DataError>("line 1: this is not valid JSON"));
}

TEST_F(Json, ValuesAreExact) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"9007199254740993", "int64", "9007199254740993"},
      {"123456789012345678901234567890", "string", R"("123456789012345678901234567890")"},
      {"9223372036854775808", "int64", "!1"},
      {"1.50e+3", "string", R"("1.50e+3")"},
      {"12345678901234567890.12", "decimal(22,2)", R"("12345678901234567890.12")"},
      {"NaN", "float64", R"("NaN")"},
      {R"("42")", "int32", "42"},
      {R"("")", "string", R"("")"},
      {R"("\u00e9\ud83d\ude00\n")", "string", R"("é😀\n")"},
      {"true", "string", R"("true")"},
      {R"({"a": [1, "x y"]})", "string", R"("{\"a\":[1,\"x y\"]}")"},
      {"[1]", "int64", "!1"},
      {"[2, null, 1, 2]", "set<int32>", "[2,null,1]"},
      {R"([[1], [], null, ["x"]])", "list<list<int32>>", "!1"},
      {R"("[1, 2]")", "list<int32>", "[1,2]"},
      {"1", "list<int32>", "!1"},
      {R"({"a": 1, "b": 2, "a": 3})", "map<int32>", R"({"b":2,"a":3})"},
      {R"({"A": 1, "z": "ignored"})", "record<a: int32, b: date>", R"({"a":1,"b":null})"},
      {R"({"A": 1})", "record<a: int32, A: int32>", R"({"a":null,"A":1})"},
      {R"({"Ab": 1, "aB": 2})", "record<ab: int32>", R"({"ab":null})"},
      {"null", "record<a: int32>", "null"},
  };
  for (const auto& [value, type, expected] : cases) {
    EXPECT_THAT(read("{\"v\": " + value + " }", "v: " + type), ElementsAre(expected)) << value;
  }
}

TEST_F(Json, StringsFollowTheSpellingAndNumbersDoNot) {
  const SourceSpec spec{.spelling = {.null_values = {"n/a"},
                                     .date_format = "%d.%m.%Y",
                                     .decimal_mark = ",",
                                     .thousands_mark = ".",
                                     .list_separator = "|"}};
  EXPECT_THAT(read(R"({"a": 1.234, "b": "1.234,5", "c": "01.02.2024", "d": "n/a", "e": "x| y"})",
                   "a: float64, b: float64, c: date, d: string, e: list<string>", spec),
              ElementsAre(R"(1.234|1234.5|"2024-02-01"|null|["x","y"])"));
}

TEST_F(Json, CellsTakeTypedKeysAndUnwantedValues) {
  const std::vector<std::string_view> cells = {
      R"({"07": [], "8": 1})", {}, " ", R"({"x": 1, "y": 2})", "{oops"};
  std::vector<RowFault> faults;
  const auto maps = convert_json(cells, arrow::map(arrow::int64(), arrow::null()), Converter({}), 5, faults);
  ASSERT_TRUE(maps->ValidateFull().ok());
  std::string text;
  for (int row = 0; row < 3; ++row) append_json(text, *maps, row);
  EXPECT_EQ(text, R"({"7":null,"8":null}nullnull)");
  EXPECT_THAT(faults, ElementsAre(testing::FieldsAre(3, 5, HasSubstr("\"x\" as int64"), testing::_),
                                  testing::FieldsAre(4, 5, HasSubstr("{oops"), testing::_)));
}

TEST_F(Json, InfersTypesThatLoseNothing) {
  const auto description = describe(
      R"({"i":1,"f":1,"big":1,"code":"007","n":"7","day":"2024-01-31","mixed":1,"l":[],"r":{"a":true},"m":{"1":2}})"
      "\nbad line\n"
      R"({"I":null,"f":0.5,"big":99999999999999999999,"mixed":"x","l":[{"x":1}],"r":{"b":[1.5]},"late":null})");
  EXPECT_TRUE(description.open_ended);
  EXPECT_EQ(columns_of(description),
            "i: int64, f: float64, big: string, code: string, n: string, day: date, mixed: string, "
            "l: list<record<x: int64>>, r: record<a: bool, b: list<float64>>, m: map<int64>, late: string");
}

TEST_F(Json, TellsAWrapperFromARow) {
  const std::string row = R"({"id": 1, "friends": [{"id": 2, "since": 2020}]})";
  EXPECT_EQ(columns_of(describe(row)), "id: int64, friends: list<record<id: int64, since: int64>>");
  EXPECT_THAT(describe(row, {"id", "friends"}).notes, ElementsAre());
  EXPECT_THAT(describe(row, {"id", "since"}).notes, ElementsAre(HasSubstr("unfold: friends")));
  const auto wrapped = describe(R"({"total": 1, "data": [{"a": 1}]})");
  EXPECT_EQ(columns_of(wrapped), "a: int64");
  EXPECT_THAT(wrapped.notes, ElementsAre(HasSubstr("from the array \"data\"")));
  EXPECT_THAT([&] { describe(R"({"a": [{"id": 1}], "b": [{"id": 2}]})", {"id"}); },
              fails_with<DataError>("could be in \"a\" or in \"b\""));
  EXPECT_THAT(read("{\"data\": [\n{\"id\": 1},\n{\"id\": \"x\"}\n]}", "id: int64"), ElementsAre("1", "!3"));
}

nlohmann::json random_value(std::mt19937& random, int depth) {
  const Lines strings = {"", "a", "\"", "\\", "}\n{", "],", "é\t", std::string(300, 'x')};
  const unsigned kind = random() % (depth == 0 ? 4 : 6);
  if (kind == 0) return nullptr;
  if (kind == 1) return random() % 2 == 0;
  if (kind == 2) return static_cast<int>(random());
  if (kind == 3) return strings[random() % strings.size()];
  nlohmann::json result = kind == 4 ? nlohmann::json::array() : nlohmann::json::object();
  for (unsigned count = random() % 4; count > 0; --count) {
    (kind == 4 ? result.emplace_back() : result[strings[random() % strings.size()]]) =
        random_value(random, depth - 1);
  }
  return result;
}

TEST_F(Json, AgreesWithAnotherParserOnRandomAndDamagedRows) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  nlohmann::json rows;
  Lines expected;
  Lines expected_of_damaged = {"null"};
  std::string sequence;
  std::string damaged = "{}\n";
  for (int row = 0; row < 1500; ++row) {
    const nlohmann::json value = nlohmann::json::array({random_value(random, 3)});
    rows.push_back({{"v", value}});
    expected.push_back(nlohmann::json(value.dump()).dump());
    sequence += rows.back().dump(row % 3) + "\n";
    std::string line = rows.back().dump();
    line[1 + random() % (line.size() - 1)] = R"({}[]",:\1.- )"[random() % 12];
    expected_of_damaged.push_back(nlohmann::json::accept(line) ? "null" : fmt::format("!{}", row + 2));
    damaged += line + "\n";
  }
  EXPECT_EQ(read(rows.dump(), "v: string"), expected);
  EXPECT_EQ(read(rows.dump(2), "v: string"), expected);
  EXPECT_EQ(read(sequence, "v: string"), expected);
  EXPECT_THAT(read(damaged, "other: string"), testing::ElementsAreArray(expected_of_damaged));
}

}  // namespace
}  // namespace edgemill::test
