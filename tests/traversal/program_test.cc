// Users' programs on a static graph, written against the public API alone.
#include "edgemill/program.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "support/test_data.h"
#include "traversal/random_graph.h"

namespace edgemill::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

template <class P>
Lines responses_of(P program, const Graph& graph, const RunOptions& options = {}) {
  return lines_of(run(make_traversal(std::move(program)), graph, options).rows);
}

Graph towns() {
  GraphEdits edits;
  edits.put_vertex({"town", "a"}, {{"people", 10}, {"capital", true}});
  edits.put_edge("road", {"town", "a"}, {"town", "b"}, {{"km", 4.5}});
  edits.put_edge("road", {"town", "b"}, {"town", "c"}, {{"km", 9.0}});
  edits.put_edge("rail", {"town", "c"}, {"town", "a"});
  return load_in_memory(edits);
}

struct OutDegree : Program<Nothing, Nothing, std::int64_t> {
  void init(Context& context, const Request& /*request*/) const {
    context.take_response(context.edges().count());
  }
};

// The aggregate ends the run after its second iteration, although messages are left.
struct DegreeSums : Program<Nothing, std::int64_t, std::int64_t, int> {
  void init(Context& context, const Request& /*request*/) const {
    context.send_to_neighbours(context.edges().count());
  }
  void compute(Context& context, Vertex /*vertex*/, Messages degrees) const {
    context.take_response(std::accumulate(degrees.begin(), degrees.end(), std::int64_t{0}));
    context.send_to_neighbours(1);
    context.aggregate(1);
  }
  int aggregate(int a, int b) const { return a + b; }
  void after_iteration(Context& context) {
    if (context.aggregated() > 0) context.stop();
  }
};

TEST(Program, MatchesTheEmailReferences) {
  const auto data = test_data("email");
  if (!std::filesystem::exists(data)) GTEST_SKIP();
  const Graph graph = load_in_memory(parse_job(R"(
sources:
  people: {path: email_vertex, header: [id, value, a, b]}
  mails: {path: email_edge, header: [from, to]}
vertices: [{label: person, source: people, id: id, id_type: int64, properties: {}}]
edges: [{label: mail, source: mails, from: {label: person, id: from}, to: {label: person, id: to}}])",
                                               data / "job.yaml"));
  const auto expect = [&](auto program, const RunOptions& options, const char* form, const char* reference) {
    Lines lines;
    traverse(program, graph, options, [&](const GraphView& view, Vertex vertex, std::int64_t value) {
      lines.push_back(fmt::format(fmt::runtime(form), view.id(vertex), value));
    });
    EXPECT_EQ(sorted(lines), sorted(read_lines(data / "reference" / reference)));
  };
  expect(OutDegree(), {}, "TraversalResponse{{responseId={}, response={}}}", "static_graph_traversal_all");
  expect(DegreeSums(), {}, "{},{}", "static_traversal_all_agg");
  expect(DegreeSums(), {.from = {"108"}}, "{},{}", "static_traversal_id_agg");
}

struct Queries
    : Program<Nothing, Nothing, std::tuple<std::string, std::vector<Vertex>, std::optional<double>>> {
  static constexpr std::array columns = {"query", "found", "number"};

  void init(Context& context, const Request& /*request*/) const {
    const GraphView& graph = context.graph();
    const auto report = [&](const char* query, auto edges) {
      std::vector<Vertex> others;
      std::optional<double> km;
      for (const Edge& edge : edges) {
        others.push_back(edge.other);
        if (edge.label == "road") km = graph.get<double>(edge, "km");
      }
      context.take_response({query, others, km});
    };
    report("out", context.edges());
    report("in", context.edges(Direction::in));
    report("rail", context.edges(Direction::both, "rail"));
    report("long",
           graph.edges(*graph.find({"town", "b"}), Direction::both) |
               std::views::filter([&](const Edge& edge) { return graph.get<double>(edge, "km") > 5; }));
    std::vector<Vertex> all;
    for (const Vertex vertex : graph.vertices()) all.push_back(vertex);
    context.take_response({*context.get<std::string>("capital"), all, context.get<std::int64_t>("people")});
  }
};

TEST(Program, QueriesVerticesAndEdges) {
  EXPECT_THAT(
      responses_of(Queries(), towns(), {.from = {"a"}}),
      ElementsAre(R"(town|a|out|["town:b"]|4.5)", R"(town|a|in|["town:c"]|)", R"(town|a|rail|["town:c"]|)",
                  R"(town|a|long|["town:c"]|9)", R"(town|a|true|["town:a","town:b","town:c"]|10)"));
}

struct Hooks : Program<int, std::string, std::string> {
  void open(Context& /*context*/) { calls.emplace_back("open"); }
  void init(Context& context, const Request& request) const {
    context.take_response(fmt::format("init {} {} in {}", request.id, request.argument, context.iteration()));
    if (request.id != 7) return;
    context.broadcast("all");
    context.send(*context.graph().find({"town", "c"}), "direct");
    context.activate_request({*context.graph().find({"town", "b"}), 8, "later"});
  }
  void compute(Context& context, Vertex /*vertex*/, Messages messages) const {
    context.value() = static_cast<int>(messages.size());
    context.take_response(fmt::format("{} in {}", fmt::join(messages, "+"), context.iteration()));
  }
  void finish(Context& context) {
    int total = 0;
    for (const Vertex vertex : context.graph().vertices()) total += context.value(vertex);
    calls.push_back(fmt::format("finish {} in {}", total, context.iteration()));
  }
  void close() { calls.emplace_back("close"); }

  Lines calls;
};

TEST(Program, CallsHooksInOrderAndStopsWhenNoMessageIsLeft) {
  Hooks program;
  const auto requests = [request = std::optional<StartRequest>({"a", 7, "x"})]() mutable {
    return std::exchange(request, {});
  };
  traverse(program, towns(), {.requests = requests},
           [&](const GraphView& graph, Vertex vertex, const std::string& text) {
             program.calls.push_back(graph.id(vertex) + ' ' + text);
           });
  EXPECT_THAT(program.calls, ElementsAre("open", "a init 7 x in 1", "finish 4 in 2", "b init 8 later in 2",
                                         "a all in 2", "b all in 2", "c direct+all in 2", "close"));
}

struct Walk : Program<Nothing, int, int> {
  void init(Context& context, const Request& /*request*/) const { context.send_to_neighbours(1); }
  void compute(Context& context, Vertex /*vertex*/, Messages hops) const {
    if (hops[0] == 5) context.value(Vertex{});
    context.take_response(hops[0]);
    context.send_to_neighbours(hops[0] + 1);
  }
};

TEST(Program, EndsAtTheLimitOrAtAnErrorThatNamesTheVertex) {
  EXPECT_THAT(responses_of(Walk(), towns(), {.from = {"a"}, .iterations = 3}),
              ElementsAre("town|b|1", "town|c|2"));
  EXPECT_THAT(responses_of(Walk(), towns(), {.from = {"a"}, .limit = 1}), ElementsAre("town|b|1"));
  EXPECT_THAT(responses_of(Walk(), towns(), {.from = {"a"}, .edges = {"road"}}),
              ElementsAre("town|b|1", "town|c|2"));
  EXPECT_THAT(
      message_of<DataError>([] { responses_of(Walk(), towns(), {.from = {"a"}}); }),
      AllOf(HasSubstr("at vertex \"town:c\", in compute() of iteration 6"), HasSubstr("send a message")));
  EXPECT_THAT(message_of<UsageError>([] { responses_of(Walk(), towns(), {.from = {"z"}}); }),
              HasSubstr("no vertex"));
}

// Sums its senders' ids in every way that a message can travel.
struct Senders : Program<Nothing, double, double> {
  void init(Context& context, const Request& /*request*/) const {
    const int id = std::stoi(context.graph().id(context.vertex()));
    if (id % one_in != 0) return;
    context.send_to_neighbours(id / 7.0, direction);
    if (id % 5 == 0) context.send_to_neighbours(1, direction);
    for (const Edge& edge : context.edges(direction)) context.send(edge.other, 0.1);
  }
  void compute(Context& context, Vertex /*vertex*/, Messages parts) const {
    context.take_response(std::accumulate(parts.begin(), parts.end(), 0.0));
  }

  Direction direction = Direction::out;
  int one_in = 1;
};

struct CombinedSenders : Senders {
  double combine(double a, double b) const { return a + b; }
};

class Messages : public testing::TestWithParam<int> {};

TEST_P(Messages, ArriveWhereTheEdgesLeadAtAnyThreadCount) {
  Dice dice(GetParam());
  const RandomGraph made(dice, dice.pick({50, 9000}), 4);
  const Senders program{
      {}, dice.pick({Direction::out, Direction::in, Direction::both}), dice.pick({1, 2, 400})};
  RunOptions options{.undirected = dice.percent(30), .threads = 1};
  std::map<int, double> expected;
  for (PlainEdge edge :
       made.followed({.undirected = options.undirected || program.direction == Direction::both})) {
    if (program.direction == Direction::in) std::swap(edge.from, edge.to);
    if (edge.from % program.one_in == 0)
      expected[edge.to] += edge.from / 7.0 + (edge.from % 5 == 0 ? 1.1 : 0.1);
  }
  for (const auto& traversal : {make_traversal(program), make_traversal(CombinedSenders{program})}) {
    options.threads = 1;
    const auto rows = cells_of(run(traversal, *made.graph, options).rows);
    ASSERT_EQ(rows.size(), expected.size());
    for (const Cells& row : rows) ASSERT_NEAR(std::stod(row[2]), expected.at(std::stoi(row[1])), 1e-6);
    options.threads = 5;
    EXPECT_EQ(cells_of(run(traversal, *made.graph, options).rows), rows);
  }
}

// Counts the messages of five iterations. In the third and fourth, every other vertex is silent.
struct Chorus : Program<int, int, int> {
  void init(Context& context, const Request& request) const { compute(context, request.vertex, {}); }
  void compute(Context& context, Vertex vertex, Messages counts) const {
    context.value() += counts.empty() ? 0 : counts[0];
    if (context.iteration() > 5) return context.take_response(context.value());
    const bool is_pause = context.iteration() == 3 || context.iteration() == 4;
    if (!is_pause || std::stoi(context.graph().id(vertex)) % 2 == 0) context.send_to_neighbours(1);
    context.keep_active();
  }
  int combine(int a, int b) const { return a + b; }
};

TEST_P(Messages, ComeOnlyFromThisIterationsSenders) {
  Dice dice(GetParam());
  const RandomGraph made(dice, 300, 4);
  std::map<int, int> expected;
  for (const PlainEdge& edge : made.followed({})) expected[edge.to] += edge.from % 2 == 0 ? 5 : 3;
  const auto rows = cells_of(run(make_traversal(Chorus()), *made.graph, {}).rows);
  ASSERT_EQ(std::ssize(rows), std::ranges::count(made.exists, true));
  for (const Cells& row : rows) ASSERT_EQ(std::stoi(row[2]), expected[std::stoi(row[1])]);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Messages, testing::Range(0, 12));

}  // namespace
}  // namespace edgemill::test
