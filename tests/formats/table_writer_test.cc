#include <sys/stat.h>

#include <fstream>
#include <sstream>
#include <thread>

#include <arrow/api.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>

#include "core/arrow_status.h"
#include "core/types.h"
#include "edgemill/output.h"
#include "support/scratch_folder.h"

namespace edgemill {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct JsonColumn {
  std::string name;
  Type type;
  std::string values;
};

std::shared_ptr<arrow::RecordBatch> batch_of(const std::vector<JsonColumn>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [name, type, values] : columns) {
    fields.push_back(arrow::field(name, type));
    arrays.push_back(require(arrow::json::ArrayFromJSONString(type, values)));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), arrays[0]->length(), arrays);
}

Table table_of(const std::vector<JsonColumn>& columns) {
  return require(arrow::RecordBatchReader::Make({batch_of(columns)}));
}

Table one_row() { return table_of({{"n", arrow::int32(), "[1]"}}); }

Type mixed_ids() {
  return arrow::dense_union({arrow::field("text", arrow::utf8()), arrow::field("n", arrow::int64())});
}

std::string contents(const fs::path& file) {
  return (std::stringstream() << std::ifstream(file).rdbuf()).str();
}

class WriteTable : public testing::Test {
 protected:
  std::string written(const Table& table, OutputOptions options) const {
    options.file = folder.path() / (options.file.empty() ? "out" : options.file);
    write_table(table, options);
    return contents(options.file);
  }

  test::ScratchFolder folder;
};

TEST_F(WriteTable, CsvKeepsNullApartFromTheEmptyString) {
  const Table table = table_of({{"a,b", arrow::utf8(), R"([null, "", "say \"hi\"", "x\r\ny", " =1"])"},
                                {"l", parse_type("list<int32>"), "[null, [], [1, 2], [3], null]"}});
  EXPECT_EQ(written(table, {}),
            "\"a,b\",l\n,\n\"\",[]\n\"say \"\"hi\"\"\",\"[1,2]\"\n\"x\r\ny\",[3]\n =1,\n");
}

TEST_F(WriteTable, GuardsTextButNotNumbers) {
  const Table table = table_of({{"=name", arrow::utf8(), R"(["=1+1", " @x,y", "a-b"])"},
                                {"n", arrow::float64(), "[-1, -2.5, 3]"},
                                {"id", mixed_ids(), R"([[0, "-x"], [1, -7], [0, ""]])"}});
  EXPECT_EQ(written(table, {.guard_formulas = true}),
            "'=name,n,id\n'=1+1,-1,'-x\n\"' @x,y\",-2.5,-7\na-b,3,\"\"\n");
}

TEST_F(WriteTable, AlignsByDisplayWidthAndEscapesControls) {
  const Table table = table_of({{"name", arrow::utf8(), R"(["青禾岚", "e\u0301", "\u001b[2J", null])"},
                                {"n", arrow::int64(), "[1, 200, null, 4]"}});
  EXPECT_EQ(written(table, {.format = "table"}),
            "name        n\n"
            "-------  ----\n"
            "青禾岚      1\n"
            "e\u0301         200\n"
            "\\x1B[2J  null\n"
            "null        4\n");
}

TEST_F(WriteTable, JsonLinesKeepTypes) {
  const Table table = table_of({{"\"id\"", mixed_ids(), R"([[0, "7"], [1, 7]])"},
                                {"d", parse_type("decimal(5,2)"), R"(["1.50", null])"}});
  EXPECT_EQ(written(table, {.file = "out.JSONL"}), R"({"\"id\"":"7","d":"1.50"})"
                                                   "\n"
                                                   R"({"\"id\"":7,"d":null})"
                                                   "\n");
}

TEST_F(WriteTable, KeepsTheOrderOfRowsOnAnyNumberOfThreads) {
  arrow::Int64Builder numbers;
  std::string expected = "n\n";
  for (int n = 0; n < 50'000; ++n) {
    require(numbers.Append(n));
    expected += fmt::format("{}\n", n);
  }
  const auto all =
      arrow::RecordBatch::Make(arrow::schema({{"n", arrow::int64()}}), 50'000, {require(numbers.Finish())});
  for (const int threads : {1, 2}) {
    const Table table =
        require(arrow::RecordBatchReader::Make({all->Slice(0, 3), all->Slice(3, 0), all->Slice(3)}));
    EXPECT_TRUE(written(table, {.threads = threads}) == expected);
  }
}

TEST_F(WriteTable, ParquetHasTextForUnionsAndTheUuidType) {
  const auto batch =
      batch_of({{"id", mixed_ids(), R"([[0, "z"], [0, "a"], [1, 7]])"},
                {"u", uuid_type(), R"([null, "0123456789abcdef", null])"},
                {"us", parse_type("map<set<uuid>>"), R"([[], [["k", ["0123456789abcdef"]]], null])"}});
  const fs::path file = folder.path() / "out.parquet";
  EXPECT_EQ(write_table(require(arrow::RecordBatchReader::Make({batch->Slice(1)})), {.file = file}), 2);

  const auto reader = require(
      parquet::arrow::OpenFile(require(arrow::io::ReadableFile::Open(file)), arrow::default_memory_pool()));
  const auto metadata = reader->parquet_reader()->metadata();
  EXPECT_TRUE(metadata->schema()->Column(1)->logical_type()->is_UUID());
  EXPECT_TRUE(metadata->schema()->Column(3)->logical_type()->is_UUID());
  const auto read = require(require(reader->GetRecordBatchReader())->Next());
  EXPECT_TRUE(read->column(0)->Equals(batch_of({{"id", arrow::utf8(), R"(["a", "7"])"}})->column(0)));
  EXPECT_TRUE(read->column(1)->Equals(batch->column(1)->Slice(1)));
}

TEST_F(WriteTable, AFailedWriteIsAnError) {
  for (const std::string format : {"table", "csv", "jsonl", "parquet"}) {
    EXPECT_THAT([&] { write_table(one_row(), {.file = "/dev/full", .format = format}); },
                ThrowsMessage<IoError>(HasSubstr("No space left")));
  }
  EXPECT_THAT([&] { written(one_row(), {.file = "absent/out.csv"}); },
              ThrowsMessage<IoError>(HasSubstr("No such file")));
  EXPECT_THAT([&] { written(one_row(), {.file = "."}); },
              ThrowsMessage<IoError>(HasSubstr("Is a directory")));
  EXPECT_THAT([&] { written(one_row(), {.format = "cvs"}); },
              ThrowsMessage<UsageError>(HasSubstr("\"csv\"?")));
  EXPECT_THROW(written(one_row(), {.file = "out.csv.gz"}), UsageError);
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(WriteTable, AStopLeavesTheOldFile) {
  std::stop_source source;
  source.request_stop();
  for (const std::string format : {"csv", "parquet"}) {
    const fs::path file = folder.write("out", "old");
    EXPECT_THROW(write_table(one_row(), {.file = file, .format = format, .stop = source.get_token()}),
                 Cancelled);
    EXPECT_EQ(contents(file), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  }
}

TEST_F(WriteTable, ReplacesTheFileBehindALinkAndKeepsItPrivate) {
  const fs::path file = folder.write("private.csv", "old");
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, owner_only);
  fs::create_symlink("private.csv", folder.path() / "link");
  written(one_row(), {.file = "link"});
  EXPECT_EQ(contents(file), "n\n1\n");
  EXPECT_EQ(fs::status(file).permissions(), owner_only);
}

TEST_F(WriteTable, WritesIntoAPipe) {
  const fs::path pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const std::jthread reader([&] { EXPECT_THAT(contents(pipe), testing::EndsWith("PAR1")); });
  write_table(one_row(), {.file = pipe, .format = "parquet"});
}

}  // namespace
}  // namespace edgemill
