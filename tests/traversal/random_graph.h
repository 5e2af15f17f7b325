// A seeded graph as plain lists and as a stored graph: two labels of each kind, hubs, parallel edges,
// self-loops and isolated vertices, in several parts of which some edges and vertices are then deleted.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "edgemill/load.h"
#include "edgemill/run.h"
#include "support/dice.h"
#include "support/graph_text.h"

namespace edgemill::test {

struct PlainEdge {
  int from;
  int to;
  std::string label;
  double weight;
  std::int64_t time;
};

struct RandomGraph {
  RandomGraph(Dice& dice, int size, int edges_per_vertex) : exists(size, true) {
    GraphEdits edits;
    for (int vertex = 0; vertex < size; ++vertex) edits.put_vertex(id(vertex));
    for (int n = dice.between(size / 2, size * edges_per_vertex); n > 0; --n) {
      const auto end = [&] { return dice.percent(40) ? dice.skewed(size) : dice.below(size * 9 / 10 + 1); };
      const PlainEdge& edge =
          edges.emplace_back(end(), end(), dice.percent(75) ? "road" : "rail",
                             dice.percent(10) ? 0 : dice.below(4000) / 8.0, dice.below(40));
      edits.put_edge(edge.label, id(edge.from), id(edge.to), {{"weight", edge.weight}, {"time", edge.time}});
    }
    for (const char* label : {"road", "rail"}) {
      edges.push_back({0, 1, label, 1, 1});
      edits.put_edge(label, id(0), id(1), {{"weight", 1.0}, {"time", 1}});
    }
    for (int n = dice.percent(50) ? std::min(size / 8, 400) : 0; n > 0; --n) {
      const PlainEdge gone = edges[dice.below(edges.size())];
      edits.remove_edges(gone.label, id(gone.from), id(gone.to));
      const int vertex = dice.percent(30) ? dice.between(2, size - 1) : -1;
      if (vertex >= 0) {
        edits.remove_vertex(id(vertex));
        exists[vertex] = false;
      }
      std::erase_if(edges, [&](const PlainEdge& edge) {
        return std::tie(edge.from, edge.to, edge.label) == std::tie(gone.from, gone.to, gone.label) ||
               edge.from == vertex || edge.to == vertex;
      });
      if (edges.empty()) break;
    }
    graph.emplace(load_in_memory(edits));
  }

  int size() const { return static_cast<int>(exists.size()); }
  // Ids are unique across the labels, and the numbers of one label are text.
  static VertexId id(int vertex) {
    return vertex % 3 == 2 ? VertexId{"farm", std::to_string(vertex)} : VertexId{"town", vertex};
  }
  static int vertex_of(const std::string& name) { return std::stoi(name.substr(name.find(':') + 1)); }

  // The edges that a run follows; if it is undirected, each is there both ways.
  std::vector<PlainEdge> followed(const RunOptions& options) const {
    std::vector<PlainEdge> chosen;
    for (PlainEdge edge : edges) {
      if (!options.edges.empty() && edge.label != options.edges[0]) continue;
      chosen.push_back(edge);
      std::swap(edge.from, edge.to);
      if (options.undirected) chosen.push_back(edge);
    }
    return chosen;
  }

  std::vector<bool> exists;
  std::vector<PlainEdge> edges;
  std::optional<Graph> graph;
};

}  // namespace edgemill::test
