#include <gmock/gmock.h>

#include "edgemill/load.h"
#include "edgemill/rules.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"

namespace edgemill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

RuleValue halve(const std::vector<RuleValue>& arguments) {
  const std::int64_t number = std::get<std::int64_t>(arguments[0]);
  if (number % 2 != 0) throw std::invalid_argument("it is odd");
  return number / 2;
}

TEST(RuleNamespace, IsCheckedAndRunLikeTheBuiltInOnes) {
  register_rule_namespace("mine", {{"halve", {"int64"}, "int64", halve}});
  EXPECT_THROW(register_rule_namespace("su", {}), UsageError);
  const ScratchFolder folder;
  folder.write("rows.csv", "id,n\na,8\nb,7\nc,\n");
  const auto job = [&](const std::string& rule) {
    return parse_job(
        "{sources: {rows: rows.csv}, vertices: [{label: v, source: rows, id: id, rules: '" + rule + "'}]}",
        folder.path() / "job.yaml");
  };

  const Graph graph = load_in_memory(job("record.n = mine.halve(record.n)"));
  EXPECT_THAT(lines_of(graph.vertices("v")), ElementsAre("a|4", "c|"));
  EXPECT_THAT(lines_of(graph.rejects()), ElementsAre(HasSubstr("it is odd")));
  EXPECT_THROW(check(job("record.n = mine.halve(record.id)")), UsageError);
}

}  // namespace
}  // namespace edgemill::test
