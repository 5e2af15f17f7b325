// Standing traversals whose answers are tables: rings, paths and users' responses. Each works out the present
// rows for some ranges of keys, which are then compared with the log.
#include <arrow/api.h>
#include <xxhash.h>

#include "algorithms/rings.h"
#include "standing/helpers.h"
#include "standing/result_table.h"
#include "traversal/delta.h"
#include "traversal/program_run.h"
#include "traversal/response_builder.h"

namespace edgemill::standing {
namespace {

using store::LogRow;
using store::ResultKey;
using store::RowChange;

struct KeyRange {
  ResultKey first{};
  ResultKey last = {UINT64_MAX, UINT64_MAX};

  auto operator<=>(const KeyRange&) const = default;
};

struct PresentRows {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  std::vector<ResultKey> keys;          // one for each row, in any order
  std::vector<KeyRange> ranges = {{}};  // in which there are no other rows; they do not overlap
  std::function<bool(const ResultKey&)> is_shown = [](const ResultKey&) { return true; };
};

bool have_same_values(const LogRow& a, const LogRow& b) {
  const auto options = arrow::EqualOptions::Defaults().nans_equal(true);
  return std::ranges::equal(*a.payload, *b.payload, [&](const auto& x, const auto& y) {
    return x->RangeEquals(a.index, a.index + 1, b.index, *y, options);
  });
}

store::PartInfo write_difference(const Round& round, const std::string& name, const std::string& shape,
                                 PresentRows present) {
  const auto payload = std::make_shared<const arrow::ArrayVector>(std::move(present.columns));
  std::vector<std::pair<ResultKey, std::int64_t>> order;
  order.reserve(present.keys.size());
  for (std::int64_t row = 0; row < std::ssize(present.keys); ++row) {
    if (present.is_shown(present.keys[row])) order.emplace_back(present.keys[row], row);
  }
  std::ranges::sort(order);
  std::ranges::sort(present.ranges);
  store::LogReader log(round.before->parts(store::PartKind::results, name));
  store::LogWriter changes(round.stage, name, present.fields);
  const store::VertexIds ids(*round.after);
  auto next = order.begin();
  const auto take_next = [&](RowChange change) {
    const auto [key, index] = *next++;
    return LogRow{key, change, {}, payload, index};
  };
  for (const KeyRange& range : present.ranges) {
    log.seek(range.first);
    while (auto old = log.next(range.last)) {
      if (old->change == RowChange::retracted) continue;
      while (next != order.end() && next->first < old->key) changes.add(take_next(RowChange::added));
      if (next != order.end() && next->first == old->key) {
        if (const LogRow row = take_next(RowChange::changed); !have_same_values(row, *old)) changes.add(row);
        continue;
      }
      const std::string gone = name_if_gone(*round.after, ids, vertex_in(old->key, shape));
      changes.add({old->key, RowChange::retracted, gone, old->payload, old->index});
    }
  }
  while (next != order.end()) changes.add(take_next(RowChange::added));
  return changes.finish();
}

bool are_same(const arrow::FieldVector& a, const arrow::FieldVector& b) {
  return arrow::schema(a)->Equals(*arrow::schema(b));
}

class RingKeeper final : public Keeper {
 public:
  explicit RingKeeper(const TraversalSpec& spec) : spec_(spec) {}

  std::string shape() const override { return "rows"; }

  bool can_continue(const std::shared_ptr<const store::Snapshot>& graph,
                    const arrow::FieldVector& payload) const override {
    return are_same(finder_for(graph).fields(), payload);
  }

  store::PartInfo update(const Round& round) override {
    algorithms::RingFinder finder = finder_for(round.after);
    PresentRows present{finder.fields()};
    std::vector<algorithms::Ring> rings;
    if (round.is_small()) {
      present.ranges.clear();
      for (const algorithms::Cycle& cycle : cycles_in_doubt(round, finder)) {
        present.ranges.push_back({key_of(cycle), key_of(cycle)});
        if (auto ring = finder.ring_of(cycle)) rings.push_back(std::move(*ring));
      }
    } else {
      while (auto ring = finder.next()) rings.push_back(std::move(*ring));
    }
    for (const algorithms::Ring& ring : rings) present.keys.push_back(key_of(ring.vertices));
    present.columns = finder.columns(rings);
    return write_difference(round, spec_.name, shape(), std::move(present));
  }

 private:
  static ResultKey key_of(const algorithms::Cycle& cycle) {
    return {std::uint64_t{cycle[0]} << 32 | cycle[1],
            XXH3_64bits(cycle.data(), std::span(cycle).size_bytes())};
  }

  algorithms::RingFinder finder_for(const std::shared_ptr<const store::Snapshot>& snapshot) const {
    algorithms::Task task(snapshot, spec_.options);
    task.find_ends(true);
    return algorithms::RingFinder(task);
  }

  // A ring can come, go or change only with one of its edges.
  std::set<algorithms::Cycle> cycles_in_doubt(const Round& round, algorithms::RingFinder& now) const {
    const traversal::Delta delta(*round.before, *round.after, {spec_.options.edges});
    algorithms::RingFinder before = finder_for(round.before);
    std::set<algorithms::Cycle> cycles;
    const auto add = [&](algorithms::RingFinder& finder, const std::vector<traversal::EdgeChange>& edges) {
      for (const auto& edge : edges) finder.add_cycles_through(edge.from, edge.to, edge.edge, cycles);
    };
    add(now, delta.added_edges);
    add(before, delta.removed_edges);
    if (spec_.options.time) {
      add(now, delta.updated_edges);
      add(before, delta.updated_edges);
    }
    return cycles;
  }

  const TraversalSpec& spec_;
};

class PathKeeper final : public Keeper {
 public:
  explicit PathKeeper(const TraversalSpec& spec) : spec_(spec) {}

  std::string shape() const override { return "steps"; }

  store::PartInfo update(const Round& round) override {
    algorithms::Task task(round.after, spec_.options);
    task.find_ends(true);
    algorithms::PathSteps steps = algorithms::find_path(task);
    PresentRows present{std::move(steps.fields), std::move(steps.columns)};
    for (const store::VertexNumber vertex : steps.vertices)
      present.keys.push_back({present.keys.size(), vertex});
    return write_difference(round, spec_.name, shape(), std::move(present));
  }

 private:
  const TraversalSpec& spec_;
};

class ProgramKeeper final : public Keeper {
 public:
  explicit ProgramKeeper(const TraversalSpec& spec) : spec_(spec), program_(*spec.program) {}

  std::string shape() const override { return "responses"; }

  bool can_continue(const std::shared_ptr<const store::Snapshot>& graph,
                    const arrow::FieldVector& payload) const override {
    return are_same(traversal::ResponseBuilder(*graph, program_.columns()).fields(), payload);
  }

  store::PartInfo update(const Round& round) override {
    traversal::ProgramRun run(program_, Graph(round.after), call_helpers(round, spec_), Graph(round.before));
    traversal::ResponseBuilder builder(*round.after, program_.columns());
    while (run.step(&builder)) continue;
    auto [vertices, columns, retracted] = builder.take();
    PresentRows present{builder.fields(), std::move(columns)};
    std::map<store::VertexNumber, std::uint64_t> counts;
    for (const store::VertexNumber vertex : vertices) present.keys.push_back({vertex, counts[vertex]++});
    if (program_.is_incremental()) {
      // A vertex's earlier responses stand unless it gives new ones, retracts them or is deleted.
      for (const store::VertexNumber vertex : retracted) counts[vertex];
      for (const store::VertexNumber vertex : run.delta().deleted_vertices) counts[vertex];
      present.ranges.clear();
      for (const auto& [vertex, count] : counts)
        present.ranges.push_back({{vertex, 0}, {vertex, UINT64_MAX}});
    }
    // A deleted vertex may respond, to a callback, but has no row.
    present.is_shown = [&](const ResultKey& key) {
      return key[0] == store::no_vertex || round.after->has_vertex(key[0]);
    };
    store::PartInfo part = write_difference(round, spec_.name, shape(), std::move(present));
    round.apply(run.edits());
    return part;
  }

  void close() override { program_.close(); }

 private:
  const TraversalSpec& spec_;
  Traversal& program_;
};

}  // namespace

std::unique_ptr<Keeper> make_ring_keeper(const TraversalSpec& spec) {
  return std::make_unique<RingKeeper>(spec);
}
std::unique_ptr<Keeper> make_path_keeper(const TraversalSpec& spec) {
  return std::make_unique<PathKeeper>(spec);
}
std::unique_ptr<Keeper> make_program_keeper(const TraversalSpec& spec) {
  return std::make_unique<ProgramKeeper>(spec);
}

}  // namespace edgemill::standing
