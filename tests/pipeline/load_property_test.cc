// Random jobs give the model's graph, counts and rejects, however the work is divided.
#include <gmock/gmock.h>

#include "pipeline/random_job.h"
#include "support/wasteful_cluster.h"

namespace edgemill::test {
namespace {

std::array<std::int64_t, 7> numbers_of(const Counts& c) {
  return {c.read, c.loaded, c.rejected, c.skipped, c.created, c.updated, c.deleted};
}

Lines rejects_of(const Graph& graph) {
  Lines places;
  for (const Cells& row : cells_of(graph.rejects())) {
    places.push_back(joined({row[1], std::filesystem::path(row[3]).filename(), row[4]}));
  }
  return places;
}

class LoadProperty : public testing::TestWithParam<int> {
 protected:
  LoadProperty() {
    model.id_kinds = job.id_kinds;
    for (const ModelMapping& mapping : job.mappings) model.declare(mapping);
  }

  // Gives every mapping new files, and the model their rows.
  void add_input(int round) {
    model.counts = {};
    for (const ModelMapping& mapping : job.mappings) {
      const char* extension = dice.pick({"csv", "jsonl"});
      std::vector<ModelRow> all;
      for (int file = 0, files = dice.between(1, 3); file < files || !loads_some(mapping, all); ++file) {
        auto rows = job.make_rows(mapping);
        RandomJob::write(folder, fmt::format("{}/{}-{:04}.{}", mapping.name, round, file, extension), rows);
        all.insert(all.end(), rows.begin(), rows.end());
        if (file == 20) return void(is_hopeless = true);
      }
      model.load(mapping, all);
    }
  }

  bool loads_some(const ModelMapping& mapping, const std::vector<ModelRow>& rows) const {
    Model trial = model;
    trial.counts = {};
    trial.load(mapping, rows);
    return trial.counts.rejected < trial.counts.read;
  }

  Dice dice{static_cast<std::uint64_t>(GetParam())};
  RandomJob job{dice};
  Model model;
  ScratchFolder folder;
  bool is_hopeless = false;  // a mapping's ends can never exist
};

TEST_P(LoadProperty, MatchesTheModel) {
  SCOPED_TRACE(job.yaml());
  const std::array<LoadOptions, 3> ways = {{{.threads = 1},
                                            {.threads = 2, .block_bytes = 700},
                                            {.threads = 5, .memory = 1024, .block_bytes = 64}}};
  for (int round = 1; round <= 3; ++round) {
    add_input(round);
    Job parsed = parse_job(job.yaml(), folder.path() / "job.yaml");
    if (is_hopeless) {
      EXPECT_THROW(load(parsed), Error);
      return;
    }
    Lines first_order;
    for (const LoadOptions& options : ways) {
      parsed.into = fmt::format("g{}", options.threads);
      ASSERT_EQ(numbers_of(load(parsed, options).counts), numbers_of(model.counts));
      const Graph graph(folder.path() / parsed.into);
      const Lines elements = elements_of(graph);
      ASSERT_EQ(sorted(elements), model.elements());
      ASSERT_EQ(rejects_of(graph), model.rejects);
      if (first_order.empty()) first_order = elements;
      ASSERT_EQ(elements, first_order);
      graph.verify();
      EXPECT_FALSE(load(parsed, options).changed);
    }
  }
}

TEST_P(LoadProperty, IsTheSameOnACluster) {
  SCOPED_TRACE(job.yaml());
  const Job local = parse_job(job.yaml(), folder.path() / "job.yaml");
  Job spread = local;
  spread.into = "spread";
  spread.shards = 1 + GetParam() % 3;
  WastefulCluster cluster(spread);
  for (int round = 1; round <= 2; ++round) {
    add_input(round);
    const bool retries = round == 2 && GetParam() % 2 == 0;
    const LoadOptions options{.block_bytes = 2000, .retry_rejects = retries, .cluster = &cluster};
    if (is_hopeless) {
      EXPECT_EQ(message_of<Error>([&] { load(spread, options); }), message_of<Error>([&] { load(local); }));
      return;
    }
    ASSERT_EQ(numbers_of(load(spread, options).counts),
              numbers_of(load(local, {.retry_rejects = retries}).counts));
    const Graph graph(folder.path() / "spread");
    const Graph expected(folder.path() / "g");
    ASSERT_EQ(elements_of(graph), elements_of(expected));
    ASSERT_EQ(lines_of(graph.rejects()), lines_of(expected.rejects()));
    ASSERT_EQ(lines_of(run("pagerank", graph).rows), lines_of(run("pagerank", expected).rows));
    graph.verify();
    EXPECT_FALSE(load(spread).changed);
    EXPECT_FALSE(load(spread, {.cluster = &cluster}).changed);
  }
  EXPECT_GE(cluster.tasks_run, 2);
}

INSTANTIATE_TEST_SUITE_P(Seeds, LoadProperty, testing::Range(0, 40));

}  // namespace
}  // namespace edgemill::test
