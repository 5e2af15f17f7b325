// Users' programs as standing traversals, written against the public API alone.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "edgemill/load.h"
#include "edgemill/program.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"
#include "support/test_data.h"

namespace edgemill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Incremental : Program<Nothing, std::int64_t, std::int64_t, int> {
  void evolve(Context& /*context*/, Vertex /*vertex*/, const Window& /*window*/) const {}
};

struct SendsItsId : Incremental {
  void init(Context& context, const Request& request) const {
    context.send_to_neighbours(std::stoll(context.graph().id(request.vertex)));
  }
  void compute(Context& context, Vertex /*vertex*/, Messages ids) const {
    context.take_response(std::accumulate(ids.begin(), ids.end(), std::int64_t{0}));
  }
};

struct DegreeSoFar : Incremental {
  void init(Context& context, const Request& /*request*/) const {
    context.take_response(context.edges().count());
  }
};

// It would go on to its limit, but the aggregate ends each window after two iterations.
struct StoppedEarly : Incremental {
  void init(Context& context, const Request& /*request*/) const { context.send_to_neighbours(0); }
  void compute(Context& context, Vertex /*vertex*/, Messages /*messages*/) const {
    context.send_to_neighbours(0);
    context.aggregate(1);
  }
  int aggregate(int a, int b) const { return a + b; }
  void after_iteration(Context& context) {
    if (context.aggregated()) context.stop();
  }
  void finish(Context& context, Vertex /*vertex*/) const { context.take_response(context.iteration()); }
};

TEST(Window, MatchesTheEmailReferences) {
  const auto data = test_data("email");
  if (!std::filesystem::exists(data)) GTEST_SKIP();
  Job job = parse_job(R"(
sources: {mails: {path: email_edge, header: [from, to], window: {rows: 5000}}}
edges: [{label: mail, source: mails, from: {label: person, id: from}, to: {label: person, id: to}}])",
                      data / "job.yaml");
  using Largest = std::map<std::int64_t, std::int64_t>;
  std::map<std::string, Largest> responses;
  const auto add = [&](const std::string& reference, auto program, const RunOptions& options) {
    const auto keep = [&largest = responses[reference]](const GraphView& graph, Vertex vertex,
                                                        std::int64_t value) {
      std::int64_t& kept = largest[std::stoll(graph.id(vertex))];
      kept = std::max(kept, value);
    };
    job.traversals.push_back(
        {.name = reference, .program = make_traversal(program, keep), .options = options});
  };
  add("incr_graph_traversal", SendsItsId(), {.from = {"3"}, .iterations = 3});
  add("incr_graph_traversal_all", DegreeSoFar(), {.iterations = 3});
  add("incr_graph_traversal_all_agg", StoppedEarly(), {.iterations = 5});
  const Graph graph = load_in_memory(job);
  EXPECT_EQ(graph.info().version, 6);
  for (const auto& [reference, largest] : responses) {
    Largest expected;
    for (const std::string& line : read_lines(data / "reference" / reference)) {
      std::int64_t& kept = expected[std::stoll(line)];
      kept = std::max<std::int64_t>(kept, std::stoll(line.substr(line.find(',') + 1)));
    }
    Largest stored;
    for (const Cells& row : cells_of(graph.result(reference)))
      stored[std::stoll(row[1])] = std::stoll(row[2]);
    EXPECT_EQ(largest, expected) << reference;
    EXPECT_EQ(stored, expected) << reference;
  }
}

class SmallWindows : public testing::Test {
 protected:
  SmallWindows() {
    folder.write("roads.csv", "a,b,km\nx,y,1\ny,z,2\nx,y,5\n");
    folder.write("closed.csv", "id\nq\nq\nq\nz\n");
  }

  template <class P>
  void stand(P program, const RunOptions& options, const detail::ResponseCallback<P>& on_response = {}) {
    job.traversals = {{.name = "mine", .program = make_traversal(program, on_response), .options = options}};
    load(job);
  }

  Graph at(std::int64_t version) const { return Graph(folder.path() / "g", version); }

  ScratchFolder folder;
  Job job = parse_job(R"(
into: g
sources:
  roads: {path: roads.csv, window: {rows: 1}}
  closed: {path: closed.csv, window: {rows: 1}}
vertices: [{label: town, source: closed, id: id, mode: delete}]
edges: [{label: road, source: roads, from: {label: town, id: a}, to: {label: town, id: b}, key: []}])",
                      folder.path() / "job.yaml");
};

struct Chronicle : Program<Nothing, Nothing, std::string> {
  void evolve(Context& context, Vertex vertex, const Window& window) const {
    constexpr std::array changes = {"", " created", " updated", " deleted"};
    const GraphView& graph = context.graph();
    std::string text = changes.at(static_cast<std::size_t>(window.change(vertex)));
    const auto km = [](const GraphView& view, const Edge& edge) {
      return *view.get<std::int64_t>(edge, "km");
    };
    for (const Edge& edge : window.added_edges(vertex)) text += fmt::format(" +{}", km(graph, edge));
    for (const Edge& edge : window.updated_edges(vertex))
      text += fmt::format(" {}>{}", km(window.before(), edge), km(graph, edge));
    for (const Edge& edge : window.removed_edges(vertex))
      text += fmt::format(" -{}", km(window.before(), edge));
    text += " degrees ";
    for (const std::int64_t version : graph.versions())
      text += std::to_string(graph.snapshot(version).edges(vertex, Direction::both).count());
    context.take_response(text);
  }
};

TEST_F(SmallWindows, ShowWhatChangedAndEveryEarlierVersion) {
  Lines seen;
  stand(Chronicle(), {}, [&](const GraphView& graph, Vertex vertex, const std::string& text) {
    seen.push_back(graph.id(vertex) + text);
  });
  EXPECT_THAT(seen, ElementsAre("x created +1 degrees 1", "y created +1 degrees 1", "y +2 degrees 12",
                                "z created +2 degrees 01", "x 1>5 degrees 111", "y 1>5 degrees 122",
                                "y -2 degrees 1221", "z deleted -2 degrees 0110"));
  EXPECT_THAT(lines_of(at(4).result("mine")),
              ElementsAre("town|x| 1>5 degrees 111", "town|y| -2 degrees 1221"));
  EXPECT_THAT(lines_of(at(4).changes("mine")),
              ElementsAre("town|y| -2 degrees 1221|changed", "town|z| created +2 degrees 01|retracted"));
}

struct CountsVisits : Incremental {
  void init(Context& context, const Request& request) const {
    if (request.id == 0 && context.graph().id(request.vertex) == "z")
      context.activate_request({*context.graph().find({"town", "x"}), 1});
  }
  void finish(Context& context, Vertex vertex, GraphEdits& edits) const {
    if (!context.graph().contains(vertex)) return;
    const std::int64_t visits =
        context.graph().version() == 1 ? 0 : context.get<std::int64_t>("visits").value_or(0);
    edits.put_vertex(context.graph().full_id(vertex), {{"visits", visits + 1}});
  }
};

TEST_F(SmallWindows, StartFromTheTouchedVerticesAndEditTheGraph) {
  stand(CountsVisits(), {.from_touched = true});
  EXPECT_THAT(lines_of(at(1).vertices("town")), ElementsAre("x|1", "y|1"));
  EXPECT_THAT(lines_of(at(2).vertices("town")), ElementsAre("x|2", "y|2", "z|1"));
  EXPECT_THAT(lines_of(at(4).vertices("town")), ElementsAre("x|3", "y|4"));
  job.traversals.clear();
  EXPECT_THAT(message_of<UsageError>([&] { load(job); }),
              HasSubstr("it is a user's program, which this job does not give"));
}

struct Fails : Program<Nothing, Nothing, int> {
  void init(Context& context, const Request& /*request*/) const {
    if (context.graph().version() == 3) throw std::runtime_error("not today");
    context.take_response(static_cast<int>(context.edges().count()));
  }
};

TEST_F(SmallWindows, AFailingProgramKeepsTheEarlierOnes) {
  EXPECT_THAT(message_of<DataError>([&] { stand(Fails(), {}); }),
              HasSubstr("at vertex \"town:x\", in init() of iteration 1: not today"));
  EXPECT_EQ(Graph(folder.path() / "g").info().version, 2);
  EXPECT_THAT(lines_of(at(2).changes("mine")), ElementsAre("town|y|1|changed", "town|z|0|added"));
}

}  // namespace
}  // namespace edgemill::test
