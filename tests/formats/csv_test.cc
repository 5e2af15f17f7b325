// Files as people save them: each gives the clean file's rows, or a message that names the cause.
#include "formats/csv.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/types.h"
#include "support/csv_reading.h"

namespace edgemill::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

struct Case {
  std::string text;
  std::string result;   // rows or columns; a faulty row is ! and its line
  std::string message;  // a part of a note, a fault or an error; empty: there is none
  SourceSpec spec;
};

void expect_message(const std::string& messages, const Case& c) {
  if (c.message.empty()) {
    EXPECT_EQ(messages, "");
  } else {
    EXPECT_THAT(messages, HasSubstr(c.message));
  }
}

void expect_rows(const std::vector<Case>& cases, const std::vector<ColumnRequest>& columns) {
  for (const Case& c : cases) {
    SCOPED_TRACE(c.text.substr(0, 200));
    const CsvResult result = read_all_csv(c.text, c.spec, {columns});
    std::vector<std::string> rows;
    std::string messages = fmt::format("{}", fmt::join(result.notes, "\n"));
    for (const CsvRow& row : result.rows) {
      std::vector<std::string> cells;
      cells.reserve(row.cells.size());
      for (const auto& cell : row.cells) cells.push_back(cell.value_or("null"));
      rows.push_back(cells.empty() ? fmt::format("!{}", row.place.line)
                                   : fmt::format("{}", fmt::join(cells, "/")));
      if (cells.empty()) messages += to_string(row.place);
    }
    if (result.error) messages += to_string(*result.error);
    EXPECT_EQ(fmt::format("{}", fmt::join(rows, " ")), c.result);
    expect_message(messages, c);
  }
}

const std::vector<ColumnRequest> id_and_km = {{"id", arrow::utf8()}, {"km", arrow::int32()}};

TEST(Csv, ReadsOtherSpellingsOfTheCleanFile) {
  const std::string clean = "a/1 b/2";
  expect_rows(
      {
          {"id,km\na,1\nb,2\n", clean},
          {"id,km\r\na,1\r\nb,2", clean},
          {"id,km\ra,1\rb,2\r", clean},
          {"id,km\r\r\na,1\r\r\nb,2\n\x1A", clean},
          {"km,note,id\n1,x,a\n2,y,b\n", clean},
          {" ID , Km\na, 1\nb,2 \n", clean, "spaces around cells"},
          {"\"id\",\"km\"\n\"a\",\"1\"\n\"b\",\"2\"\n", clean},
          {"\n,\nid,km\n\na,1\n,\n  \n,,,\nb,2\n\n", clean},
          {"id,km,,\na,1,,\nb,2\n", clean},
          {"id,km\na,1,\nb,2,\n", clean, "empty cells at the end"},
          {"id;km\na;1\nb;2\n", clean, "separated by \";\""},
          {"id\tkm\na\t1\nb\t2\n", clean, "separated by \"\\t\""},
          {"id\tkm\na\t1\nb\t2\n", clean, "", {.format = "tsv"}},
          {"id,km\na,1\nb,2\n", clean, "separated by \",\"", {.format = "tsv"}},
          {"\"id\"|\"km\"\na|1\nb|2\n", clean, "separated by \"|\""},
          {"sep=^\r\nid^km\r\na^1\r\nb^2\r\n", clean, "separated by \"^\""},
          {"id, km\na, 1\nb, 2\n", clean, "delimiter: \", \" drops it"},
          {"Roads\nid,km\na,1\nb,2\n", clean, "line 2; the title above it (\"Roads\")"},
          {"Roads, 2024;\n;\nid;km\na;1\nb;2\n", clean, "line 3; the title"},
          {"Roads, north\n\nid,km\na,1\nb,2\n", clean, "title"},
          {"\"Roads\nid,km\na,1\nb,2\n", clean, "", {.skip_lines = 1}},
          {"#,\"\nid,km\na,1\n# b,\"3\nb,2\n", clean, "", {.comment = "#"}},
          {"a 1\nb 2\n", clean, "", {.delimiter = " ", .header = {"id", "km"}}},
          {"a;1\nb;2\n", clean, "separated", {.header = {"id", "km"}}},
          {"ID,km\na,1\nb,2\n", clean, "repeats the declared header", {.header = {"id", "km"}}},
          {"", ""},
          {"\n\n", ""},
          {"id,km", ""},
      },
      id_and_km);
}

TEST(Csv, NamesTheCauseOfWhatItCannotRead) {
  expect_rows(
      {
          {"id,km\na\nb,2\n", "!2 b/2", "has 1 cell, but the header has 2"},
          {"id,km\na,1,\nb,2\n", "!2 b/2", "quote any cell that holds \",\""},
          {"id,km\na,1,\nb,2,\nc,3,x\n", "a/1 b/2 !4", "its column has no name"},
          {"id,km\n\"a\nb\",1\nc,n/a\n", "a\nb/1 !4",
           "line 4, column 2 (\"km\"): cannot read \"n/a\" as int32"},
          {"id,km\n\"a\"x,1\nb,2\n", "!2 b/2", "column 1 (\"id\"): text follows the closing quote"},
          {"id,km,x\na,1,\xE9\nb,2,\n", "!2 b/2", "encoding: "},
          {"id,km\na,1\n\uFEFFid,km\nb,2\n", "a/1 !3 b/2", "repeats the header"},
          {"id,km\na,1\nTotal,1\n,\n", "a/1 Total/1", "looks like a total"},
          {"id,km\n# note\nb,2\n", "!2 b/2", "comment: \"#\""},
          {"a 1\n", "!1", "delimiter: \" \"", {.header = {"id", "km"}}},
          {"id km\na 1\n", "", "delimiter: \" \""},
          {"id;km\na;1\n", "", "delimiter: \";\"", {.delimiter = ","}},
          {"id,kms\na,1\n", "", "did you mean \"kms\"?"},
          {"a,1\nb,2\n", "", "header: [...]"},
          {"a,1\nid,km\nz,2\n", "", "skip_lines: 1"},
          {"i\0d\0,\0k\0m\0\n\0"s, "", "encoding: UTF-16LE"},
          {"id,km,caf\xE9\na,1,x\n", "", "encoding: "},
          {"\"id,km\na,1\n", "", "line 1: the quote that opens a cell here is never closed"},
          {"id,km\na,1\n\"b,2\nc,3\n", "a/1", "line 3: the quote"},
          {"id,km\na,1\n\"b,2\nc,3\n\"d\",4\n", "a/1", "line 3: the quote"},
      },
      id_and_km);
}

TEST(Csv, KeepsRowsThatResembleTitlesAndHeaders) {
  expect_rows({{"id\na\nb,c\n", "a !3", "has 2 cells"},
               {"id\na;b\nc;d\n", "a;b c;d"},
               {"id,km\na,\n\nkm,id\n", "a km"},
               {"id,\na,b\nc,d\n", "a c", "has no name"},
               {"id\n\"\"\n\\N\n\"\\N\"\n", " null \\N", "", {.spelling = {.null_values = {"\\N"}}}}},
              {{"id", arrow::utf8()}});
}

TEST(Csv, ConvertsOneColumnToSeveralTypes) {
  expect_rows({{"x,tags\n007,\"[1,1,2]\"\n\"\",\n", "007/7/[1,2] /null/null"},
               {"x,tags\n1,3|4\n", "1/1/[3,4]", "", {.spelling = {.list_separator = "|"}}}},
              {{"x", arrow::utf8()}, {"x", arrow::int64()}, {"tags", parse_type("set<int32>")}});
}

TEST(Csv, RefusesARecordPastTheLimit) {
  const std::string start = "id,km\na,1\na,1\na,1\n";
  const std::string filler(max_record_bytes, 'x');
  expect_rows({{start + "\"" + filler + "\",2\n", "a/1 a/1 a/1",
                "line 5: the quote that opens a cell here is not closed within 64 MiB"},
               {start + filler + ",2\n", "a/1 a/1 a/1", "line 5: this row is longer than 64 MiB"}},
              id_and_km);
}

TEST(Csv, DescribesAFileWithNoNamesToGoBy) {
  const std::vector<Case> cases = {
      {"id,km,at\n007,1.5,2024-01-01\n8,,\n", "id:string km:float64 at:date"},
      {"id,km\n", "id:string km:string"},
      {"", ""},
      {"Roads\nMade on 1 May\nid;km\na;1\n", "id:string km:int64", "title"},
      {"Roads,,\nBy,Ann\n,,\nid,km,to\na,1,b\n", "id:string km:int64 to:string", "title"},
      {"name;km\nDoe, J;1\nRoe, A;2\n", "name:string km:int64", "separated"},
      {"a;b\n1,5;2,5\n", "a:string b:string", "separated"},
      {"a;b\nx;1.234\n", "a:string b:string", "decimals or thousands"},
      {"id,a,b,c\nx,,,\ny,p,q,r\nz,s,t,u\n", "id:string a:string b:string c:string"},
      {"id\na\nb,c\n", "id:string"},
      {"tags\na|b\na|c\n", "tags:string"},
      {",a,a,a_2,\n0,1,2,3,\n", "column1:int64 a:int64 a_3:int64 a_2:int64", "repeats the name \"a\""},
      {"land,2019,2020\nx,1,2\n", "land:string 2019:int64 2020:int64"},
      {"0,1\n0,2\n", "column1:int64 column2:int64", "line 1 looks like a row"},
      {"Ann,2020-01-01\nBo,2021-01-01\n", "column1:string column2:date", "line 1 looks like a row"},
      {"# Graph\n# Nodes: 3\n0\t1\n0\t2\n1\t2\n", "", "comment: \"#\""},
      {"Edges\n0,1\n0,2\n1,2\n", "", "skip_lines: 1"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.text);
    CsvText input(c.text);
    std::vector<std::string> columns;
    std::string messages;
    try {
      const SourceDescription description = describe_csv(input, c.spec, {});
      messages = fmt::format("{}", fmt::join(description.notes, "\n"));
      for (const SourceColumn& column : description.columns) {
        columns.push_back(column.name + ":" + type_name(*column.type));
        messages += column.ambiguity;
      }
    } catch (const DataError& error) {
      messages = error.what();
    }
    EXPECT_EQ(fmt::format("{}", fmt::join(columns, " ")), c.result);
    expect_message(messages, c);
  }
}

TEST(Csv, ReportsEveryWrongOption) {
  EXPECT_THAT(check_csv_options({.delimiter = "::", .quote = "", .comment = "--"}), testing::IsEmpty());
  const SourceSpec wrong{
      .delimiter = "\\t", .quote = "<>", .comment = "\n", .skip_lines = -1, .header = {"a", "a"}};
  EXPECT_EQ(check_csv_options(wrong).size(), 5);
  EXPECT_THROW(read_csv(std::make_unique<CsvText>("a"), wrong, {}), UsageError);
}

}  // namespace
}  // namespace edgemill::test
