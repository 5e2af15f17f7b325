// After every version, each standing answer equals a run from scratch, and its changes lead there from the
// answer before. Old versions read as they did, through merges and compactions.
#include <gmock/gmock.h>

#include "edgemill/load.h"
#include "pipeline/living_graph.h"

namespace edgemill::test {
namespace {

constexpr const char* traversals = R"(
traversals:
  - {name: a, algorithm: bfs, from: "town:1"}
  - {name: b, algorithm: bfs, from: 0, undirected: true, edges: [road], hops: 4}
  - {name: c, algorithm: sssp, from: 0, weight: km}
  - {name: d, algorithm: sssp, from: 2, weight: km, undirected: true}
  - {name: e, algorithm: wcc}
  - {name: f, algorithm: wcc, edges: rail}
  - {name: g, algorithm: khop, from: 0, hops: 2}
  - {name: h, algorithm: cycles, hops: 4}
  - {name: i, algorithm: cycles, hops: 4, time: at, span: 12}
  - {name: j, algorithm: cycles, hops: 3, time: at, undirected: true}
  - {name: k, algorithm: cycles, hops: 4, from: 1, undirected: true}
  - {name: l, algorithm: kcore}
  - {name: m, algorithm: cdlp, iterations: 2}
)";

class Standing : public testing::TestWithParam<int> {
 protected:
  // A start that is not in the graph reaches nothing.
  static Lines from_scratch(const Graph& graph, const TraversalSpec& spec) {
    try {
      return sorted(lines_of(run(spec.algorithm, graph, spec.options).rows));
    } catch (const UsageError&) {
      Lines nulls;
      if (spec.algorithm != "bfs" && spec.algorithm != "sssp") return nulls;
      for (const Cells& row : cells_of(graph.vertices("town"))) nulls.push_back("town|" + row[0] + '|');
      return sorted(nulls);
    }
  }

  // The first two cells identify a row.
  static Lines apply_changes(const Lines& before, const Table& changes) {
    const auto key_of = [](const std::string& line) {
      return line.substr(0, line.find('|', line.find('|') + 1));
    };
    std::map<std::string, std::string> rows;
    for (const std::string& line : before) rows[key_of(line)] = line;
    for (Cells cells : cells_of(changes)) {
      const std::string change = cells.back();
      cells.pop_back();
      const std::string line = joined(cells);
      EXPECT_EQ(rows.contains(key_of(line)), change != "added") << line;
      change == "retracted" ? void(rows.erase(key_of(line))) : void(rows[key_of(line)] = line);
    }
    Lines after;
    for (const auto& [key, line] : rows) after.push_back(line);
    return sorted(after);
  }

  Lines everything_in(const Graph& graph) const {
    Lines lines = elements_of(graph);
    for (const TraversalSpec& spec : job.traversals) {
      std::ranges::move(lines_of(graph.result(spec.name)), std::back_inserter(lines));
      if (spec.algorithm != "cdlp")
        std::ranges::move(lines_of(graph.changes(spec.name)), std::back_inserter(lines));
    }
    return lines;
  }

  void check_version(const Graph& graph) {
    SCOPED_TRACE(fmt::format("version {}", graph.info().version));
    ASSERT_EQ(sorted(elements_of(graph)), living.elements());
    for (const TraversalSpec& spec : job.traversals) {
      SCOPED_TRACE(spec.name);
      const Lines answer = sorted(lines_of(graph.result(spec.name)));
      ASSERT_EQ(answer, from_scratch(graph, spec));
      ASSERT_EQ(apply_changes(answers[spec.name], graph.changes(spec.name)), answer);
      answers[spec.name] = answer;
    }
    versions[graph.info().version] = everything_in(graph);
  }

  void check_old_versions() const {
    for (const auto& [version, contents] : versions) {
      const Graph graph(place, version);
      ASSERT_EQ(everything_in(graph), contents) << "version " << version;
      graph.verify();
    }
  }

  Dice dice{static_cast<std::uint64_t>(GetParam())};
  ScratchFolder folder;
  std::filesystem::path place = folder.path() / "g";
  int towns = dice.pick({12, 60, 300});
  LivingGraph living{dice, folder, towns};
  Job job =
      parse_job(fmt::format("into: g{}{}", LivingGraph::mappings, traversals), folder.path() / "job.yaml");
  std::map<std::string, Lines> answers;
  std::map<std::int64_t, Lines> versions;
};

TEST_P(Standing, StaysCurrentFromLoadToLoad) {
  for (int round = 0; round < 16 && !HasFailure(); ++round) {
    living.add_files(round == 0 ? towns : towns / 6 + 2);
    load(job, {.threads = 1 + round % 3});
    check_version(Graph(place));
    if (dice.percent(10)) compact(place);
  }
  check_old_versions();
  const Graph reader(place, 3);
  EXPECT_EQ(compact(place, {.keep = {.versions = 2}}).expired_versions, 14);
  EXPECT_EQ(everything_in(reader), versions.at(3));
  EXPECT_THAT(message_of<UsageError>([&] { Graph(place, 3); }), testing::HasSubstr("version 3 has expired"));
  versions.erase(versions.begin(), versions.find(15));
  check_old_versions();
}

TEST_P(Standing, StaysCurrentWhileFollowing) {
  std::stop_source stop;
  living.add_files(towns);
  const auto on_version = [&](const LoadReport& report, const Graph& graph) {
    check_version(graph);
    report.version == 30 || HasFailure() ? void(stop.request_stop()) : living.add_files(towns / 6 + 2);
  };
  EXPECT_EQ(load(job, {.follow = true, .stop = stop.get_token(), .on_version = on_version}).version, 30);
  check_old_versions();
}

INSTANTIATE_TEST_SUITE_P(Seeds, Standing, testing::Range(0, 12));

}  // namespace
}  // namespace edgemill::test
