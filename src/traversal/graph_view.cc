#include "edgemill/graph_view.h"

#include <map>
#include <mutex>

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/json_text.h"
#include "core/names.h"
#include "store/catalog.h"
#include "store/tables.h"
#include "traversal/edge_values.h"
#include "traversal/property_columns.h"
#include "traversal/vertex_table.h"

namespace edgemill {
namespace {

template <class T>
std::optional<T> read_as(store::Column::Cell cell, std::string_view property) {
  if (cell.is_null()) return std::nullopt;
  const arrow::ArrayData& values = **cell.array;
  const arrow::Type::type type = values.type->id();
  if constexpr (std::is_same_v<T, std::string>) {
    std::string text;
    append_text(text, *arrow::MakeArray(*cell.array), cell.index);
    return text;
  } else if constexpr (std::is_same_v<T, double>) {
    if (traversal::is_number(*values.type)) return traversal::number_at(values, cell.index);
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    if (arrow::is_integer(type) || arrow::is_temporal(type)) return traversal::integer_at(values, cell.index);
  } else if (type == arrow::Type::BOOL) {
    return arrow::bit_util::GetBit(values.buffers[1]->data(), values.offset + cell.index);
  }
  throw UsageError(Problem{.what = fmt::format("property {} is a {}, which get() cannot give in that type",
                                               quote(property), type_name(*values.type)),
                           .fix = "get<double> reads any number, and get<std::string> any type"});
}

}  // namespace

struct GraphView::Parts {
  struct Stored {
    store::Adjacency adjacency;
    int label;
    bool leaves;
  };

  struct Shard {
    std::mutex opening;
    std::atomic<bool> is_open = false;
    std::array<std::vector<Stored>, 3> by_direction;
  };

  Parts(const Graph& given, traversal::EdgeChoice chosen)
      : graph(given),
        snapshot(*graph.snapshot()),
        choice(std::move(chosen)),
        ids(snapshot),
        vertex_columns(snapshot, snapshot.schema().vertices, store::PartKind::vertex_rows),
        edge_columns(snapshot, snapshot.schema().edges, store::PartKind::edge_rows),
        sharding(snapshot.manifest().sharding()),
        shards(sharding.shards) {}

  const std::vector<Stored>& stored_for(Vertex vertex, Direction direction) {
    const std::uint32_t shard = sharding.shard_of(vertex.number);
    if (!shards[shard].is_open.load(std::memory_order_acquire)) open(shard);
    return shards[shard].by_direction[static_cast<int>(direction)];
  }

  // On first use, so that a rank opens another's shard only if its program looks there.
  void open(std::uint32_t shard) {
    const std::scoped_lock lock(shards[shard].opening);
    if (shards[shard].is_open) return;
    const auto& labels = snapshot.schema().edges;
    std::array<std::vector<Stored>, 3> by_direction;
    for (const Direction direction : {Direction::out, Direction::in, Direction::both}) {
      for (const store::Part* part : choice.parts(snapshot, direction)) {
        if (part->info().shard != shard) continue;
        by_direction[static_cast<int>(direction)].push_back(
            {{snapshot, *part},
             static_cast<int>(find_named(labels, part->info().label) - labels.data()),
             part->info().kind == store::PartKind::out_edges});
      }
    }
    shards[shard].by_direction = std::move(by_direction);
    shards[shard].is_open.store(true, std::memory_order_release);
  }

  store::VertexIds::Id id_of(Vertex vertex) const {
    if (const auto id = ids.find(vertex.number); id.label != nullptr) return id;
    throw UsageError(
        Problem{.what = fmt::format("that vertex is not in version {}", snapshot.manifest().version),
                .fix = "ask contains() first"});
  }

  Graph graph;
  const store::Snapshot& snapshot;
  traversal::EdgeChoice choice;
  store::VertexIds ids;
  traversal::PropertyColumns vertex_columns;
  traversal::PropertyColumns edge_columns;
  store::Sharding sharding;
  std::vector<Shard> shards;
  std::mutex history_mutex;
  std::optional<std::vector<std::int64_t>> versions;
  std::map<std::int64_t, GraphView> history;
};

GraphView::GraphView(const Graph& graph, const std::vector<std::string>& edge_labels, bool undirected)
    : parts_(std::make_unique<Parts>(graph, traversal::EdgeChoice{edge_labels, undirected})),
      vertex_limit_(static_cast<std::uint32_t>(parts_->snapshot.manifest().next_vertex)),
      deleted_limit_(static_cast<std::uint32_t>(parts_->snapshot.deleted_vertices().size())),
      deleted_(parts_->snapshot.deleted_vertices().words()) {
  for (const auto& [label, count] : parts_->snapshot.manifest().vertex_counts) vertex_count_ += count;
}

GraphView::~GraphView() = default;

std::optional<Vertex> GraphView::find(const VertexId& id) const {
  const VertexLabel* label = find_named(parts_->snapshot.schema().vertices, id.label);
  if (label == nullptr) return std::nullopt;
  const auto key =
      parse_id(label->id_type, id.id.index() == 0 ? std::to_string(std::get<0>(id.id)) : std::get<1>(id.id));
  const store::VertexNumber found = key ? parts_->snapshot.find_vertex(id.label, *key) : store::no_vertex;
  return found == store::no_vertex ? std::nullopt : std::optional(Vertex{found});
}

std::string_view GraphView::label(Vertex vertex) const { return parts_->id_of(vertex).label->name; }

std::string GraphView::id(Vertex vertex) const {
  const auto [label, key] = parts_->id_of(vertex);
  return id_text(label->id_type, key);
}

VertexId GraphView::full_id(Vertex vertex) const {
  const VertexLabel& label = *parts_->id_of(vertex).label;
  if (label.id_type == IdType{IdPartType::int64}) return {label.name, std::int64_t{std::stoll(id(vertex))}};
  return {label.name, id(vertex)};
}

template <class T>
std::optional<T> GraphView::get(Vertex vertex, std::string_view property) const {
  const store::Column::Cell cell = parts_->vertex_columns.find(property, vertex.number);
  return contains(vertex) ? read_as<T>(cell, property) : std::nullopt;
}

template <class T>
std::optional<T> GraphView::get(const Edge& edge, std::string_view property) const {
  const store::Column::Cell cell = parts_->edge_columns.find(property, edge.number);
  return parts_->snapshot.deleted_edges().contains(edge.number) ? std::nullopt : read_as<T>(cell, property);
}

template std::optional<bool> GraphView::get(Vertex, std::string_view) const;
template std::optional<std::int64_t> GraphView::get(Vertex, std::string_view) const;
template std::optional<double> GraphView::get(Vertex, std::string_view) const;
template std::optional<std::string> GraphView::get(Vertex, std::string_view) const;
template std::optional<bool> GraphView::get(const Edge&, std::string_view) const;
template std::optional<std::int64_t> GraphView::get(const Edge&, std::string_view) const;
template std::optional<double> GraphView::get(const Edge&, std::string_view) const;
template std::optional<std::string> GraphView::get(const Edge&, std::string_view) const;

std::int64_t GraphView::version() const { return parts_->snapshot.manifest().version; }

std::vector<std::int64_t> GraphView::versions() const {
  const std::scoped_lock lock(parts_->history_mutex);
  if (!parts_->versions) {
    // This version may not be committed yet.
    auto& kept = parts_->versions.emplace(store::Catalog(parts_->snapshot.folder()).versions());
    std::erase_if(kept, [&](std::int64_t other) { return other >= version(); });
    kept.push_back(version());
  }
  return *parts_->versions;
}

const GraphView& GraphView::snapshot(std::int64_t wanted) const {
  if (wanted == version()) return *this;
  const std::scoped_lock lock(parts_->history_mutex);
  if (const auto found = parts_->history.find(wanted); found != parts_->history.end()) return found->second;
  const store::Folder& folder = parts_->snapshot.folder();
  const Graph graph(store::Catalog(folder).read_snapshot(wanted));
  return parts_->history.try_emplace(wanted, graph, parts_->choice.labels, parts_->choice.undirected)
      .first->second;
}

std::int64_t GraphView::edge_count() const {
  std::int64_t count = 0;
  for (const auto& [label, edges] : parts_->snapshot.manifest().edge_counts)
    count += parts_->choice.has(label) ? edges : 0;
  return parts_->choice.undirected ? 2 * count : count;
}

void GraphView::open_edges(const detail::Team& team) const {
  auto parts = parts_->choice.parts(parts_->snapshot, Direction::both);
  std::erase_if(parts, [&](const store::Part* part) { return !team.owns_shard(part->info().shard); });
  traversal::Topology::open(parts, true);
}

void GraphView::block_runs(std::uint32_t block, Direction direction,
                           std::vector<detail::BlockRun>& runs) const {
  static_assert(store::Sharding::block % detail::BlockRun::vertices == 0);
  const Vertex first{block * detail::BlockRun::vertices};
  runs.clear();
  for (const auto& stored : parts_->stored_for(first, direction)) {
    const store::Adjacency& adjacency = stored.adjacency;
    detail::BlockRun& run = runs.emplace_back();
    adjacency.starts(first.number, run.starts);
    const traversal::Positions range{run.starts.front(), run.starts.back()};
    run.all = {.neighbours = adjacency.neighbours(range),
               .dead = adjacency.dead() != nullptr ? adjacency.dead()->words() : nullptr,
               .at = range.begin,
               .end = range.end};
    run.part_size = adjacency.size();
    if (range.begin == range.end) runs.pop_back();
  }
}

int GraphView::label_index(std::string_view label) const {
  return static_cast<int>(&store::edge_label(parts_->snapshot, label) -
                          parts_->snapshot.schema().edges.data());
}

std::int64_t Edges::count() const {
  std::uint64_t count = 0;
  for (const auto& stored : graph_->parts_->stored_for(vertex_, direction_)) {
    if (label_ < 0 || label_ == stored.label) count += stored.adjacency.degree(vertex_.number);
  }
  return static_cast<std::int64_t>(count);
}

bool Edges::next_run(detail::EdgeRun& run, bool with_numbers) const {
  const auto& parts = graph_->parts_->stored_for(vertex_, direction_);
  while (run.next_part < parts.size()) {
    const auto& [adjacency, label, leaves] = parts[run.next_part++];
    if (label_ >= 0 && label_ != label) continue;
    const traversal::Positions range = adjacency.positions(vertex_.number);
    if (range.begin == range.end) continue;
    run = {.neighbours = adjacency.neighbours(range),
           .edge_offsets = with_numbers ? adjacency.edge_offsets(range) : nullptr,
           .dead = adjacency.dead() != nullptr ? adjacency.dead()->words() : nullptr,
           .at = range.begin,
           .end = range.end,
           .first_edge = adjacency.part().info().first,
           .label = adjacency.part().info().label,
           .leaves = leaves,
           .next_part = run.next_part};
    return true;
  }
  return false;
}

}  // namespace edgemill
