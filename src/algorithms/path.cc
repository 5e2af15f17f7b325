// One shortest path between two vertices, by Dijkstra's algorithm from both ends at once. With no weight,
// each edge counts as 1. It reads only the edges of the vertices that it settles.
#include <queue>

#include <arrow/api.h>

#include "algorithms/algorithms.h"
#include "core/arrow_status.h"
#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

// The search from one end. Its arrays are set only where `reached`.
struct Side {
  struct Step {
    double distance;
    EdgeNumber edge;
    VertexNumber previous;
  };

  Side(const Task& task, Direction direction, VertexNumber start)
      : links(task.shared_links(direction)), reached(task.vertices()), steps(task.vertices()) {
    if (start != no_vertex) offer(start, {0, 0, no_vertex});
  }

  double distance(VertexNumber vertex) const {
    return reached.contains(vertex) ? steps[vertex].distance : no_value;
  }
  double nearest() const { return waiting.empty() ? no_value : waiting.top().first; }

  void offer(VertexNumber vertex, Step step) {
    if (step.distance >= distance(vertex)) return;
    reached.add(vertex);
    steps[vertex] = step;
    waiting.emplace(step.distance, vertex);
  }

  traversal::SharedLinks links;
  Bitmap reached;
  LargeVector<Step> steps;
  using Entry = std::pair<double, VertexNumber>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
};

class PathSearch {
 public:
  explicit PathSearch(const Task& task)
      : task_(task), sides_{Side(task, Direction::out, task.from), Side(task, Direction::in, task.to)} {
    if (task.options.weight) weights_.emplace(*task.snapshot, task.edges, *task.options.weight);
    meet(task.from);
    // Without weights, a path that the two have not met on has one more edge between them.
    const double gap = weights_ ? 0 : 1;
    while (sides_[0].nearest() + sides_[1].nearest() + gap < best_) {
      settle_next(sides_[sides_[0].waiting.size() <= sides_[1].waiting.size() ? 0 : 1]);
    }
  }

  double weight(EdgeNumber edge) { return weights_ ? weights_->weight(edge) : 1; }

  // Each vertex, with the edge that leads to it. Empty if there is no path.
  std::vector<std::pair<VertexNumber, EdgeNumber>> steps() const {
    std::vector<std::pair<VertexNumber, EdgeNumber>> path;
    if (middle_ == no_vertex) return path;
    for (VertexNumber at = middle_; at != no_vertex; at = sides_[0].steps[at].previous)
      path.emplace_back(at, sides_[0].steps[at].edge);
    std::ranges::reverse(path);
    for (Side::Step step = sides_[1].steps[middle_]; step.previous != no_vertex;
         step = sides_[1].steps[step.previous]) {
      path.emplace_back(step.previous, step.edge);
    }
    return path;
  }

 private:
  void meet(VertexNumber vertex) {
    const double through = sides_[0].distance(vertex) + sides_[1].distance(vertex);
    if (through < best_) std::tie(best_, middle_) = std::pair(through, vertex);
  }

  void settle_next(Side& side) {
    throw_if_stopped(task_.options.stop);
    const auto [distance, vertex] = side.waiting.top();
    side.waiting.pop();
    if (distance > side.distance(vertex)) return;
    side.links.for_each(vertex, [&](VertexNumber next, EdgeNumber edge) {
      side.offer(next, {distance + weight(edge), edge, vertex});
      meet(next);
    });
  }

  const Task& task_;
  std::array<Side, 2> sides_;
  std::optional<traversal::EdgeValues> weights_;
  double best_ = no_value;
  VertexNumber middle_ = no_vertex;
};

std::string label_of(const store::Snapshot& snapshot, EdgeNumber edge) {
  const auto parts = snapshot.parts(store::PartKind::edge_rows);
  return (*std::ranges::find_if(parts,
                                [&](const store::Part* part) { return part->members().find(edge) >= 0; }))
      ->info()
      .label;
}

}  // namespace

PathSteps find_path(const Task& task) {
  PathSearch search(task);
  PathSteps steps;
  arrow::StringBuilder labels;
  std::vector<double> distances;
  for (const auto& [vertex, edge] : search.steps()) {
    steps.vertices.push_back(vertex);
    require(distances.empty() ? labels.AppendNull() : labels.Append(label_of(*task.snapshot, edge)));
    distances.push_back(distances.empty() ? 0 : distances.back() + search.weight(edge));
  }
  const auto kind = task.options.weight ? traversal::ValueKind::real : traversal::ValueKind::integer;
  steps.columns = {traversal::value_column(*task.snapshot, kind, distances), require(labels.Finish())};
  steps.fields = {arrow::field("value", steps.columns[0]->type()), arrow::field("edge", arrow::utf8())};
  return steps;
}

Table path(Task& task) {
  const PathSteps steps = find_path(task);
  traversal::VertexColumns vertices(*task.snapshot);
  for (const VertexNumber vertex : steps.vertices) vertices.append(vertex);
  arrow::FieldVector fields = vertices.fields();
  arrow::ArrayVector columns = vertices.finish();
  fields.insert(fields.end(), steps.fields.begin(), steps.fields.end());
  columns.insert(columns.end(), steps.columns.begin(), steps.columns.end());
  const auto batch = arrow::RecordBatch::Make(arrow::schema(fields), std::ssize(steps.vertices), columns);
  return require(arrow::RecordBatchReader::Make({batch}));
}

}  // namespace edgemill::algorithms
