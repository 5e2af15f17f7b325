#include <thread>

#include <arrow/adapters/orc/adapter.h>
#include <arrow/extension/json.h>
#include <arrow/extension/uuid.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/writer.h>
#include <arrow/json/from_string.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>

#include "core/arrow_status.h"
#include "core/cast.h"
#include "formats/json_values.h"
#include "support/scratch_folder.h"
#include "support/source_reading.h"

namespace edgemill::test {
namespace {

using arrow::TimeUnit;
using testing::ElementsAre;
using ArrayPointer = std::shared_ptr<arrow::Array>;

ArrayPointer array_of(const Type& type, const std::string& json) {
  return require(arrow::json::ArrayFromJSONString(type, json));
}

ArrayPointer with_bad_utf8() {
  arrow::StringBuilder builder;
  require(builder.AppendValues(Lines{"é", "\xFF", "c"}));
  return require(builder.Finish());
}

// The values in JSON, joined by spaces, with "!" for a fault.
std::string cast_to_text(const ArrayPointer& values, const Type& type, const Spelling& spelling = {}) {
  const Caster caster(Converter(spelling), convert_json);
  std::vector<RowFault> faults;
  const auto result = caster.cast(values, type, 0, faults);
  EXPECT_TRUE(result->type()->Equals(type));
  EXPECT_TRUE(result->Validate().ok());
  Lines cells(values->length());
  const auto shown = caster.show(values);
  for (std::int64_t row = 0; row < values->length(); ++row) {
    std::string original;
    append_json(original, *shown, row);
    EXPECT_NE(original, "");
    append_json(cells[row], *result, row);
  }
  for (const RowFault& fault : faults) cells[fault.row] = "!";
  return fmt::format("{}", fmt::join(cells, " "));
}

TEST(Cast, EveryTypeGoesToItsNearest) {
  const auto uuids = array_of(arrow::fixed_size_binary(16), R"(["0123456789abcdef", null])");
  const std::vector<std::tuple<ArrayPointer, std::string, std::string>> cases = {
      {array_of(arrow::null(), "[null]"), "string", "null"},
      {array_of(arrow::int8(), "[0, -128, null]")->Slice(1), "int32", "-128 null"},
      {array_of(arrow::uint32(), "[4294967295]"), "int64", "4294967295"},
      {array_of(arrow::uint64(), "[9223372036854775807, 9223372036854775808]"), "int64",
       "9223372036854775807 !"},
      {array_of(arrow::float16(), "[1.5]"), "float32", "1.5"},
      {array_of(arrow::float64(), "[0.1, 100000, 1e300, -Inf]"), "float64",
       R"(0.1 100000 1e+300 "-Infinity")"},
      {array_of(arrow::decimal32(9, 8), R"(["-0.00000001"])"), "decimal(9,8)", R"("-0.00000001")"},
      {array_of(arrow::decimal256(40, 0), R"(["-12"])"), "string", R"("-12")"},
      {array_of(arrow::date32(), "[-1, 2147483647]"), "date", R"("1969-12-31" !)"},
      {array_of(arrow::date64(), "[86400000]"), "date", R"("1970-01-02")"},
      {array_of(arrow::timestamp(TimeUnit::SECOND, "Asia/Tokyo"), "[-1, 9223372036854775807]"), "timestamp",
       R"("1969-12-31T23:59:59Z" !)"},
      {array_of(arrow::timestamp(TimeUnit::NANO), "[-1000, 1]"), "timestamp",
       R"("1969-12-31T23:59:59.999999Z" !)"},
      {array_of(arrow::time32(TimeUnit::SECOND), "[3661]"), "string", R"("01:01:01")"},
      {array_of(arrow::large_utf8(), R"(["", "a\u0001"])"), "string", R"("" "a\u0001")"},
      {array_of(arrow::utf8_view(), R"(["a string that is not inline", null])"), "string",
       R"("a string that is not inline" null)"},
      {with_bad_utf8(), "string", R"("é" ! "c")"},
      {array_of(arrow::fixed_size_binary(2), R"(["hi"])"), "blob", R"("aGk=")"},
      {arrow::ExtensionType::WrapArray(arrow::extension::uuid(), uuids), "uuid",
       R"("30313233-3435-3637-3839-616263646566" null)"},
      {array_of(arrow::dictionary(arrow::int8(), arrow::utf8()), R"(["a", null, "a"])"), "string",
       R"("a" null "a")"},
      {require(arrow::RunEndEncodedArray::Make(3, array_of(arrow::int32(), "[2, 3]"),
                                               array_of(arrow::int16(), "[7, 8]")))
           ->Slice(1),
       "int32", "7 8"},
      {array_of(arrow::large_list(arrow::uint64()), "[[0], [1], null, [18446744073709551615], []]")->Slice(1),
       "list<int64>", "[1] null ! []"},
      {array_of(arrow::fixed_size_list(arrow::int8(), 2), "[[1, 2], null, [3, 4]]"), "list<int32>",
       "[1,2] null [3,4]"},
      {array_of(arrow::list_view(arrow::boolean()), "[[true]]"), "list<bool>", "[true]"},
      {array_of(arrow::map(arrow::int32(), arrow::int8()), "[[[1, 2]], null]"), "map<int32>",
       R"({"1":2} null)"},
      {array_of(arrow::struct_({{"a", arrow::uint8()}}), "[[0], [1], null]")->Slice(1), "record<a: int32>",
       R"({"a":1} null)"},
      {array_of(arrow::dense_union({arrow::field("a", arrow::int8()), arrow::field("b", arrow::utf8())}),
                R"([[0, 5], [1, "x"]])"),
       "string", R"("5" "x")"},
  };
  for (const auto& [values, nearest, expected] : cases) {
    SCOPED_TRACE(values->type()->ToString());
    EXPECT_EQ(type_name(*nearest_type(*values->type())), nearest);
    EXPECT_EQ(cast_to_text(values, parse_type(nearest)), expected);
  }
}

TEST(Cast, AValueIsKeptExactlyOrRefused) {
  const Type local = arrow::timestamp(TimeUnit::NANO);
  const Spelling berlin{
      .null_values = {"-"}, .date_format = "%Y%m%d", .time_zone = "Europe/Berlin", .decimal_mark = ","};
  const std::vector<std::tuple<Type, std::string, std::string, std::string>> cases = {
      {arrow::int64(), "[2147483647, 2147483648]", "int32", "2147483647 !"},
      {arrow::int64(), "[9007199254740992, 9007199254740993]", "float64", "9007199254740992 !"},
      {arrow::uint64(), "[18446744073709551615]", "string", R"("18446744073709551615")"},
      {arrow::int32(), "[20240229, 20240230]", "date", R"("2024-02-29" !)"},
      {arrow::float64(), "[100000.0, 1.5, 9007199254740992, NaN]", "int64", "100000 ! ! !"},
      {arrow::float64(), "[7.0, 1.5, 9007199254740992]", "string", R"("7" "1.5" !)"},
      {arrow::float32(), "[16777215, 16777216]", "int64", "16777215 !"},
      {arrow::float64(), "[0.1, 0.125]", "decimal(5,2)", R"("0.10" !)"},
      {arrow::float64(), "[0.5, 1e300]", "float32", "0.5 !"},
      {arrow::decimal128(9, 2), R"(["100.00", "1.50", "0.00"])", "int32", "100 ! 0"},
      {arrow::decimal128(9, 2), R"(["9.99", "10.00"])", "decimal(3,2)", R"("9.99" !)"},
      {local, R"(["2024-01-01 12:00:00", "2024-03-31 02:30:00", "2024-10-27 02:30:00"])", "timestamp",
       R"("2024-01-01T11:00:00Z" ! "2024-10-27T00:30:00Z")"},
      {local, R"(["2024-01-01", "2024-01-01 00:00:01"])", "date", R"("2024-01-01" !)"},
      {local, "[1]", "string", R"("1970-01-01T00:00:00.000000001")"},
      {arrow::date32(), "[1]", "timestamp", R"("1970-01-01T23:00:00Z")"},
      {arrow::utf8(), R"(["1,5", "-", "x"])", "float64", "1.5 null !"},
      {arrow::utf8(), R"(["-", ""])", "string", R"(null "")"},
      {arrow::utf8(), R"(["[1, 1]", "1"])", "set<int32>", "[1] !"},
      {arrow::binary(), R"(["text"])", "string", R"("text")"},
      {arrow::list(arrow::int8()), "[[2, 1, 2], [1]]", "set<string>", R"(["2","1"] ["1"])"},
      {arrow::list(arrow::int8()), "[[1, 2], null]", "string", R"("[1,2]" null)"},
      {arrow::list(arrow::int8()), "[[1]]", "int32", "!"},
      {arrow::struct_({{"A", arrow::utf8()}, {"b", arrow::utf8()}}), R"([["1", "x"], ["y", "x"]])",
       "record<a: int32, c: date>", R"({"a":1,"c":null} !)"},
      {arrow::struct_({{"a", arrow::float64()}}), "[[1.5]]", "map<float64>", R"({"a":1.5})"},
  };
  for (const auto& [from, values, to, expected] : cases) {
    EXPECT_EQ(cast_to_text(array_of(from, values), parse_type(to), berlin), expected)
        << values << " to " << to;
  }
  EXPECT_EQ(cast_to_text(array_of(local, "[-1]"), timestamp_type(), {.timestamp_format = "%FT%T.%N"}),
            R"("1969-12-31T23:59:59.999999Z")");
  EXPECT_EQ(
      cast_to_text(array_of(arrow::map(arrow::utf8(), arrow::utf8()), R"([[["07", "x"]], [["x", "y"]]])"),
                   arrow::map(arrow::int64(), arrow::null())),
      R"({"7":null} !)");
}

TEST(Cast, SharesWhatNeedsNoChange) {
  std::vector<RowFault> faults;
  for (const auto& values : {array_of(arrow::utf8(), R"(["é"])"), array_of(arrow::int64(), "[1]"),
                             array_of(timestamp_type(), "[1]")}) {
    const auto result = Caster(Converter({}), convert_json).cast(values, values->type(), 0, faults);
    EXPECT_EQ(result->data()->buffers, values->data()->buffers);
  }
}

TEST(JsonText, WritesUnionsAndRawJson) {
  const auto raw =
      arrow::ExtensionType::WrapArray(arrow::extension::json(), array_of(arrow::utf8(), R"(["[1]"])"));
  const auto choice =
      array_of(arrow::dense_union({arrow::field("n", arrow::uint32()), arrow::field("s", arrow::utf8())}),
               R"([[1, "a"], [0, 4000000000], [1, null]])");
  std::string json;
  std::string plain;
  for (const auto& values : {raw, choice}) {
    for (std::int64_t row = 0; row < values->length(); ++row) {
      append_json(json += ' ', *values, row);
      append_text(plain += ' ', *values, row);
    }
  }
  EXPECT_EQ(json, R"( [1] "a" 4000000000 null)");
  EXPECT_EQ(plain, " [1] a 4000000000 ");
}

// Every row group, stripe or batch has at most `group_rows`.
std::string encode(const std::string& suffix, const arrow::Table& table, std::int64_t group_rows) {
  const auto out = require(arrow::io::BufferOutputStream::Create());
  if (suffix == "parquet") {
    require(parquet::arrow::WriteTable(table, arrow::default_memory_pool(), out, group_rows));
  } else if (suffix == "orc") {
    const auto writer = require(
        arrow::adapters::orc::ORCFileWriter::Open(out.get(), {.batch_size = group_rows, .stripe_size = 1}));
    require(writer->Write(table));
    require(writer->Close());
  } else {
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    if (suffix == "feather")
      options.codec = require(arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME));
    const auto writer =
        require(suffix == "feather" ? arrow::ipc::MakeFileWriter(out, table.schema(), options)
                                    : arrow::ipc::MakeStreamWriter(out, table.schema(), options));
    require(writer->WriteTable(table, group_rows));
    require(writer->Close());
  }
  return require(out->Finish())->ToString();
}

class Columnar : public testing::TestWithParam<std::string> {
 protected:
  Columnar() {
    Lines records;
    for (int row = 0; row < 500; ++row) {
      records.push_back(fmt::format(R"([[["k", {0}]], [{0}, [{0}, null]], "s{0}", {0}])", row));
      expected.push_back(fmt::format(R"({0}|{{"l":[{0},null]}}|"{0}"|"s{0}")", row));
    }
    const Type type = arrow::struct_({{"m", arrow::map(arrow::utf8(), arrow::int32())},
                                      {"r", parse_type("record<a: int32, l: list<int64>>")},
                                      {"s", arrow::utf8()},
                                      {"Id", arrow::int16()}});
    const auto rows = array_of(type, fmt::format("[{}]", fmt::join(records, ",")));
    table = require(arrow::Table::FromRecordBatches({require(arrow::RecordBatch::FromStructArray(rows))}));
  }

  std::filesystem::path write(const std::string& bytes) const {
    return folder.write("a." + GetParam(), bytes);
  }

  static ReadRequest request(std::int64_t block_bytes) {
    return request_for("id: int64, r: record<l: list<int32>>, Id: string, s: string", block_bytes);
  }

  ScratchFolder folder;
  std::shared_ptr<arrow::Table> table;
  Lines expected;
};

TEST_P(Columnar, GivesTheSameRowsAtAnyGroupAndBlockSize) {
  for (const int group_rows : {70, 500}) {
    const auto file = write(encode(GetParam(), *table, group_rows));
    for (const int block_bytes : {1, 1000, 1 << 20})
      EXPECT_EQ(read_file(file, request(block_bytes)), expected);
    EXPECT_EQ(columns_of(open_file_source({.paths = {file}}, "")->describe({})),
              "m: map<int32>, r: record<a: int32, l: list<int64>>, s: string, Id: int32");
    EXPECT_THAT([&] { read_file(file, request_for("idd: int64")); },
                fails_with<DataError>("did you mean \"Id\""));
  }
  EXPECT_THAT(read_file(write(encode(GetParam(), *table->Slice(0, 0), 1)), request(1)), ElementsAre());
}

TEST_P(Columnar, ThreadsShareOneGroup) {
  const auto source = open_file_source({.paths = {write(encode(GetParam(), *table, 250))}}, "");
  const auto reader = source->splits()[0]->open(request(500));
  std::deque<std::unique_ptr<Rows>> decoded;
  std::vector<std::jthread> threads;
  while (auto block = reader->next()) {
    threads.emplace_back([&rows = decoded.emplace_back(), own = std::move(block)] { rows = own->decode(); });
  }
  threads.clear();
  Lines lines;
  for (const auto& rows : decoded) append_rows(*rows, lines, nullptr);
  EXPECT_EQ(lines, expected);
}

TEST_P(Columnar, IsReadInsideCompression) {
  const std::string bytes = encode(GetParam(), *table, 100);
  const auto gzip = require(arrow::util::Codec::Create(arrow::Compression::GZIP));
  std::string packed(bytes.size() + 1000, '\0');
  packed.resize(require(gzip->Compress(std::ssize(bytes), reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                       std::ssize(packed), reinterpret_cast<std::uint8_t*>(packed.data()))));
  EXPECT_EQ(read_file(folder.write("a." + GetParam() + ".gz", packed), request(1000)), expected);
}

TEST_P(Columnar, ABadValueCostsOnlyItsRow) {
  const auto small = arrow::Table::Make(arrow::schema({{"s", arrow::utf8()}, {"n", arrow::int64()}}),
                                        {with_bad_utf8(), array_of(arrow::int64(), "[1, 2, 3000000000]")});
  std::vector<Problem> rejects;
  EXPECT_THAT(
      read_file(write(encode(GetParam(), *small, 2)), request_for("n: int32, s: string"), {}, &rejects),
      ElementsAre("1|\"é\"", "!2", "!3"));
  EXPECT_EQ(rejects.at(0).text, "{\"s\":\"\xFF\",\"n\":2}");
  EXPECT_EQ(rejects.at(1).text, R"({"s":"c","n":3000000000})");
  EXPECT_EQ(rejects.at(1).column_name, "n");
}

TEST_P(Columnar, AFileThatIsCutShortIsAnError) {
  const std::string bytes = encode(GetParam(), *table, 500);
  for (const std::size_t size : {std::size_t{0}, std::size_t{3}, bytes.size() / 2, bytes.size() - 20}) {
    EXPECT_THAT([&] { read_file(write(bytes.substr(0, size)), request(1000)); },
                fails_with<DataError>("cut short"))
        << size;
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, Columnar, testing::Values("parquet", "orc", "feather", "arrows"));

}  // namespace
}  // namespace edgemill::test
