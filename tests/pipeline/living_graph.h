// A seeded stream of inserts, updates and deletes, as a job's input and as the graph that it must give.
#pragma once

#include <map>
#include <string>

#include <fmt/format.h>

#include "support/dice.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"

namespace edgemill::test {

// Roads are keyless, and rails have one edge for each pair, whose km a later row replaces.
class LivingGraph {
 public:
  static constexpr const char* mappings = R"(
sources: {towns: towns, closed: closed, roads: roads, cuts: cuts, rails: rails, lifts: lifts}
vertices:
  - {label: town, source: closed, id: id, mode: delete}
  - {label: town, source: towns, id: id, id_type: int64, properties: {size: int32}, update: {size: sum}}
edges:
  - {label: road, source: cuts, from: &a {label: town, id: a}, to: &b {label: town, id: b}, mode: delete}
  - {label: road, source: roads, from: *a, to: *b, missing_vertex: create, properties: &p {km: float64, at: int64}}
  - {label: rail, source: rails, from: *a, to: *b, missing_vertex: create, key: [], properties: *p}
  - {label: rail, source: lifts, from: *a, to: *b, mode: delete}
)";

  LivingGraph(Dice& dice, const ScratchFolder& folder, int towns)
      : dice_(dice), folder_(folder), size_(towns) {}

  // Writes a new file for each source. Each has a row that no other has, lest two be taken for copies.
  void add_files(int most_rows) {
    ++round_;
    write("closed", "id", dice_.percent(40) ? 1 + most_rows / 20 : 0, [&] { return close_town(); });
    write("towns", "id,size", dice_.between(1, 3), [&] {
      const int town = pick_town();
      const int growth = dice_.below(9);
      towns_[town] = towns_[town].value_or(0) + growth;
      return fmt::format("{},{}", town, growth);
    });
    write("cuts", "a,b", dice_.below(most_rows), [&] { return remove_edges(roads_); });
    write("roads", "a,b,km,at", dice_.between(1, most_rows), [&] { return add_edge(roads_, false); });
    write("rails", "a,b,km,at", dice_.between(1, most_rows), [&] { return add_edge(rails_, true); });
    write("lifts", "a,b", dice_.below(most_rows), [&] { return remove_edges(rails_); });
  }

  // As elements_of(), sorted.
  Lines elements() const {
    Lines lines;
    for (const auto& [town, size] : towns_)
      lines.push_back(fmt::format("town|{}|{}", town, size ? std::to_string(*size) : ""));
    for (const auto& [label, edges] : {std::pair("road", &roads_), std::pair("rail", &rails_)}) {
      for (const auto& [ends, values] : *edges)
        lines.push_back(
            fmt::format("{}|{}|{}|{}|{}", label, ends.first, ends.second, values.first, values.second));
    }
    return sorted(lines);
  }

 private:
  using Ends = std::pair<int, int>;
  using Edges = std::multimap<Ends, std::pair<double, int>>;

  template <class Row>
  void write(const std::string& source, const std::string& header, int rows, Row make_row) {
    std::string text = header + ",round\n";
    for (; rows > 0; --rows) text += fmt::format("{},{}\n", make_row(), round_);
    folder_.write(fmt::format("{}/{:03}.csv", source, round_), text);
  }

  int pick_town() { return dice_.percent(30) ? dice_.skewed(size_) : dice_.below(size_); }

  Ends pick_pair(const Edges& edges, int percent_existing) {
    if (edges.empty() || !dice_.percent(percent_existing)) return {pick_town(), pick_town()};
    return std::next(edges.begin(), dice_.below(edges.size()))->first;
  }

  std::string close_town() {
    const int town = pick_town();
    towns_.erase(town);
    for (Edges* edges : {&roads_, &rails_}) {
      std::erase_if(*edges,
                    [&](const auto& edge) { return edge.first.first == town || edge.first.second == town; });
    }
    return std::to_string(town);
  }

  std::string add_edge(Edges& edges, bool replaces) {
    const auto [a, b] = pick_pair(edges, 25);
    const double km = dice_.percent(20) ? 0 : dice_.between(1, 40) / 10.0;
    const int at = dice_.below(30);
    if (replaces) edges.erase({a, b});
    edges.insert({{a, b}, {km, at}});
    towns_.try_emplace(a);
    towns_.try_emplace(b);
    return fmt::format("{},{},{},{}", a, b, km, at);
  }

  std::string remove_edges(Edges& edges) {
    const auto [a, b] = pick_pair(edges, 70);
    edges.erase({a, b});
    return fmt::format("{},{}", a, b);
  }

  Dice& dice_;
  const ScratchFolder& folder_;
  int size_;
  int round_ = 0;
  std::map<int, std::optional<int>> towns_;
  Edges roads_;
  Edges rails_;
};

}  // namespace edgemill::test
