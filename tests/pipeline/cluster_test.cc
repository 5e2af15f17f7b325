// Loads on a cluster fail, resume and clean up as those in one process do.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "store/catalog.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"
#include "support/wasteful_cluster.h"

namespace edgemill::test {
namespace {

using testing::HasSubstr;

class OnACluster : public testing::Test {
 protected:
  void use(const std::string& keys) {
    local = parse_job(
        "into: g\nsources: {roads: roads.csv}\n"
        "edges: [{label: road, source: roads, from: {label: town, id: a}, to: {label: town, id: b}, "
        "properties: {km: int32, note: string}, " +
            keys + "}]",
        folder.path() / "job.yaml");
    spread = local;
    spread.into = "spread";
    spread.shards = 3;
  }

  // Every cut between shares is likely to fall inside quotes.
  void add_rows(int count, int bad_every) {
    for (int n = 0; n < count; ++n, ++rows) {
      text += fmt::format("t{},t{},{},\"one\ntwo,3,4\n\"\"five\"\"\"\n", rows % 300, rows * 7 % 211,
                          rows % bad_every == 0 ? "far" : "1");
    }
    folder.write("roads.csv", text);
  }

  void expect_same_load() {
    const LoadReport report = load(spread, options);
    EXPECT_EQ(report.counts.loaded, load(local).counts.loaded);
    const Graph graph(folder.path() / "spread");
    EXPECT_EQ(elements_of(graph), elements_of(Graph(folder.path() / "g")));
    EXPECT_EQ(lines_of(graph.rejects()), lines_of(Graph(folder.path() / "g").rejects()));
    expect_no_orphans();
  }

  std::string expect_same_failure() {
    const std::string message = message_of<DataError>([&] { load(spread, options); });
    EXPECT_EQ(message, message_of<DataError>([&] { load(local); }));
    expect_no_orphans();
    return message;
  }

  void expect_no_orphans() const {
    const store::Folder graph{&local_file_system(), folder.path() / "spread"};
    const auto committed = store::Catalog(graph).read_files();
    EXPECT_THAT(graph.files->list(graph.segments()), testing::UnorderedElementsAreArray(committed));
  }

  ScratchFolder folder;
  std::string text = "a,b,km,note\n";
  int rows = 0;
  Job local;
  Job spread;
  WastefulCluster cluster{spread};
  LoadOptions options{.block_bytes = 4096, .cluster = &cluster};
};

TEST_F(OnACluster, SharesOneFileAndGoesOnFromItsEnd) {
  use("key: [], update: {km: sum}");
  add_rows(70'000, 50);
  expect_same_load();
  EXPECT_GE(cluster.tasks_run, 6);
  add_rows(100, 50);
  expect_same_load();
}

TEST_F(OnACluster, CountsRejectsAcrossTasks) {
  use("max_rejects: 70");
  add_rows(4000, 50);
  EXPECT_THAT(expect_same_failure(), HasSubstr("rejected 71 of its first 3501 rows"));
}

TEST_F(OnACluster, NamesTheLineOfAnUnclosedQuote) {
  use("");
  add_rows(4000, 50);
  folder.write("roads.csv", text + "t1,t2,3,\"never closed\n");
  EXPECT_THAT(expect_same_failure(), HasSubstr("line 12002"));
}

TEST_F(OnACluster, LeavesAMirrorToTheDriverAndSaysSo) {
  use("mode: mirror");
  add_rows(100, 50);
  EXPECT_THAT(load(spread, options).notes, testing::Contains(HasSubstr("since it is a mirror")));
  EXPECT_EQ(cluster.tasks_run, 0);
}

}  // namespace
}  // namespace edgemill::test
