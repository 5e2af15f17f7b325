#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "edgemill/job.h"
#include "support/scratch_folder.h"

namespace edgemill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<std::string> mistakes_of(const std::string& yaml, const Variables& variables = {}) {
  std::vector<Problem> problems;
  try {
    problems = parse_job(yaml, "job.yaml", variables).mistakes;
  } catch (const UsageError& error) {
    problems = error.problems();
  }
  std::vector<std::string> texts;
  texts.reserve(problems.size());
  for (const Problem& problem : problems) texts.push_back(to_string(problem));
  return texts;
}

Job parse_clean(const std::string& yaml, const Variables& variables = {}) {
  EXPECT_THAT(mistakes_of(yaml, variables), IsEmpty());
  return parse_job(yaml, "jobs/job.yaml", variables);
}

TEST(ReadJob, ReadsEveryKey) {
  const Job job = parse_clean(R"(into: g
max_rejects: 2.5%
sources:
  a: {path: [x.csv, y.csv], format: csv, encoding: GBK, delimiter: ";", quote: "", comment: "#", skip_lines: 2,
      header: [p, q], null_values: n/a, date_format: "%d", timestamp_format: "%s", time_zone: Asia/Tokyo,
      decimal_mark: ",", thousands_mark: ".", list_separator: "|"}
vertices:
  - {label: v, source: a, id: [p, q], id_type: [string, int64], name: first, unfold: q, max_rejects: 7}
edges:
  - label: e
    source: a
    from: {label: v, id: p, id_type: int64}
    to: {label: w, id: q}
    key: []
    optional: true
    missing_vertex: create
    mode: append
    properties:
      x: date
      y: {type: int32, column: q}
      z:
)");
  EXPECT_EQ(job.folder, "jobs");
  EXPECT_EQ(job.into, "g");
  EXPECT_EQ(std::pair(job.max_rejects->value, job.max_rejects->is_percentage), std::pair(2.5, true));
  const SourceSpec& source = job.sources.at(0);
  const Spelling& spelling = source.spelling;
  EXPECT_THAT(source.paths, ElementsAre("x.csv", "y.csv"));
  EXPECT_THAT((std::vector{source.format, source.encoding, source.delimiter, *source.quote, source.comment,
                           spelling.date_format, spelling.timestamp_format, spelling.time_zone,
                           spelling.decimal_mark, spelling.thousands_mark, spelling.list_separator}),
              ElementsAre("csv", "GBK", ";", "", "#", "%d", "%s", "Asia/Tokyo", ",", ".", "|"));
  EXPECT_EQ(source.skip_lines, 2);
  EXPECT_THAT(source.header, ElementsAre("p", "q"));
  EXPECT_THAT(spelling.null_values, ElementsAre("n/a"));

  const VertexMapping& vertex = job.vertices.at(0);
  EXPECT_EQ(vertex.name, "first");
  EXPECT_EQ(vertex.vertex.id.at(1).name, "q");
  EXPECT_THAT(vertex.vertex.id_type, ElementsAre("string", "int64"));
  EXPECT_EQ(vertex.unfold->name, "q");
  EXPECT_EQ(std::pair(vertex.max_rejects->value, vertex.max_rejects->is_percentage), std::pair(7.0, false));
  EXPECT_FALSE(vertex.properties);

  const EdgeMapping& edge = job.edges.at(0);
  EXPECT_EQ(edge.line, 10);
  EXPECT_EQ(edge.to.id.at(0).line, 13);
  EXPECT_THAT(edge.key, testing::Optional(IsEmpty()));
  EXPECT_TRUE(edge.optional);
  EXPECT_EQ(edge.missing_vertex, MissingVertex::create);
  EXPECT_THAT(*edge.properties,
              ElementsAre(testing::FieldsAre("x", "date", "", 19), testing::FieldsAre("y", "int32", "q", 20),
                          testing::FieldsAre("z", "", "", 21)));
}

TEST(ReadJob, TakesYamlAsPeopleTypeIt) {
  const Job job = parse_clean(
      "\uFEFFx-text: &text {delimiter: \\t, encoding: latin1}\r\n"
      "sources:\r\n"
      "  a: {<<: *text, path: ${DIR}/a~.csv, encoding: GBK, null_values: [NULL, ~, null, \"\\N\"]}\r\n"
      "  b: b.csv\r\n"
      "vertices:\r\n"
      "- {label: no, source: a, id: null, properties: {m: decimal(12, 2), r: record<a: list<date>, b: "
      "bool>}}",
      {{"DIR", "x}, y: [${DIR}"}});
  EXPECT_THAT(job.sources.at(0).paths, ElementsAre("x}, y: [${DIR}/a~.csv"));
  EXPECT_EQ(job.sources[0].delimiter, "\t");
  EXPECT_EQ(job.sources[0].encoding, "GBK");
  EXPECT_THAT(job.sources[0].spelling.null_values, ElementsAre("NULL", "~", "null", "\\N"));
  EXPECT_THAT(job.sources.at(1).paths, ElementsAre("b.csv"));
  EXPECT_EQ(job.vertices.at(0).vertex.label, "no");
  EXPECT_EQ(job.vertices[0].vertex.id.at(0).name, "null");
  EXPECT_EQ(job.vertices[0].properties->at(0).type, "decimal(12, 2)");
  EXPECT_EQ(job.vertices[0].properties->at(1).type, "record<a: list<date>, b: bool>");
}

TEST(ReadJob, ReadsJson) {
  const Job job = parse_clean(
      "{\n\t\"into\":null,\n\t\"sources\":{\"a\":{\"path\":\"$${A}\\u00e9\",\"comment\":null}},\n"
      "\t\"vertices\":[{\"label\":\"v\",\"source\":\"a\",\"id\":\"i\",\"properties\":[]}]\n}");
  EXPECT_EQ(job.into, "");
  EXPECT_THAT(job.sources.at(0).paths, ElementsAre("${A}é"));
  EXPECT_EQ(job.sources[0].comment, "");
  EXPECT_THAT(job.vertices.at(0).properties, testing::Optional(IsEmpty()));
}

TEST(ReadJob, ReportsEveryMistakeOnceAndInOrder) {
  EXPECT_THAT(
      mistakes_of(R"(into: a
into: b
sources:
  a: {path: "${EDGEMILL_UNSET}", delimeter: ";"}
  b: {catalog: redis.properties, table: t}
vertices:
  - {lable: v, source: a, id: {x: y}, mode: mirorr}
edges:
  - {label: e, source: a, from: v, max_rejects: lots}
)"),
      ElementsAre("job.yaml, line 2: \"into\" is given twice, first on line 1\n  fix: keep one of them",
                  HasSubstr("line 4: ${EDGEMILL_UNSET} has no value"),
                  HasSubstr("has no key \"delimeter\"\n  fix: did you mean \"delimiter\"?"),
                  HasSubstr("line 7: \"id\" must be a single value, not a map"),
                  HasSubstr("did you mean \"mirror\"?"), HasSubstr("did you mean \"label\"?"),
                  HasSubstr("line 9: \"from\" must be a map"),
                  HasSubstr("\"max_rejects\" must be a number of rows or a percentage"),
                  HasSubstr("line 9: an edge mapping needs \"to\"")));
}

TEST(ReadJob, NamesTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "the job is empty"},
      {",", "the job is empty"},
      {"{sources: {}},", "text after the end of the job"},
      {"id,name\n1,Ann\n", "this is not a job"},
      {"\xFF\xFEi", "not UTF-8"},
      {"sources:\n\ta: {path: a}", "line 2: this line is indented with a tab"},
      {"sources:\n  a:\n    path: *.csv", "put quotes around"},
      {"sources: {a: {path: \"C:\\data\"}}", "single quotes"},
      {"sources: {a: {path: a}\ninto: g", "missing comma"},
      {"sources: {}\n---\ninto: g", "line 2: there is text after the end of the job"},
      {"sources:\n  a:\n    path: a\n    comment: #\n", "line 4: \"comment\" has no value"},
      {"sources:\n  a:\n    delimiter: |\n    path: a\n", "line 3: \"delimiter\" is empty"},
      {"sources: {a: {path:a.csv}}", "put a space after the colon"},
      {"sources: {a: {path: a, header: src}}", "header: [src, dst]"},
      {"sources: {a: {path: a, skip_lines: -1}}", "a number of lines"},
      {"sources: {a: {path: []}}", "empty list"},
      {"sources: {a: {path: '${A'}}", "no closing }"},
      {"sources: {a: &a {<<: *a}}", "needs \"path\""},
      {"sources: [a]", "must be a map of names"},
      {"sources: {}\nnodes: []", "did you mean \"vertices\"?"},
      {"sources: {}\nedges: {label: e}", "must be a list"},
      {"sources: {}\nmax_rejects: 101%", "a percentage"},
      {"sources: " + std::string(100'000, '['), "nest more than 64 deep"},
  };
  for (const auto& [yaml, cause] : cases) {
    EXPECT_THAT(mistakes_of(yaml), ElementsAre(HasSubstr(cause))) << yaml.substr(0, 100);
  }
}

TEST(ReadJob, NeverShowsTheValueOfAVariable) {
  EXPECT_THAT(mistakes_of("sources: {}\nmax_rejects: ${SECRET}", {{"SECRET", "hunter2"}}),
              ElementsAre(Not(HasSubstr("hunter2"))));
}

TEST(ReadJob, RefusesWhatIsNoJobFile) {
  const test::ScratchFolder folder;
  const auto refuses = [](const std::filesystem::path& file, const std::string& cause) {
    EXPECT_THAT([&] { read_job(file); }, testing::ThrowsMessage<UsageError>(HasSubstr(cause)));
  };
  refuses(folder.path() / "absent.yaml", "No such file");
  refuses(folder.path(), "Is a directory");
  refuses(folder.write("large.csv", std::string(5 << 20, 'x')), "at most 4 MiB");
}

}  // namespace
}  // namespace edgemill
