// Each algorithm against a slow and plain one that shares no code with it.
#include <cmath>
#include <set>

#include <gmock/gmock.h>

#include "traversal/random_graph.h"

namespace edgemill::test {
namespace {

constexpr double none = std::numeric_limits<double>::infinity();
using Values = std::vector<double>;

class Algorithm : public testing::TestWithParam<int> {
 protected:
  explicit Algorithm(int size = 0, int edges_per_vertex = 0)
      : made(dice, size > 0 ? size : dice.pick({8, 70, 400, 3000}),
             edges_per_vertex > 0 ? edges_per_vertex : dice.pick({1, 3, 12})) {
    options.undirected = GetParam() % 3 == 1;
    if (GetParam() % 4 == 2) options.edges = {"road"};
    edges = made.followed(options);
  }

  // Every number of threads must print the same.
  std::vector<Cells> rows_of(const std::string& algorithm) {
    options.threads = 1;
    auto rows = cells_of(run(algorithm, *made.graph, options).rows);
    options.threads = 4;
    EXPECT_EQ(cells_of(run(algorithm, *made.graph, options).rows), rows);
    return rows;
  }

  Values values_of(const std::string& algorithm) {
    Values values(size(), none);
    const auto rows = rows_of(algorithm);
    if (algorithm != "khop") {
      EXPECT_EQ(std::ssize(rows), std::ranges::count(made.exists, true));
    }
    for (const Cells& row : rows) {
      if (!row[2].empty()) values[std::stoi(row[1])] = std::stod(row[2].substr(row[2].find(':') + 1));
    }
    return values;
  }

  void expect(const std::string& algorithm, const Values& expected) {
    const Values actual = values_of(algorithm);
    for (int v = 0; v < size(); ++v) {
      if (!made.exists[v] || actual[v] == expected[v]) continue;
      ASSERT_NEAR(actual[v], expected[v], expected[v] == none ? 0 : expected[v] * 1e-12)
          << algorithm << " at " << v;
    }
  }

  void expect_page_ranks(int rounds) {
    const double damping = *(options.damping = dice.pick({0.85, 0.5}));
    const auto count = static_cast<double>(std::ranges::count(made.exists, true));
    Values degrees(size());
    for (const PlainEdge& edge : edges) ++degrees[edge.from];
    Values ranks(size(), 1 / count);
    for (auto round = *(options.iterations = rounds); round > 0; --round) {
      double stranded = 0;
      for (int v = 0; v < size(); ++v) stranded += made.exists[v] && degrees[v] == 0 ? ranks[v] : 0;
      Values next(size(), (1 - damping) / count + damping * stranded / count);
      for (const PlainEdge& edge : edges) next[edge.to] += damping * ranks[edge.from] / degrees[edge.from];
      ranks = next;
    }
    expect("pagerank", ranks);
  }

  Values distances(bool weighted, double limit = none) const {
    Values best(size(), none);
    best[0] = 0;
    for (bool improved = true; std::exchange(improved, false);) {
      for (const PlainEdge& edge : edges) {
        const double offer = best[edge.from] + (weighted ? edge.weight : 1);
        if (offer >= best[edge.to] || offer > limit) continue;
        best[edge.to] = offer;
        improved = true;
      }
    }
    return best;
  }

  std::vector<std::set<int>> neighbour_sets() const {
    std::vector<std::set<int>> sets(size());
    for (const PlainEdge& edge : edges) {
      if (edge.from == edge.to) continue;
      sets[edge.from].insert(edge.to);
      sets[edge.to].insert(edge.from);
    }
    return sets;
  }

  int size() const { return made.size(); }

  Dice dice{static_cast<std::uint64_t>(GetParam())};
  RandomGraph made;
  RunOptions options;
  std::vector<PlainEdge> edges;
};

TEST_P(Algorithm, Searches) {
  options.from = {"town:0"};
  expect("bfs", distances(false));
  options.hops = dice.below(4);
  expect("bfs", distances(false, static_cast<double>(*options.hops)));
  expect("khop", distances(false, static_cast<double>(*options.hops)));
  options.hops.reset();
  options.weight = "weight";
  expect("sssp", distances(true));
}

// A long chain with shortcuts and a hub, so that distances pass through many openings of the buckets.
TEST(ShortestPaths, HoldForWeightsOfEverySize) {
  constexpr int size = 6000;
  for (const int orders : {0, 3, 30, 300}) {
    Dice dice(orders);
    GraphEdits edits;
    Values expected(size, none);
    expected[0] = 0;
    const auto link = [&](int from, int to, double scale) {
      const double weight = scale * dice.below(1000) * std::pow(10.0, dice.between(-orders, orders));
      edits.put_edge("road", {"town", from}, {"town", to}, {{"weight", weight}});
      expected[to] = std::min(expected[to], expected[from] + weight);
    };
    // Every edge leads to a higher number, so this one pass finds the distances.
    for (int to = 1; to < size; ++to) {
      link(to - 1, to, 1);
      link(std::max(0, to - dice.between(1, 20)), to, 5);
      if (dice.percent(20)) link(0, to, to);
    }
    const RunOptions options{.from = {"0"}, .weight = "weight"};
    const auto rows = cells_of(run("sssp", load_in_memory(edits), options).rows);
    ASSERT_EQ(rows.size(), size);
    for (const Cells& row : rows) ASSERT_EQ(std::stod(row[2]), expected[std::stoi(row[1])]) << orders;
  }
}

TEST(ShortestPaths, HoldWhereHeavyEdgesLeadToManyLightOnes) {
  constexpr int lead = 30;
  constexpr int size = 30'000;
  Dice dice(1);
  GraphEdits edits;
  Values expected(size, none);
  expected[0] = 0;
  for (int to = 1; to < size; ++to) {
    for (int edge = 0; edge < (to <= lead ? 1 : 4); ++edge) {
      const int from = to <= lead ? to - 1 : dice.between(std::max(lead, to - 5000), to - 1);
      const double weight = to <= lead ? 1e9 : dice.between(1, 100);
      edits.put_edge("road", {"town", from}, {"town", to}, {{"weight", weight}});
      expected[to] = std::min(expected[to], expected[from] + weight);
    }
  }
  const auto rows = cells_of(run("sssp", load_in_memory(edits), {.from = {"0"}, .weight = "weight"}).rows);
  ASSERT_EQ(rows.size(), size);
  for (const Cells& row : rows) ASSERT_EQ(std::stod(row[2]), expected[std::stoi(row[1])]);
}

TEST_P(Algorithm, PathsAreRealAndShortest) {
  options.from = {"0"};
  for (const bool weighted : {false, true}) {
    if (weighted) options.weight = "weight";
    const Values expected = distances(weighted);
    for (int trial = 0; trial < 8; ++trial) {
      const int end = dice.below(size());
      if (!made.exists[end]) continue;
      options.to = std::to_string(end);
      const auto rows = rows_of("path");
      ASSERT_EQ(rows.empty() ? none : std::stod(rows.back()[2]), expected[end]);
      for (std::size_t i = 1; i < rows.size(); ++i) {
        EXPECT_TRUE(std::ranges::any_of(edges, [&](const PlainEdge& edge) {
          return edge.from == std::stoi(rows[i - 1][1]) && edge.to == std::stoi(rows[i][1]) &&
                 edge.label == rows[i][3] &&
                 (weighted ? edge.weight : 1) == std::stod(rows[i][2]) - std::stod(rows[i - 1][2]);
        }));
      }
      EXPECT_TRUE(rows.empty() || (rows[0][1] == "0" && rows.back()[1] == options.to));
    }
  }
}

TEST_P(Algorithm, Components) {
  std::vector<int> least(size());
  std::iota(least.begin(), least.end(), 0);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const PlainEdge& edge : edges) {
      changed = changed || least[edge.from] != least[edge.to];
      least[edge.from] = least[edge.to] = std::min(least[edge.from], least[edge.to]);
    }
  }
  const Values actual = values_of("wcc");
  std::map<double, int> owners;
  for (int v = 0; v < size(); ++v) {
    if (!made.exists[v]) continue;
    ASSERT_EQ(actual[v], actual[least[v]]);
    ASSERT_EQ(owners.try_emplace(actual[v], least[v]).first->second, least[v]);
  }
}

TEST_P(Algorithm, PageRank) { expect_page_ranks(dice.below(6)); }

TEST_P(Algorithm, LabelPropagation) {
  Values labels(size());
  std::iota(labels.begin(), labels.end(), 0);
  for (auto round = *(options.iterations = dice.below(5)); round > 0; --round) {
    std::vector<std::map<double, int>> votes(size());
    for (const PlainEdge& edge : edges) {
      if (edge.from == edge.to) continue;
      ++votes[edge.to][labels[edge.from]];
      ++votes[edge.from][labels[edge.to]];
    }
    for (int v = 0; v < size(); ++v) {
      if (!votes[v].empty())
        labels[v] = std::ranges::max_element(votes[v], {}, [](auto vote) { return vote.second; })->first;
    }
  }
  expect("cdlp", labels);
}

TEST_P(Algorithm, TrianglesAndClustering) {
  const auto sets = neighbour_sets();
  std::set<std::pair<int, int>> pairs;
  for (const PlainEdge& edge : edges) pairs.emplace(edge.from, edge.to);
  Values triangles(size());
  Values coefficients(size());
  for (const auto& [a, b] : pairs) {
    if (a == b) continue;
    const bool a_is_smaller = sets[a].size() < sets[b].size();
    for (const int v : sets[a_is_smaller ? a : b]) {
      if (!sets[a_is_smaller ? b : a].contains(v)) continue;
      triangles[v] += pairs.contains({b, a}) ? 0.5 : 1;
      ++coefficients[v];
    }
  }
  for (int v = 0; v < size(); ++v) {
    if (sets[v].size() > 1) coefficients[v] /= static_cast<double>(sets[v].size() * (sets[v].size() - 1));
  }
  expect("triangles", triangles);
  expect("lcc", coefficients);
}

TEST_P(Algorithm, Cores) {
  auto sets = neighbour_sets();
  Values cores(size());
  for (std::size_t k = 1; !std::ranges::all_of(sets, &std::set<int>::empty); ++k) {
    for (bool peeled = true; std::exchange(peeled, false);) {
      for (int v = 0; v < size(); ++v) {
        if (sets[v].empty() || sets[v].size() >= k) continue;
        for (const int other : std::exchange(sets[v], {})) sets[other].erase(v);
        peeled = true;
      }
    }
    for (int v = 0; v < size(); ++v) cores[v] += sets[v].empty() ? 0 : 1;
  }
  expect("kcore", cores);
}

TEST_P(Algorithm, TopHasTheHighestInOrder) {
  auto rows = rows_of("triangles");
  std::ranges::stable_sort(rows, std::greater(), [](const Cells& row) { return std::stoi(row[2]); });
  rows.resize(*(options.top = 5));
  EXPECT_EQ(rows_of("triangles"), rows);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Algorithm, testing::Range(0, 12));

// More vertices than an edge of a tile has bits for, at either end.
class ManyVertices : public Algorithm {
 protected:
  ManyVertices() : Algorithm(150'000, 2) {}
};

TEST_P(ManyVertices, PageRank) { expect_page_ranks(3); }

INSTANTIATE_TEST_SUITE_P(Seeds, ManyVertices, testing::Range(0, 3));

class Cycles : public Algorithm {
 protected:
  using Ring = std::vector<int>;

  Cycles() : Algorithm(16, 5) {}

  Ring canonical(Ring ring) const {
    std::ranges::rotate(ring, std::ranges::min_element(ring));
    if (options.undirected && ring[1] > ring.back()) std::reverse(ring.begin() + 1, ring.end());
    return ring;
  }

  // Tries every walk, edge by edge.
  void extend(Ring& path, std::int64_t first_time, std::int64_t last_time, std::set<Ring>& rings) const {
    for (const PlainEdge& edge : edges) {
      const std::int64_t start = path.size() == 1 ? edge.time : first_time;
      if (edge.from != path.back() || (options.time && edge.time <= last_time)) continue;
      if (options.span && edge.time - start > std::stoi(*options.span)) continue;
      if (edge.to == path[0] && path.size() >= (options.undirected ? 3 : 2)) rings.insert(canonical(path));
      if (std::ranges::count(path, edge.to) > 0 || std::ssize(path) == options.hops) continue;
      path.push_back(edge.to);
      extend(path, start, edge.time, rings);
      path.pop_back();
    }
  }

  void expect_all_rings() {
    std::set<Ring> expected;
    for (int start = 0; start < size(); ++start) {
      Ring path = {start};
      extend(path, 0, -1, expected);
    }
    if (!options.from.empty()) std::erase_if(expected, [](const Ring& ring) { return ring[0] != 0; });
    std::vector<Ring> actual;
    for (const Cells& row : rows_of("cycles")) {
      Ring ring;
      for (auto at = row[1].find(':'); at != std::string::npos; at = row[1].find(':', at + 1))
        ring.push_back(std::stoi(row[1].substr(at + 1)));
      actual.push_back(canonical(ring));
    }
    EXPECT_EQ(sorted(actual), std::vector(expected.begin(), expected.end()));
  }
};

TEST_P(Cycles, EachRingComesOnce) {
  options.hops = dice.between(2, options.undirected ? 4 : 5);
  if (GetParam() % 5 == 4) options.from = {"0"};
  expect_all_rings();
  options.time = "time";
  expect_all_rings();
  options.span = std::to_string(dice.between(5, 25));
  expect_all_rings();
}

INSTANTIATE_TEST_SUITE_P(Seeds, Cycles, testing::Range(0, 20));

}  // namespace
}  // namespace edgemill::test
