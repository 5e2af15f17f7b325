// Standing algorithms that give a value for each vertex.
#include <arrow/api.h>

#include "standing/helpers.h"
#include "standing/result_table.h"
#include "standing/vertex_state.h"

namespace edgemill::standing {
namespace {

using store::no_vertex;
using store::RowChange;
using traversal::no_value;

class VertexKeeper final : public Keeper {
 public:
  VertexKeeper(const TraversalSpec& spec, const algorithms::Algorithm& algorithm)
      : spec_(spec), algorithm_(algorithm), lists_all_(algorithm.name != "khop") {}

  std::string shape() const override { return shape_of(algorithm_.kind); }

  store::PartInfo update(const Round& round) override {
    algorithms::Task task(round.after, spec_.options);
    task.find_ends(true);
    if (round.is_first()) state_.reset();
    if (!state_) load_state(round);
    state_->grow(task.vertices());
    // Those whose rows come or go, whatever their values.
    std::vector<VertexNumber> came_or_went;
    std::optional<traversal::Delta> delta;
    if (round.is_small()) {
      delta.emplace(*round.before, *round.after, task.edges);
      std::ranges::merge(delta->created_vertices, delta->deleted_vertices, std::back_inserter(came_or_went));
    } else {
      for (VertexNumber vertex = 0; vertex < task.vertices(); ++vertex) {
        if (round.before->has_vertex(vertex) != round.after->has_vertex(vertex))
          came_or_went.push_back(vertex);
      }
    }
    if (!delta || !repair(round, task, *delta)) recompute(round, task);
    return write_changes(round, came_or_went);
  }

 private:
  void load_state(const Round& round) {
    state_.emplace();
    if (round.is_first()) return;
    state_->grow(round.before->manifest().next_vertex);
    store::LogReader log(round.before->parts(store::PartKind::results, spec_.name));
    while (const auto row = log.next()) {
      if (row->change == RowChange::retracted) continue;
      state_->set(static_cast<VertexNumber>(row->key[0]),
                  row->payload->front()->data()->GetValues<double>(1)[row->index]);
    }
    state_->take_earlier_values();
  }

  bool repair(const Round& round, const algorithms::Task& task, const traversal::Delta& delta) {
    const Repair repair{*round.before, task, delta, *state_, round.budget()};
    if (algorithm_.name == "wcc") return repair_components(repair);
    if (spec_.options.from.empty()) {
      return delta.created_vertices.empty() && delta.deleted_vertices.empty() && delta.added_edges.empty() &&
             delta.removed_edges.empty();
    }
    if (task.from != traversal::look_up_vertex(*round.before, spec_.options.from[0])) return false;
    const auto hops =
        lists_all_ ? spec_.options.hops : spec_.options.hops.value_or(algorithms::usual_khop_hops);
    return task.from == no_vertex || repair_distances(repair, hops ? static_cast<double>(*hops) : no_value);
  }

  algorithms::VertexAnswer compute(const Round& round) const {
    algorithms::Task task(round.after, call_helpers(round, spec_));
    task.find_ends(true);
    return algorithm_.per_vertex(task);
  }

  void recompute(const Round& round, const algorithms::Task& task) {
    const bool lacks_start = !spec_.options.from.empty() && task.from == no_vertex;
    const algorithms::VertexAnswer answer =
        lacks_start ? algorithms::VertexAnswer{{}, Bitmap()} : compute(round);
    for (VertexNumber vertex = 0; vertex < task.vertices(); ++vertex) {
      const bool has_value =
          answer.listed ? answer.listed->contains(vertex) : task.snapshot->has_vertex(vertex);
      state_->set(vertex, has_value ? answer.values(vertex) : no_value);
    }
  }

  store::PartInfo write_changes(const Round& round, const std::vector<VertexNumber>& came_or_went) {
    auto earlier = state_->take_earlier_values();
    const std::ptrdiff_t sorted = std::ssize(earlier);
    for (const VertexNumber vertex : came_or_went) earlier.emplace_back(vertex, (*state_)[vertex]);
    const auto vertex_of = &std::pair<VertexNumber, double>::first;
    std::ranges::inplace_merge(earlier, earlier.begin() + sorted, {}, vertex_of);
    earlier.erase(std::ranges::unique(earlier, {}, vertex_of).begin(), earlier.end());

    std::vector<std::pair<VertexNumber, RowChange>> rows;
    std::vector<double> values;
    for (const auto& [vertex, was] : earlier) {
      const double now = (*state_)[vertex];
      const bool had_row = round.before->has_vertex(vertex) && (lists_all_ || was != no_value);
      const bool has_row = round.after->has_vertex(vertex) && (lists_all_ || now != no_value);
      if (had_row == has_row && (!has_row || was == now)) continue;
      rows.emplace_back(vertex, !had_row  ? RowChange::added
                                : has_row ? RowChange::changed
                                          : RowChange::retracted);
      values.push_back(has_row ? now : was);
    }
    store::LogWriter log(round.stage, spec_.name, {arrow::field("value", arrow::float64())});
    const store::VertexIds ids(*round.after);
    store::LogRow row{
        .payload = std::make_shared<arrow::ArrayVector>(
            1, std::make_shared<arrow::DoubleArray>(std::ssize(values), arrow::Buffer::Wrap(values)))};
    for (const auto& [vertex, change] : rows) {
      const std::string gone = name_if_gone(*round.after, ids, vertex);
      std::tie(row.key[0], row.change, row.gone) = std::tie(vertex, change, gone);
      log.add(row);
      ++row.index;
    }
    return log.finish();
  }

  const TraversalSpec& spec_;
  const algorithms::Algorithm& algorithm_;
  bool lists_all_;  // or else only the vertices that have a value
  std::optional<VertexState> state_;
};

}  // namespace

std::unique_ptr<Keeper> make_vertex_keeper(const TraversalSpec& spec,
                                           const algorithms::Algorithm& algorithm) {
  return std::make_unique<VertexKeeper>(spec, algorithm);
}

}  // namespace edgemill::standing
