// A graph a few vertices at a time. The work grows with what is shown, and not with the graph.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "core/schema.h"
#include "core/stopwatch.h"
#include "edgemill/graph_view.h"
#include "server/json_values.h"
#include "server/word_search.h"

namespace edgemill::server {
namespace {

constexpr std::int64_t most_vertices = 1000;

class Explorer {
 public:
  Explorer(const Workspace& workspace, const Request& request)
      : request_(request), graph_(open_graph(workspace, request)), info_(graph_.info()), view_(graph_) {}

  // Those with that id come first, then those whose text has the words.
  Json search() const {
    constexpr double most_seconds = 1;
    const std::string query = request_.optional_text("q").value_or("");
    const auto limit = static_cast<std::size_t>(request_.count("limit", most_vertices).value_or(20));
    std::vector<VertexLabelInfo> labels = info_.vertices;
    if (const auto only = request_.optional_text("label"))
      std::erase_if(labels, [&](const VertexLabelInfo& label) { return label.name != *only; });
    std::vector<Vertex> found;
    const auto add = [&](const std::string& label, const std::string& id) {
      const auto vertex = view_.find({label, id});
      if (vertex && found.size() < limit && std::ranges::count(found, *vertex) == 0) found.push_back(*vertex);
    };
    for (const VertexLabelInfo& label : labels) {
      add(label.name, query);
      if (query.starts_with(label.name + ':')) add(label.name, query.substr(label.name.size() + 1));
    }
    // One who has typed an id should not wait for a search of all the rest.
    const double patience = found.empty() ? most_seconds : most_seconds / 20;
    const WordSearch words(query);
    const Clock::time_point start = Clock::now();
    const auto goes_on = [&] { return found.size() < limit && seconds_since(start) < patience; };
    for (const VertexLabelInfo& label : labels) {
      const Table table = graph_.vertices(label.name);
      for (std::shared_ptr<arrow::RecordBatch> batch; goes_on() && (batch = require(table->Next()));) {
        for (std::int64_t row = 0; row < batch->num_rows() && found.size() < limit; ++row) {
          if (words.matches(*batch, row)) add(label.name, cell_text(*batch->column(0), row));
        }
      }
    }
    return {{"vertices", describe(found)}, {"has_more", !goes_on()}};
  }

  // The limit is shared out, so that a label with many edges does not crowd out the others.
  Json neighbours() const {
    const Vertex vertex = require_vertex("label", "id");
    if (const std::string direction = request_.optional_text("direction").value_or("in");
        direction != "in" && direction != "out")
      throw UsageError(Problem{.what = "\"direction\" must be out or in"});
    std::vector<Group> groups = groups_of(vertex);
    std::erase_if(groups, [&](const Group& group) {
      return request_.optional_text("edge").value_or(group.label) != group.label ||
             request_.optional_text("direction").value_or(group.name()) != group.name();
    });
    std::ranges::stable_sort(groups, {}, &Group::edges);
    std::int64_t room = request_.count("limit", most_vertices).value_or(50);
    const std::int64_t offset = request_.count("offset").value_or(0);
    Json answer = {{"groups", Json::array()}, {"is_capped", false}};
    for (std::int64_t left = std::ssize(groups); const Group& group : groups) {
      const std::int64_t share = (room + left - 1) / left;
      std::set<Vertex> taken;
      std::int64_t passed = 0;
      for (const Edge& edge : view_.edges(vertex, group.direction, group.label)) {
        if (passed >= offset && !taken.contains(edge.other) && std::ssize(taken) == share) break;
        if (passed++ >= offset) taken.insert(edge.other);
      }
      Json& added = answer["groups"].emplace_back(group.describe());
      added["next_offset"] = passed;
      added["vertices"] = Json::array();
      for (const Vertex other : taken) added["vertices"].push_back(name(other));
      if (passed < group.edges) answer["is_capped"] = true;
      room -= std::ssize(taken);
      --left;
    }
    return answer;
  }

  // Those of some vertices that this version has, and the edges among them. Parallel edges make one link.
  Json subgraph() const {
    std::vector<Vertex> vertices;
    std::map<Vertex, std::size_t> places;
    for (const Request& wanted : request_.objects("vertices", most_vertices)) {
      const auto vertex = view_.find({wanted.text("label"), wanted.text("id")});
      if (vertex && places.emplace(*vertex, vertices.size()).second) vertices.push_back(*vertex);
    }
    std::map<std::tuple<std::size_t, std::size_t, std::string_view>, std::int64_t> counts;
    for (const auto& [vertex, place] : places) {
      for (const Edge& edge : view_.edges(vertex)) {
        if (const auto other = places.find(edge.other); other != places.end())
          ++counts[{place, other->second, edge.label}];
      }
    }
    Json links = Json::array();
    for (const auto& [link, count] : counts) {
      const auto& [from, to, label] = link;
      links.push_back({{"from", from}, {"to", to}, {"label", label}, {"edges", count}});
    }
    return {{"version", info_.version}, {"vertices", describe(vertices)}, {"links", links}};
  }

  Json edges_between() const {
    constexpr std::size_t most_edges = 50;
    const Vertex to = require_vertex("to_label", "to_id");
    const std::string label = request_.text("edge");
    const Edges edges = view_.edges(require_vertex("from_label", "from_id"), Direction::out, label);
    Json answer = {{"edges", Json::array()}, {"has_more", false}};
    for (const Edge& edge : edges) {
      if (edge.other != to) continue;
      if (answer["edges"].size() == most_edges) {
        answer["has_more"] = true;
        break;
      }
      answer["edges"].push_back(properties(edge, find_named(info_.edges, edge.label)->properties));
    }
    return answer;
  }

 private:
  struct Group {
    std::string label;
    Direction direction;
    std::int64_t edges;

    std::string name() const { return direction == Direction::out ? "out" : "in"; }
    Json describe() const { return {{"edge", label}, {"direction", name()}, {"edges", edges}}; }
  };

  Vertex require_vertex(const std::string& label_field, const std::string& id_field) const {
    const std::string label = request_.text(label_field);
    const std::string id = request_.text(id_field);
    if (const auto vertex = view_.find({label, id})) return *vertex;
    throw UsageError(Problem{
        .what = fmt::format("version {} has no {} vertex {}", info_.version, quote(label), quote(id))});
  }

  std::vector<Group> groups_of(Vertex vertex) const {
    std::vector<Group> groups;
    for (const EdgeLabelInfo& label : info_.edges) {
      for (const Direction direction : {Direction::out, Direction::in}) {
        if (const std::int64_t count = view_.edges(vertex, direction, label.name).count(); count > 0)
          groups.push_back({label.name, direction, count});
      }
    }
    return groups;
  }

  template <class Element>
  Json properties(const Element& element, const std::vector<PropertyInfo>& declared) const {
    Json values = Json::array();
    for (const PropertyInfo& property : declared)
      values.push_back(
          {{"name", property.name}, {"value", cell_json(view_.get<std::string>(element, property.name))}});
    return values;
  }

  Json name(Vertex vertex) const { return {{"label", view_.label(vertex)}, {"id", view_.id(vertex)}}; }

  Json describe(const std::vector<Vertex>& vertices) const {
    Json list = Json::array();
    for (const Vertex vertex : vertices) {
      Json& added = list.emplace_back(name(vertex));
      added["properties"] = properties(vertex, find_named(info_.vertices, view_.label(vertex))->properties);
      added["degrees"] = Json::array();
      for (const Group& group : groups_of(vertex)) added["degrees"].push_back(group.describe());
    }
    return list;
  }

  const Request& request_;
  Graph graph_;
  GraphInfo info_;
  GraphView view_;
};

}  // namespace

void add_explorer_routes(Routes& routes, Workspace& workspace) {
  for (const auto& [route, answer] : {std::pair("GET /api/graph/vertices", &Explorer::search),
                                      std::pair("GET /api/graph/neighbours", &Explorer::neighbours),
                                      std::pair("POST /api/graph/subgraph", &Explorer::subgraph),
                                      std::pair("GET /api/graph/edges", &Explorer::edges_between)}) {
    routes.json[route] = [&workspace, answer](const Request& request) {
      return (Explorer(workspace, request).*answer)();
    };
  }
}

}  // namespace edgemill::server
