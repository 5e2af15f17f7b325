// A depth-first search from each vertex in turn. Without times, it visits only younger vertices, and only
// those that a short backward search shows can return in the hops left. With times, it follows rising times
// from each first edge, and of all the ways round a ring reports the one that starts earliest.
#include "algorithms/rings.h"

#include <unordered_set>

#include <arrow/api.h>

#include "algorithms/algorithms.h"
#include "core/arrow_status.h"
#include "core/span_of_time.h"
#include "core/threads.h"
#include "store/tables.h"

namespace edgemill::algorithms {
namespace {

constexpr std::int64_t usual_most_edges = 4;

std::int64_t saturated_sum(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? (b > 0 ? INT64_MAX : INT64_MIN) : sum;
}

}  // namespace

RingFinder::RingFinder(const Task& task)
    : task_(task),
      forward_(task.shared_links(Direction::out)),
      backward_(task.shared_links(Direction::in)),
      most_edges_(task.options.hops.value_or(usual_most_edges)) {
  if (!task.options.time) return;
  times_.emplace(*task.snapshot, task.edges, *task.options.time);
  const auto labels = task.edges.labels_in(*task.snapshot);
  const Property* const property =
      labels.empty() ? nullptr : find_named(labels[0]->properties, *task.options.time);
  const bool is_integer = property != nullptr && arrow::is_integer(property->type->id());
  time_type_ = is_integer ? arrow::int64() : timestamp_type();
  if (task.options.span) span_ = parse_span(*task.options.span, is_integer ? 1 : 1'000'000);
}

std::int64_t RingFinder::deadline(std::int64_t start) const {
  return span_ == INT64_MAX ? span_ : saturated_sum(start, span_);
}

const std::vector<RingFinder::Step>& RingFinder::steps_from(VertexNumber vertex) {
  const auto [place, is_new] = steps_.try_emplace(vertex);
  std::vector<Step>& steps = place->second;
  if (!is_new) return steps;
  forward_.for_each(vertex, [&](VertexNumber next, EdgeNumber edge) {
    if (const auto time = times_ ? times_->time(edge) : 0) steps.push_back({*time, next});
  });
  std::ranges::sort(steps);
  steps.erase(std::ranges::unique(steps).begin(), steps.end());
  return steps;
}

std::vector<std::int64_t> RingFinder::times_between(VertexNumber from, VertexNumber to) {
  std::vector<std::int64_t> times;
  forward_.for_each_between(from, to, [&](EdgeNumber edge) {
    if (const auto time = times_ ? times_->time(edge) : 0) times.push_back(*time);
  });
  std::ranges::sort(times);
  return times;
}

std::optional<RingFinder::Tour> RingFinder::earliest_tour(const Cycle& cycle) {
  const std::size_t length = cycle.size();
  std::vector<std::vector<std::int64_t>> times;
  for (std::size_t i = 0; i < length; ++i) {
    if (times.emplace_back(times_between(cycle[i], cycle[(i + 1) % length])).empty()) return std::nullopt;
  }
  if (!times_) return Tour{};
  std::optional<Tour> best;
  // From a first edge, taking the earliest later edge each time is as good as any choice.
  const auto try_tour = [&](std::size_t first, std::size_t stride, std::int64_t start) {
    const VertexNumber a = cycle[first];
    const VertexNumber b = cycle[(first + 1) % length];
    Tour tour{start, stride == 1 ? a : b, stride == 1 ? b : a, std::vector<std::int64_t>(length)};
    std::int64_t time = tour.times[first] = start;
    for (std::size_t side = (first + stride) % length; side != first; side = (side + stride) % length) {
      const auto later = std::ranges::upper_bound(times[side], time);
      if (later == times[side].end() || *later > deadline(start)) return false;
      time = tour.times[side] = *later;
    }
    if (!best || tour < *best) best = std::move(tour);
    return true;
  };
  for (std::size_t first = 0; first < length; ++first) {
    for (const std::size_t stride : {std::size_t{1}, task_.options.undirected ? length - 1 : 0}) {
      if (stride != 0)
        std::ranges::find_if(times[first],
                             [&](std::int64_t start) { return try_tour(first, stride, start); });
    }
  }
  return best;
}

std::optional<Ring> RingFinder::ring_of(const Cycle& cycle) {
  if (!task_.options.from.empty() && std::ranges::count(cycle, task_.from) == 0) return std::nullopt;
  auto tour = earliest_tour(cycle);
  return tour ? std::optional(Ring{cycle, std::move(tour->times)}) : std::nullopt;
}

Cycle RingFinder::cycle_of_path() const {
  Cycle cycle(path_.size());
  std::ranges::transform(path_, cycle.begin(), &Step::vertex);
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));
  if (task_.options.undirected && cycle[1] > cycle.back()) std::reverse(cycle.begin() + 1, cycle.end());
  return cycle;
}

void RingFinder::measure_way_back(VertexNumber start) {
  way_back_ = {};
  // Times prune better than this would.
  known_hops_ = times_ ? 0 : most_edges_ / 2;
  std::vector<VertexNumber> frontier = {start};
  for (std::size_t hops = 1; hops <= known_hops_ && !frontier.empty(); ++hops) {
    for (const VertexNumber vertex : std::exchange(frontier, {})) {
      backward_.for_each(vertex, [&](VertexNumber earlier, EdgeNumber) {
        if (earlier >= least_vertex_ && way_back_.try_emplace(earlier, hops).second)
          frontier.push_back(earlier);
      });
    }
  }
  if (frontier.empty()) known_hops_ = most_edges_;
}

void RingFinder::add_choices(std::int64_t after, std::int64_t until, bool earliest_only,
                             std::vector<Step>& choices) {
  const std::vector<Step>& steps = steps_from(path_.back().vertex);
  std::unordered_set<VertexNumber> chosen;
  auto step = after == INT64_MIN ? steps.begin() : std::ranges::upper_bound(steps, after, {}, &Step::time);
  for (; step != steps.end() && step->time <= until; ++step) {
    if (step->vertex < least_vertex_ || std::ranges::count(path_, step->vertex, &Step::vertex) > 0) continue;
    const auto known = way_back_.find(step->vertex);
    if (path_.size() + (known != way_back_.end() ? known->second : known_hops_ + 1) > most_edges_) continue;
    if (!earliest_only || chosen.insert(step->vertex).second) choices.push_back(*step);
  }
}

std::vector<RingFinder::Step> RingFinder::choices() {
  std::vector<Step> found;
  if (path_.size() >= most_edges_) return found;
  if (!times_ || path_.size() == 1) {
    add_choices(INT64_MIN, INT64_MAX, false, found);
  } else if (const std::int64_t first = path_[1].time; path_.back().time < first) {
    add_choices(path_.back().time, first - 1, true, found);
  } else {
    add_choices(path_.back().time, deadline(first), true, found);
    if (may_wrap_)
      add_choices(span_ == INT64_MAX ? INT64_MIN : saturated_sum(first, -span_ - 1), saturated_sum(first, -1),
                  true, found);
  }
  std::ranges::reverse(found);
  return found;
}

void RingFinder::start_at(VertexNumber start) {
  path_ = {{0, start}};
  measure_way_back(start);
}

// Moves to the next path that an edge closes.
bool RingFinder::advance() {
  const std::size_t least_edges = task_.options.undirected ? 3 : 2;
  while (!untried_.empty()) {
    throw_if_stopped(task_.options.stop);
    if (untried_.back().empty()) {
      untried_.pop_back();
      path_.pop_back();
      continue;
    }
    path_.push_back(untried_.back().back());
    untried_.back().pop_back();
    untried_.push_back(choices());
    bool closes = false;
    forward_.for_each_between(path_.back().vertex, path_[0].vertex, [&](EdgeNumber) { closes = true; });
    if (closes && path_.size() >= least_edges && path_.size() <= most_edges_) return true;
  }
  return false;
}

std::optional<Ring> RingFinder::next() {
  const bool is_anchored = !task_.options.from.empty();
  may_wrap_ = is_anchored;
  while (true) {
    while (advance()) {
      if (task_.options.undirected && !times_ && path_[1].vertex > path_.back().vertex) continue;
      Cycle cycle = cycle_of_path();
      if (!times_) return Ring{std::move(cycle)};
      auto tour = earliest_tour(cycle);
      if (!tour) continue;
      const bool is_first = is_anchored ? reported_.insert(cycle).second
                                        : std::tie(tour->start_time, tour->start, tour->second) ==
                                              std::tie(path_[1].time, path_[0].vertex, path_[1].vertex);
      if (is_first) return Ring{std::move(cycle), std::move(tour->times)};
    }
    if (next_start_ == task_.vertices() || (is_anchored && task_.from == no_vertex)) return std::nullopt;
    const VertexNumber start = is_anchored ? task_.from : next_start_;
    next_start_ = is_anchored ? task_.vertices() : start + 1;
    if (!times_ && !is_anchored) least_vertex_ = start + 1;
    if (!forward_.any_of(start, [&](VertexNumber other, EdgeNumber) { return other >= least_vertex_; }))
      continue;
    start_at(start);
    untried_ = {choices()};
  }
}

void RingFinder::add_cycles_through(VertexNumber from, VertexNumber to, EdgeNumber edge,
                                    std::set<Cycle>& cycles) {
  const auto time = times_ ? times_->time(edge) : 0;
  if (!time || from == to) return;
  may_wrap_ = true;
  for (const auto& [start, second] : {std::pair(from, to), std::pair(to, from)}) {
    start_at(start);
    untried_ = {{{*time, second}}};
    while (advance()) cycles.insert(cycle_of_path());
    if (!task_.options.undirected || !times_) break;
  }
}

arrow::FieldVector RingFinder::fields() const {
  arrow::FieldVector fields = {arrow::field("length", arrow::int64()),
                               arrow::field("ring", arrow::list(arrow::utf8()))};
  if (times_) fields.push_back(arrow::field("times", arrow::list(time_type_)));
  return fields;
}

arrow::ArrayVector RingFinder::columns(const std::vector<Ring>& rings) const {
  const store::VertexIds ids(*task_.snapshot);
  arrow::Int64Builder lengths;
  const auto names = std::make_shared<arrow::StringBuilder>();
  const auto times = std::make_shared<arrow::Int64Builder>();
  arrow::ListBuilder name_lists(arrow::default_memory_pool(), names);
  arrow::ListBuilder time_lists(arrow::default_memory_pool(), times);
  for (const Ring& ring : rings) {
    require(lengths.Append(std::ssize(ring.vertices)));
    require(name_lists.Append());
    for (const VertexNumber vertex : ring.vertices) require(names->Append(ids.name(vertex)));
    require(time_lists.Append());
    require(times->AppendValues(ring.times));
  }
  arrow::ArrayVector arrays = {require(lengths.Finish()), require(name_lists.Finish())};
  if (times_) arrays.push_back(require(require(time_lists.Finish())->View(arrow::list(time_type_))));
  return arrays;
}

Table cycles(Task& task) {
  const auto finder = std::make_shared<RingFinder>(task);
  // Batches start small, so that the first rings come at once.
  auto next = [finder, size = std::size_t{1}, left = task.options.limit.value_or(INT64_MAX)]() mutable {
    constexpr std::size_t largest_batch = 4096;
    std::vector<Ring> rings;
    for (std::optional<Ring> ring; rings.size() < size && left > 0 && (ring = finder->next()); --left)
      rings.push_back(std::move(*ring));
    size = std::min(2 * size, largest_batch);
    return rings.empty() ? arrow::ArrayVector() : finder->columns(rings);
  };
  return store::make_table(finder->fields(), std::move(next));
}

}  // namespace edgemill::algorithms
