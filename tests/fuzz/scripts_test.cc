// What people write: jobs, rules and Groovy schemas.
#include <re2/re2.h>

#include "compat/hugegraph/schema_script.h"
#include "edgemill/load.h"
#include "fuzz/fuzzer.h"
#include "rules/program.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"
#include "support/source_reading.h"

namespace edgemill::test {
namespace {

// A mutation must reach no server, no library and no file outside its folder, and must not ask to take long.
void confine(Job& job) {
  const auto confine_path = [](std::string& path) {
    static const RE2 plain(R"((?:\w[\w*-]*[./]?)*)");
    if (!RE2::FullMatch(path, plain)) path = "elsewhere.csv";
  };
  job.into = "";
  job.max_rate = {};
  for (SourceSpec& source : job.sources) {
    source.url = source.catalog = "";
    std::ranges::for_each(source.paths, confine_path);
    for (std::string* path : {&source.avro_schema, &source.gora_mapping}) confine_path(*path);
  }
  for (TableMapping& table : job.tables) {
    for (std::string* path : {&table.into, &table.avro_schema, &table.gora_mapping}) confine_path(*path);
  }
  for (TraversalSpec& traversal : job.traversals) {
    std::erase(traversal.algorithm, '.');
    std::erase(traversal.algorithm, '/');
    if (traversal.options.iterations > 100) traversal.options.iterations = 100;
  }
}

// An input's first line names the test whose data files it reads.
TEST(Fuzz, Job) {
  const ScratchFolder folder;
  std::vector<std::string> seeds;
  for (const SampleFile& sample : sample_files()) {
    folder.write(sample.group + '/' + sample.name, sample.bytes);
    if (sample.name.ends_with(".yaml")) seeds.push_back('#' + sample.group + '\n' + sample.bytes);
  }
  fuzz(seeds, Bytes::text, 2000, [&](const std::string& input) {
    std::string group = "none";
    RE2::PartialMatch(input, R"(^#([\w-]+))", &group);
    Job job = parse_job(input, folder.path() / group / "job.yaml", {{"FILE", "in.csv"}});
    confine(job);
    check(job);
    job.tables.clear();
    const Graph graph =
        load_in_memory(job, {.threads = 1, .on_version = [](const LoadReport& report, const Graph&) {
                               const Counts& counts = report.counts;
                               EXPECT_EQ(counts.read, counts.loaded + counts.rejected + counts.skipped);
                             }});
    EXPECT_NO_THROW(graph.verify());
    elements_of(graph);
  });
}

class RuleRows {
 public:
  RuleRows() {
    folder_.write(
        "in.csv",
        "s,i,f,m,d,t,b,l,p\n"
        "\" Ab,é 𝄞 \",7,1.5,12.50,2024-02-29,2024-03-31T01:30:00Z,true,\"[1,2]\",\"{\"\"k\"\":\"\"v\"\"}\"\n"
        "-12,-9223372036854775808,-1e308,-9999999999.99,0001-01-01,9999-12-31T23:59:59.999999Z,false,[],{}\n"
        "2024-01-31,0,NaN,0,9999-12-31,0001-01-01,,[null],\n"
        "\"\",9223372036854775807,,,,,,,\n");
    for (const auto& [name, type] : request_for("s: string, i: int64, f: float64, m: decimal(12,2), d: date, "
                                                "t: timestamp, b: bool, l: list<int32>, p: map<string>")
                                        .columns)
      record.columns.push_back({name, type});
  }

  arrow::ArrayVector columns_for(const rules::Program& program) const {
    ReadRequest request;
    for (const rules::Read& read : program.reads()) request.columns.push_back({read.name, read.type});
    return open_file_source({.paths = {"in.csv"}}, folder_.path())
        ->splits()[0]
        ->open(request)
        ->next()
        ->decode()
        ->columns;
  }

  static constexpr std::int64_t count = 4;
  rules::Record record;

 private:
  ScratchFolder folder_;
};

std::string outcome_of(const rules::Outcome& outcome, std::int64_t row) {
  if (std::ranges::count(outcome.skipped, row) > 0) return "skipped";
  if (const auto fault = std::ranges::find(outcome.faults, row, &RowFault::row);
      fault != outcome.faults.end())
    return fault->what;
  std::string values;
  for (const auto& column : outcome.columns) {
    if (!column) continue;
    EXPECT_TRUE(column->ValidateFull().ok()) << column->ValidateFull();
    append_json(values += '|', *column, row);
  }
  return values;
}

// The calls of each documented tool and method that suit its parameters.
void add_calls(const rules::Record& record, std::vector<std::string>& seeds) {
  const std::string manual = read_bytes(PROJECT_FOLDER "/docs/rules.md");
  std::string_view rows = manual;
  for (std::string owner, names;
       RE2::FindAndConsume(&rows, R"(\n\| (?:`(\w+)`[^|(]*|String methods )\| (.*))", &owner, &names);) {
    std::string_view rest = names;
    for (std::string name; RE2::FindAndConsume(&rest, R"((\w+))", &name);) {
      for (const char* arguments :
           {"", "2", "record.s", "record.i", "record.f", "record.m", "record.t", "record.s, 2",
            "record.s, 'b'", "record.s, 1, 3", "record.s, '(b)', '$1'", "record.s, 9, 'xy'",
            "record.s, 'yyyy-MM-dd'", "record.m, 1", "record.f, record.i", "record.t, 1",
            "record.t, 'dd MMM yy HH:mm', 'Europe/Oslo'", "record.t, record.d", "record.l, ','"}) {
        const std::array rule = {Rule{
            fmt::format("record.x = {}.{}({});\n", owner.empty() ? "record.s" : owner, name, arguments)}};
        if (rules::Program(rule, record).mistakes().empty()) seeds.push_back(rule[0].text);
      }
    }
  }
}

// A row's outcome does not depend on the rows beside it.
TEST(Fuzz, Rules) {
  const RuleRows rows;
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long scripts take several lines.
  std::vector<std::string> seeds = {
      "if (record.i < 0) reject('low: ' + record.i);\nelse if (!record.b) skip();\nrecord.y = record.f ?? "
      "0;\n",
      "record.x = (record.i + 1) * 2 / 3 % 4 - -record.i;\nrecord.y = record.i << 3 >> 1 >>> 2 & 7 | 1 ^ "
      "~2;\n",
      "record.x = record.m * 1.5B / 3 + record.i % 2.50B;\nrecord.y = record.m > record.f ? 'a' : "
      "`b${record.m}`;\n",
      "let n = 0;\nfor (var x : record.l) { if (x == 1) continue; n += x; }\nrecord.n = n;\n",
      "var n = 0;\nwhile (n < 10) { n = n + 3; if (n > record.i) break; }\ndo { n -= 1; } while (n > "
      "2);\nrecord.n = n;\n",
      "const twice = (a) -> a * 2;\nconst f = function(a) { return twice(a) + 1; };\nrecord.x = "
      "f(record.i);\n",
      "record.x = {'k': 1, 'j': record.i}.put('z', 2).keySet();\nrecord.y = [1, 2].add(record.i)[1] =~ {1, "
      "2};\nrecord.z = record.p.k;\n",
      "for (var i : 1..3) record.s += i;\nrecord.x = record.s =~ ~/a.*/ || record.s =^ 'A' && size(record.s) "
      "ge 2 or empty record.l;\n",
      "record.rename('s', 'first "
      "name');\nrecord.camelCase();\nrecord.apply('su.trim');\nrecord.keep('firstName', 'i');\nrecord[0] = "
      "record['i'] ?: 1;\n",
      "record.remove('l', 'p'); // gone\nrecord.x = max(record.t, record.d) >= '2024-01-01'; /* a time */ "
      "return;\n"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  add_calls(rows.record, seeds);
  ASSERT_GT(seeds.size(), 300);
  fuzz(seeds, Bytes::text, 4000, [&](const std::string& input) {
    const std::array rule = {Rule{input}};
    const rules::Program program(rule, rows.record);
    if (!program.mistakes().empty()) throw UsageError(program.mistakes());
    const arrow::ArrayVector columns = rows.columns_for(program);
    const rules::Outcome together = program.run(columns, std::vector<std::uint8_t>(RuleRows::count, 1));
    for (std::int64_t row = 0; row < RuleRows::count; ++row) {
      std::vector<std::uint8_t> live(RuleRows::count);
      live[row] = 1;
      EXPECT_EQ(outcome_of(program.run(columns, live), row), outcome_of(together, row));
    }
  });
}

TEST(RuleText, AStrayByteOfAnotherEncodingIsAMistake) {
  const RuleRows rows;
  for (int byte = 0x80; byte <= 0xFF; ++byte) {
    for (const char* after : {"", "+ 2"}) {
      const std::array rule = {Rule{fmt::format("record.x = 1 {}{}", static_cast<char>(byte), after)}};
      const rules::Program program(rule, rows.record);
      ASSERT_EQ(program.mistakes().size(), 1) << byte;
      EXPECT_EQ(program.mistakes()[0].fix, "save it as UTF-8") << byte;
    }
  }
}

TEST(Fuzz, Groovy) {
  const ScratchFolder folder;
  std::vector<std::string> seeds = samples_ending_in({".groovy"});
  seeds.emplace_back(
      "schema.propertyKey('a').dataType(DataType.INT).userdata('min', -1.5).create()\n"
      "schema.vertexLabel(\"v\\u00e9\").properties('a').ttl(5L).create()\n"
      "schema.vertexLabel('vé').nullableKeys('a').append()\nschema.removeVertexLabel('vé')\n");
  fuzz(seeds, Bytes::text, 5000, [&](const std::string& input) {
    std::filesystem::remove(folder.path() / "schema.groovy");
    compat::SchemaScript(folder.write("schema.groovy", input)).foresee(Json::object()).dump();
  });
}

}  // namespace
}  // namespace edgemill::test
