// A store keeps these texts. If one changes, a job that nobody edited is taken for edited, and must be
// reloaded.
#include <gtest/gtest.h>

#include "pipeline/job_mapping.h"
#include "standing/definition.h"

namespace edgemill {
namespace {

std::string definition_in(const std::string& yaml) {
  const Job job = parse_job(yaml, "job.yaml");
  EXPECT_TRUE(job.mistakes.empty()) << job.mistakes.front().what;
  return pipeline::list_mappings(job).at(0).definition();
}

TEST(ReleasedDefinition, OfASource) {
  Job job{.sources = {{.name = "s",
                       .format = "csv",
                       .encoding = "GBK",
                       .delimiter = ";",
                       .quote = "",
                       .comment = "#",
                       .skip_pattern = "x.*",
                       .compression = "lz4-block",
                       .skip_lines = 2,
                       .header = {"a", "b\""},
                       .has_header = false,
                       .infers_types = false,
                       .table = "t",
                       .label = "l",
                       .from = "f",
                       .to = "g",
                       .query = "SELECT 1",
                       .order_by = {"a", "b"},
                       .cursor = "c",
                       .avro_schema = "s.avsc",
                       .gora_mapping = "m.xml"}}};
  Spelling& spelling = job.sources[0].spelling;
  spelling.null_values = {"-", "n/a"};
  spelling.date_format = "%d.%m.%Y";
  spelling.timestamp_format = "%s";
  spelling.time_zone = "Europe/Oslo";
  spelling.decimal_mark = ",";
  spelling.thousands_mark = ".";
  spelling.list_separator = "|";
  spelling.blob_format = "hex";
  job.vertices = parse_job("vertices: [{label: v, source: s, id: a}]", "job.yaml").vertices;
  EXPECT_EQ(pipeline::list_mappings(job).at(0).definition(), R"(vertices=["v"]
id=["a"]
format=["csv"]
encoding=["GBK"]
delimiter=[";"]
quote=[""]
comment=["#"]
skip_lines=["2"]
header=["a","b\""]
header=["false"]
infer_types=["false"]
table=["t"]
label=["l"]
from=["f"]
to=["g"]
skip_pattern=["x.*"]
compression=["lz4-block"]
avro_schema=["s.avsc"]
gora_mapping=["m.xml"]
query=["SELECT 1"]
order_by=["a","b"]
cursor=["c"]
null_values=["-","n/a"]
date_format=["%d.%m.%Y"]
timestamp_format=["%s"]
time_zone=["Europe/Oslo"]
decimal_mark=[","]
thousands_mark=["."]
list_separator=["|"]
blob_format=["hex"]
)");
}

TEST(ReleasedDefinition, OfEdges) {
  EXPECT_EQ(definition_in(R"(
sources: {s: in.csv}
edges:
  - {label: e, source: s, from: {label: v, id: [a, b], id_type: [int64, string]}, to: {label: w, id: c}, key: [k],
     missing_vertex: create, properties: {z: int32, y: {type: date, column: d}}, update: {z: sum, y: last},
     unfold: u, optional: true}
)"),
            R"(edges=["e"]
end=["v"]
id=["a","b"]
id_type=["int64","string"]
end=["w"]
id=["c"]
key=["k"]
missing_vertex=["create"]
properties=[]
property=["y","date","d"]
property=["z","int32",""]
update=["z","sum"]
unfold=["u"]
optional=["true"]
)");
}

TEST(ReleasedDefinition, OfATable) {
  Job job = parse_job("{sources: {s: in.csv}, tables: [{source: s, into: out/, names: [x, y], key: x}]}",
                      "job.yaml");
  job.tables.at(0).cypher = "RETURN 1";
  job.tables[0].rules = {{.text = "record.a = n", .variables = {{"n", "1"}}}};
  // The rule's is the XXH3 of its text, a line break, and n=1.
  EXPECT_EQ(pipeline::list_mappings(job).at(0).definition(), R"(table=["out/"]
names=["x","y"]
cypher=["RETURN 1"]
key=["x"]
rule=["710f1068a3ea2e62"]
)");
  EXPECT_EQ(definition_in("{sources: {s: in.csv}, tables: [{source: s, into: out.csv, mode: mirror}]}"),
            "table mirror");
}

// A graph remembers what each mapping has read under these names.
TEST(ReleasedDefinition, HasANameThatNoEarlierMappingHas) {
  const Job job = parse_job(
      "{sources: {s: in.csv}, vertices: [&v {label: v, source: s, id: a}, *v,"
      " {label: v, source: s, id: a, name: 'v:s#3'}, *v, {label: w, source: s, id: a}, *v]}",
      "job.yaml");
  std::vector<std::string> names;
  for (const pipeline::JobMapping& mapping : pipeline::list_mappings(job)) names.push_back(mapping.name);
  EXPECT_EQ(names, (std::vector<std::string>{"v:s", "v:s#2", "v:s#3", "v:s#4", "w:s", "v:s#5"}));
}

TEST(ReleasedDefinition, OfATraversal) {
  const std::string released =
      R"({"algorithm":"path","damping":0.5,"edges":["e"],"from":["a"],"from_touched":true,"hops":3,"iterations":4,)"
      R"("parameters":{"k":"v"},"span":"2d","time":"at","to":"b","undirected":true,"weight":"w","where":"w > 1"})";
  EXPECT_EQ(standing::definition_of(standing::parse_definition("t", released)), released);
}

}  // namespace
}  // namespace edgemill
