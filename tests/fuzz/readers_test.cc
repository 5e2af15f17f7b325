// Whatever a file holds, it gives sound columns or one of our errors, and the same at any block size.
#include <nlohmann/json.hpp>

#include "formats/avro_container.h"
#include "formats/avro_json.h"
#include "fuzz/fuzzer.h"
#include "support/scratch_folder.h"
#include "support/source_reading.h"

namespace edgemill::test {
namespace {

// Empty if it cannot be read to its end. How far it gets may depend on the block size.
std::optional<Lines> rows_of(Source& source, const ReadRequest& request) {
  Lines lines;
  try {
    for (const auto& split : source.splits()) {
      for (const auto reader = split->open(request); const auto block = reader->next();) {
        const auto rows = block->decode();
        for (const auto& column : rows->columns)
          EXPECT_TRUE(column->ValidateFull().ok()) << column->ValidateFull();
        append_rows(*rows, lines, nullptr);
      }
    }
  } catch (const DataError&) {
    return std::nullopt;
  }
  return lines;
}

void read_every_way(const ScratchFolder& folder, SourceSpec spec, std::string_view bytes) {
  constexpr std::size_t most_columns = 20;
  static const ReadRequest odd_types = request_for(
      "a: bool, b: int32, c: int64, d: float32, e: float64, f: decimal(12,2), g: decimal(38,37), h: date, i: "
      "timestamp, j: blob, "
      "k: uuid, l: list<int32>, m: set<string>, n: map<date>, o: record<n: int32, t: list<float64>>, p: "
      "string");
  std::filesystem::remove(folder.path() / "in");
  spec.paths = {folder.write("in", bytes)};
  const auto source = open_file_source(spec, folder.path());
  ReadRequest own;
  for (const SourceColumn& column : source->describe({}).columns) {
    if (own.columns.size() < most_columns) own.columns.push_back({column.name, column.type});
  }
  const auto whole = rows_of(*source, own);
  own.block_bytes = 16 + std::ssize(bytes) / 8;
  EXPECT_EQ(rows_of(*source, own), whole);
  for (std::size_t i = 0; i < own.columns.size(); ++i)
    own.columns[i].type = odd_types.columns[(bytes.size() + i) % odd_types.columns.size()].type;
  rows_of(*source, own);
  if (!whole) throw DataError(Problem{.what = "it cannot be read"});
}

// An input's first byte picks the options.
void fuzz_text(const std::vector<std::string>& endings, const std::vector<SourceSpec>& options, int runs) {
  std::vector<std::string> seeds;
  for (const std::string& sample : samples_ending_in(endings)) {
    seeds.push_back('\0' + sample);
    seeds.push_back(static_cast<char>(seeds.size() / 2) + sample);
  }
  const ScratchFolder folder;
  fuzz(seeds, Bytes::text, runs, [&](const std::string& input) {
    if (!input.empty())
      read_every_way(folder, options[static_cast<unsigned char>(input[0]) % options.size()], input.substr(1));
  });
}

TEST(Fuzz, Csv) {
  fuzz_text(
      {".csv", ".tsv", ".txt"},
      {{.format = "csv"},
       {.format = "tsv"},
       {.format = "lines"},
       {.format = "csv", .delimiter = ", ", .comment = "#"},
       {.format = "csv", .quote = "", .has_header = false},
       {.format = "csv", .encoding = "GBK", .quote = "'", .skip_lines = 1},
       {.format = "csv", .delimiter = ",", .header = {"a", "b", "c"}},
       {.format = "csv",
        .spelling = {{"n/a"}, "%d/%m/%Y", "%b %e %y %I:%M:%S %p %z", "Europe/Oslo", ",", ".", ";", "hex"}},
       {.format = "csv", .spelling = {{}, "%Y%j", "%Q", "-09:30", ".", " ", "|", "base64"}}},
      3000);
}

TEST(Fuzz, Json) {
  fuzz_text({".json", ".jsonl"},
            {{.format = "json"}, {.format = "jsonl"}, {.format = "json", .header = {"a", "b"}}}, 3000);
}

struct AvroSample {
  std::string schema;
  std::string record;  // as JSON
};

const std::vector<AvroSample> avro_samples = {
    {R"({"type":"record","name":"r","fields":[{"name":"a","type":"int"},{"name":"b","type":["null","string"],"default":null},)"
     R"({"name":"c","type":{"type":"array","items":"double"},"default":[1.5]},{"name":"d","type":{"type":"map","values":"bytes"},"default":{}}]})",
     R"({"a":7,"b":"text","c":[1.5,2],"d":{"k":"AAE="}})"},
    {R"({"type":"record","name":"r","namespace":"n","fields":[{"name":"z","aliases":["a"],"type":"long","default":1},)"
     R"({"name":"e","type":{"type":"enum","name":"e","symbols":["X","Y"],"default":"X"},"default":"Y"},)"
     R"({"name":"next","type":["null","r"],"default":null},{"name":"u","type":["boolean","float","e"],"default":true}]})",
     R"({"z":-9,"e":"Y","next":{"z":1,"e":"X","next":null,"u":{"boolean":true}},"u":{"float":0.5}})"},
    {R"({"type":"record","name":"r","fields":[{"name":"a","type":{"type":"int","logicalType":"date"}},)"
     R"({"name":"t","type":{"type":"long","logicalType":"timestamp-millis"}},{"name":"o","type":{"type":"long","logicalType":"time-micros"}},)"
     R"({"name":"m","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},)"
     R"({"name":"f","type":{"type":"fixed","name":"f","size":2,"logicalType":"decimal","precision":4,"scale":1}},)"
     R"({"name":"g","type":{"type":"string","logicalType":"uuid"}}]})",
     R"({"a":19000,"t":1700000000000,"o":5,"m":"AQI=","f":"AQI=","g":"123e4567-e89b-12d3-a456-426614174000"})"},
    {R"({"type":"array","items":{"type":"array","items":"null"}})", "[[null,null],[]]"},
};

std::string encoded(const AvroSample& sample) {
  std::string bytes;
  EXPECT_TRUE(avro::encode_json(avro::Schema(sample.schema, "").root(),
                                nlohmann::ordered_json::parse(sample.record), avro::JsonForm::plain, bytes))
      << sample.record;
  return bytes;
}

// Two blocks, each with the record twice.
std::string container(const std::string& schema, const std::string& codec, const std::string& record) {
  const std::string sync(avro::sync_bytes, 's');
  std::string file(avro::container_magic);
  avro::put_long(file, 2);
  for (const std::string& text : {std::string("avro.schema"), schema, std::string("avro.codec"), codec})
    avro::put_bytes(file, text);
  file += '\0' + sync;
  for (int block = 0; block < 2; ++block) {
    avro::put_long(file, 2);
    avro::put_bytes(file, avro::pack_block(codec, record + record));
    file += sync;
  }
  return file;
}

TEST(Fuzz, AvroFile) {
  std::vector<std::string> seeds;
  for (const AvroSample& sample : avro_samples) {
    for (const std::string& codec : avro::codecs())
      seeds.push_back(container(sample.schema, codec, encoded(sample)));
  }
  const ScratchFolder folder;
  fuzz(seeds, Bytes::binary, 3000,
       [&](const std::string& input) { read_every_way(folder, {.format = "avro"}, input); });
}

// An input is the writer's schema, the reader's, and a record, each on a line. That keeps the framing sound.
TEST(Fuzz, AvroSchemas) {
  std::vector<std::string> seeds;
  for (const AvroSample& writer : avro_samples) {
    for (const AvroSample& reader : avro_samples)
      seeds.push_back(writer.schema + '\n' + reader.schema + '\n' + encoded(writer));
  }
  const ScratchFolder folder;
  fuzz(seeds, Bytes::text, 3000, [&](const std::string& input) {
    const std::size_t first = input.find('\n');
    const std::size_t second = input.find('\n', first + 1);
    if (second == std::string::npos) return;
    const avro::Schema writer(input.substr(0, first), "writer.avsc");
    const std::string record = input.substr(second + 1);
    std::string json;
    avro::Input bytes(record);
    avro::append_as_json(json, writer.root(), bytes);
    const std::string file = container(writer.text(), "null", record.substr(0, bytes.used()));
    read_every_way(folder, {.format = "avro"}, file);
    std::filesystem::remove(folder.path() / "reader.avsc");
    folder.write("reader.avsc", input.substr(first + 1, second - first));
    read_every_way(folder, {.format = "avro", .avro_schema = "reader.avsc"}, file);
  });
}

}  // namespace
}  // namespace edgemill::test
