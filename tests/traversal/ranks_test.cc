// No answer depends on the number of shards or of ranks, to the last bit and the order of the rows. One
// process with one shard, which has its own tests against plain verifiers, is the oracle.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "edgemill/load.h"
#include "edgemill/program.h"
#include "pipeline/living_graph.h"
#include "support/thread_ranks.h"

namespace edgemill::test {
namespace {

const std::vector<std::pair<std::string, RunOptions>> questions = {
    {"bfs", {.from = {"0"}}},
    {"bfs", {.from = {"0"}, .edges = {"rail"}, .undirected = true, .hops = 3}},
    {"sssp", {.from = {"0"}, .weight = "km"}},
    {"sssp", {.from = {"0"}, .undirected = true, .where = "at > 10", .weight = "km"}},
    {"wcc", {}},
    {"wcc", {.where = "at > 26"}},
    {"pagerank", {}},
    {"pagerank", {.undirected = true, .top = 5}},
    {"cdlp", {}},
    {"lcc", {}},
    {"triangles", {}},
    {"kcore", {}},
    {"khop", {.from = {"0"}, .hops = 3}},
    {"path", {.from = {"0"}, .to = "1", .undirected = true}},
    {"path", {.from = {"0"}, .to = "1", .weight = "km"}},
    {"cycles", {.hops = 3}},
    {"cycles", {.undirected = true, .time = "at", .span = "9", .hops = 4, .limit = 40}},
};

// It uses every way of sending, and types that own memory.
struct Trail {
  std::vector<Vertex> vertices;
  std::map<std::string, std::optional<double>> notes;
};

struct Walker : Program<std::set<std::string>, Trail, std::string, std::int64_t> {
  std::int64_t walked = 0;

  void open(Context& context) {
    context.activate_request({*context.graph().vertices().begin(), 7, "opened"});
  }
  void init(Context& context, const Request& request) const {
    if (!request.argument.empty()) return context.take_response(request.argument);
    const Trail trail{{request.vertex}, {{context.graph().id(request.vertex), 0.5}}};
    request.vertex.number % 3 == 0 ? context.send_to_neighbours(trail, Direction::both)
                                   : context.keep_active();
    if (request.vertex.number % 211 == 0) context.broadcast(trail);
  }
  void compute(Context& context, Vertex vertex, Messages trails) const {
    for (const Trail& trail : trails)
      context.value().insert(fmt::format("{}/{}", trail.notes.begin()->first, trail.vertices.size()));
    context.aggregate(std::ssize(trails));
    context.take_response(fmt::format("{} of {}", trails.size(), walked));
    for (const Edge& edge : context.edges()) {
      if (context.iteration() > 2) break;
      // Another rank's vertex may be looked at.
      context.send(edge.other,
                   {{vertex, edge.other}, {{std::to_string(context.graph().edges(edge.other).count()), {}}}});
    }
    if (vertex.number % 97 == 0 && context.iteration() == 2)
      context.activate_request({{vertex.number / 2}, 0, "asked"});
  }
  std::int64_t aggregate(std::int64_t a, std::int64_t b) const { return a + b; }
  void after_iteration(Context& context) { walked += context.aggregated().value_or(0); }
  void finish(Context& context, Vertex /*vertex*/) const {
    context.take_response(fmt::to_string(fmt::join(context.value(), " ")));
  }
  void finish(Context& context) {
    std::size_t seen = 0;
    for (const Vertex vertex : context.graph().vertices()) seen += context.value(vertex).size();
    context.take_response(std::to_string(seen));
  }
};

struct Oldest : Program<std::optional<std::uint32_t>, std::uint32_t, std::int64_t> {
  void init(Context& context, const Request& request) const { offer(context, request.vertex.number); }
  void compute(Context& context, Vertex /*vertex*/, Messages numbers) const { offer(context, numbers[0]); }
  std::uint32_t combine(std::uint32_t a, std::uint32_t b) const { return std::min(a, b); }

  static void offer(Context& context, std::uint32_t number) {
    if (context.value() && *context.value() <= number) return;
    context.take_response(*(context.value() = number));
    context.send_to_neighbours(number);
    for (const Edge& edge : context.edges(Direction::in)) context.send(edge.other, number);
  }
};

// Its edits make vertices, whose numbers show the order in which they were applied.
struct Marker : Program<std::int64_t, std::int64_t, std::int64_t> {
  void evolve(Context& context, Vertex vertex, const Window& window) const {
    if (!window.removed_edges(vertex).empty()) context.retract_responses();
    for (const Edge& edge : window.added_edges(vertex)) context.send(edge.other, 1);
  }
  void compute(Context& context, Vertex /*vertex*/, Messages counts) const { context.value() = counts[0]; }
  std::int64_t combine(std::int64_t a, std::int64_t b) const { return a + b; }
  void finish(Context& context, Vertex vertex, GraphEdits& edits) const {
    if (context.value() < 3) return;
    context.take_response(context.value());
    edits.put_vertex({"mark", context.graph().id(vertex)}, {{"edges", context.value()}});
  }
};

Lines answers_on(const Graph& graph, Ranks* ranks) {
  Lines lines;
  const auto add = [&](const std::string& title, const RunResult& result) {
    for (const std::string& line : lines_of(result.rows)) lines.push_back(joined({title, line}));
  };
  for (auto [algorithm, options] : questions) {
    options.ranks = ranks;
    add(algorithm, run(algorithm, graph, options));
  }
  add("walker", run(make_traversal(Walker()), graph, {.ranks = ranks}));
  add("oldest", run(make_traversal(Oldest()), graph, {.limit = 900, .ranks = ranks}));
  add("oldest", run(make_traversal(Oldest()), graph, {.from = {"0"}, .where = "km > 1", .ranks = ranks}));
  return lines;
}

class Divided : public testing::TestWithParam<int> {
 protected:
  Job job_into(const std::string& into, const std::string& more = "") const {
    return parse_job(fmt::format("into: {}{}{}", into, LivingGraph::mappings, more),
                     folder.path() / "job.yaml");
  }

  void add_files(int round) {
    living.add_files(round == 0 ? 4000 : 300);
    folder.write(fmt::format("towns/{:03}z.csv", round + 1),
                 fmt::format("id,size,round\n0,1,{0}\n1,1,{0}\n", round));
  }

  Dice dice{static_cast<std::uint64_t>(GetParam())};
  ScratchFolder folder;
  LivingGraph living{dice, folder, dice.pick({150, 700})};
};

TEST_P(Divided, AnswersAreThoseOfOneProcess) {
  const Job whole = job_into("whole");
  Job divided = job_into("divided");
  for (int round = 0; round < 7; ++round) {
    add_files(round);
    divided.shards = round % 3 == 0 ? std::optional(dice.pick({2, 3, 4, 7})) : std::nullopt;
    load(whole);
    load(divided, {.memory = round % 2 == 0 ? 4096 : 1 << 30});
    const Graph graph(folder.path() / "divided");
    graph.verify();
    ASSERT_EQ(elements_of(graph), elements_of(Graph(folder.path() / "whole")));
    if (round % 3 == 1) continue;
    const Lines expected = answers_on(Graph(folder.path() / "whole"), nullptr);
    ASSERT_EQ(answers_on(graph, nullptr), expected);
    ThreadRanks::run(dice.between(2, 4), [&](Ranks& ranks) {
      EXPECT_EQ(answers_on(open_together(ranks, folder.path() / "divided"), &ranks),
                ranks.rank() == 0 ? expected : Lines());
    });
  }
}

TEST_P(Divided, StandingAnswersAreThoseOfOneProcess) {
  const auto standing_job = [&](const std::string& into) {
    Job job =
        job_into(into,
                 "traversals: [{name: a, algorithm: pagerank}, {name: b, algorithm: wcc, where: at > 20},"
                 "{name: c, algorithm: bfs, from: 'town:0'}, {name: d, algorithm: cycles, hops: 2}]");
    job.traversals.push_back({.name = "e", .program = make_traversal(Marker())});
    job.traversals.push_back({.name = "f", .program = make_traversal(Oldest())});
    return job;
  };
  for (int round = 0; round < 4; ++round) {
    add_files(round);
    load(standing_job("whole"));
    ThreadRanks::run(3, [&](Ranks& ranks) {
      Job job = standing_job("divided");
      job.shards = 4;
      load(job, {.ranks = &ranks});
      EXPECT_GT(ranks.bytes_sent(), 1000);
    });
    const Graph whole(folder.path() / "whole");
    const Graph divided(folder.path() / "divided");
    ASSERT_EQ(elements_of(divided), elements_of(whole));
    for (const std::string& name : whole.info().traversals) {
      ASSERT_EQ(lines_of(divided.result(name)), lines_of(whole.result(name))) << name;
      ASSERT_EQ(lines_of(divided.changes(name)), lines_of(whole.changes(name))) << name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Divided, testing::Range(0, 4));

TEST(Team, SendsLongListsInBatches) {
  ThreadRanks::run(3, [](Ranks& ranks) {
    const detail::Team team(&ranks, {5});
    std::vector<std::uint64_t> values(2'000'003);
    for (std::uint32_t vertex = 0; vertex < values.size(); ++vertex)
      values[vertex] = team.owns(vertex) ? vertex : 0;
    team.share_own(values);
    EXPECT_TRUE(std::ranges::equal(values, std::views::iota(std::size_t{0}, values.size())));
    std::size_t received = 0;
    const std::vector texts(ranks.rank() == 1 ? 9000 : 1, std::string(1000, 'x'));
    team.announce<std::string>(texts, [&](std::size_t, std::span<std::string> batch) {
      EXPECT_LT(batch.size(), 2000);
      received += batch.size();
    });
    EXPECT_EQ(received, ranks.rank() == 1 ? 2 : 9001);
  });
}

}  // namespace
}  // namespace edgemill::test
