// Calls a program's hooks, an iteration at a time. It is a template, so nothing is virtual per edge.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "edgemill/context.h"
#include "edgemill/detail/delivery.h"
#include "edgemill/detail/responses.h"

namespace edgemill::detail {

template <class P>
using ResponseCallback = std::function<void(const GraphView&, Vertex, const typename P::Response&)>;

// A hook that a program lacks is passed over. Those that exist are found by name, so that one with the wrong
// parameters, or one that should be const, does not compile.
template <class P>
class Engine final : public Traversal {
 public:
  Engine(std::shared_ptr<P> program, ResponseCallback<P> on_response)
      : program_(std::move(program)), on_response_(std::move(on_response)) {}

  std::vector<ResponseColumn> columns() const override {
    std::vector<ResponseColumn> all;
    if constexpr (Tabular<Response>) all = columns_for<Response>();
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i].name = i == 0 ? "value" : "value" + std::to_string(i + 1);
    if constexpr (requires { P::columns; }) {
      for (std::size_t i = 0; i < std::min(all.size(), std::size(P::columns)); ++i)
        all[i].name = P::columns[i];
    }
    return all;
  }

  bool is_incremental() const override { return has_evolve; }

  void begin(TraversalInput input) override {
    delivery_.emplace(*program_, state_.emplace(std::move(input)));
    if constexpr (requires { &P::aggregate; }) {
      state_->fold = [this](const auto& a, const auto& b) { return shared().aggregate(a, b); };
    }
    if constexpr (requires { &P::open; }) {
      if (!is_open_) alone("open", [&](Context& context) { program_->open(context); });
    }
    is_open_ = true;
  }

  bool step(ResponseSink* sink) override {
    State& state = *state_;
    ++state.iteration;
    for (auto& group : state.groups) state.outbox(group).clear();
    guarded(state.groups.size() - 1, "combine", [&](Context&) { delivery_->prepare(); });
    const std::vector<Request> requests = take_requests();
    together([&](std::size_t group, Context& context) { run_group(group, requests, context); });
    alone("aggregate", [&](Context&) { fold_partials(); });
    if constexpr (requires { &P::after_iteration; }) {
      alone("after_iteration", [&](Context& context) { program_->after_iteration(context); });
    }
    const bool goes_on = !state.is_stopped &&
                         state.iteration < state.input.options->iterations.value_or(INT64_MAX) &&
                         team().any(std::ranges::any_of(
                             state.groups, [&](auto& group) { return state.outbox(group).is_used; }));
    if (!goes_on) finish();
    emit(sink);
    return goes_on;
  }

  void close() override {
    delivery_.reset();
    state_.reset();
    if constexpr (requires { &P::close; }) {
      if (is_open_) program_->close();
    }
    is_open_ = false;
  }

 private:
  using Context = typename P::Context;
  using Response = typename P::Response;
  using State = typename Context::State;
  using Group = typename State::Group;

  static constexpr bool has_evolve = requires { &P::evolve; };
  static constexpr bool finishes_run = requires(P& p, Context& c) { p.finish(c); };
  static constexpr bool finishes_vertex = requires(P& p, Context& c) { p.finish(c, Vertex()); };
  static constexpr bool finishes_with_edits =
      requires(P& p, Context& c, GraphEdits& e) { p.finish(c, Vertex(), e); };
  static_assert(
      finishes_run || finishes_vertex || finishes_with_edits || !requires { &P::finish; },
      "finish() takes (Context&), (Context&, Vertex) or (Context&, Vertex, GraphEdits&)");
  static_assert(has_evolve || !finishes_with_edits, "only a program that has evolve() can edit the graph");
  static_assert(!std::is_same_v<typename P::Message, bool>, "use char for a Message of one bit");

  // For the hooks that threads share.
  const P& shared() const { return *program_; }
  const Team& team() const { return state_->input.team; }

  template <class Work>
  void guarded(std::size_t group, std::string_view hook, Work work) {
    Context context(*state_, state_->groups[group]);
    context.hook_ = hook;
    try {
      work(context);
    } catch (...) {
      throw_program_error(context.graph(), context.vertex_, context.hook_, state_->iteration);
    }
  }

  // Every rank runs these hooks, so that the program's fields agree. What they send counts once.
  template <class Work>
  void alone(std::string_view hook, Work work) {
    guarded(state_->groups.size() - 1, hook, work);
    if (team().is_first()) return;
    Group& group = state_->groups.back();
    state_->outbox(group).clear();
    group.responses.clear();
    group.partial.reset();
  }

  // Of several failures, the first group's is thrown.
  template <class Work>
  void together(Work work) {
    auto& groups = state_->groups;
    const std::size_t count = groups.size() - 1;
    const std::size_t wave = team().is_alone() ? count : 4 * thread_count();
    for (std::size_t first = 0; first < count; first += wave) {
      const std::size_t end = std::min(first + wave, count);
      parallel_for(end - first, [&](std::size_t index) {
        if (state_->input.options->stop.stop_requested()) throw Cancelled();
        const std::size_t group = first + index;
        groups[group].has_all_values = false;
        try {
          guarded(group, {}, [&](Context& context) { work(group, context); });
        } catch (...) {
          groups[group].failure = std::current_exception();
        }
      });
      for (const auto& group : groups) {
        if (group.failure) std::rethrow_exception(group.failure);
      }
      if (!team().is_alone()) guarded(count, "combine", [&](Context&) { delivery_->set_aside(first, end); });
    }
  }

  std::vector<Request> take_requests() {
    std::vector<Request> requests = std::exchange(state_->input.requests, {});
    for (auto& group : state_->groups) {
      const auto& activated = state_->previous_outbox(group).requests;
      requests.insert(requests.end(), activated.begin(), activated.end());
    }
    team().pool(requests);
    std::ranges::stable_sort(requests, {}, &Request::vertex);
    return requests;
  }

  void enter(Context& context, Vertex vertex, Phase phase) {
    static constexpr std::array<std::string_view, 4> hooks = {"evolve", "init", "compute", "finish"};
    context.vertex_ = vertex;
    context.phase_ = phase;
    context.hook_ = hooks[static_cast<std::size_t>(phase)];
    if constexpr (finishes_vertex || finishes_with_edits) {
      context.group_.has_run.resize(state_->group_size());
      context.group_.has_run[state_->index_in_group(vertex)] = true;
    }
  }

  void run_group(std::size_t group, [[maybe_unused]] const std::vector<Request>& requests, Context& context) {
    [[maybe_unused]] const auto group_of = [&](Vertex vertex) -> std::size_t {
      return vertex.number >> state_->shift;
    };
    if constexpr (has_evolve) {
      const Window& window = context.window();
      const auto touched = window.touched().first(state_->iteration == 1 ? window.touched().size() : 0);
      for (const Vertex vertex : std::ranges::equal_range(touched, group, {}, group_of)) {
        if (!team().owns(vertex.number)) continue;
        enter(context, vertex, Phase::evolve);
        shared().evolve(context, vertex, window);
      }
    }
    if constexpr (requires { &P::init; }) {
      const auto start = [&](const Request& request) {
        if (!context.graph().contains(request.vertex) || !team().owns(request.vertex.number)) return;
        enter(context, request.vertex, Phase::init);
        shared().init(context, request);
      };
      if (state_->iteration == 1 && state_->input.starts_at_all) {
        Request request{{static_cast<std::uint32_t>(group << state_->shift)}, 0, {}};
        for (; group_of(request.vertex) == group; ++request.vertex.number) start(request);
      }
      const auto group_of_request = [&](const Request& request) { return group_of(request.vertex); };
      std::ranges::for_each(std::ranges::equal_range(requests, group, {}, group_of_request), start);
    }
    context.hook_ = "combine";
    delivery_->deliver(group, context.vertex_, [&](Vertex vertex, [[maybe_unused]] auto messages) {
      enter(context, vertex, Phase::compute);
      if constexpr (requires { &P::compute; }) shared().compute(context, vertex, messages);
      context.hook_ = "combine";
    });
  }

  void fold_partials() {
    auto& total = state_->aggregated;
    total.reset();
    for (auto& group : state_->groups) {
      if (group.partial) total = total ? state_->fold(*total, *group.partial) : *group.partial;
      group.partial.reset();
    }
    if (team().is_alone() || !state_->fold) return;
    for (const auto& part : team().gather(std::exchange(total, std::nullopt))) {
      if (part) total = total ? state_->fold(*total, *part) : *part;
    }
  }

  // Moves what the vertices gave to the first rank, where it stands as one process would have left it.
  template <class Item, class Order>
  void bring_to_first(std::vector<Item> Group::* list, Vertex (*vertex_of)(const Item&), Order order) {
    if (team().is_alone()) return;
    std::vector<std::vector<Item>> to_each(team().size());
    for (Group& group : state_->groups) {
      if (!team().is_first())
        std::ranges::move(std::exchange(group.*list, {}), std::back_inserter(to_each[0]));
    }
    team().post(to_each, [&](std::size_t, std::span<Item> items) {
      for (Item& item : items)
        (state_->groups[vertex_of(item).number >> state_->shift].*list).push_back(std::move(item));
    });
    for (Group& group : state_->groups) std::ranges::stable_sort(group.*list, {}, order);
  }

  void finish() {
    if constexpr (finishes_vertex || finishes_with_edits) {
      together([&](std::size_t group, Context& context) {
        const std::vector<bool>& has_run = context.group_.has_run;
        for (std::size_t i = 0; i < has_run.size(); ++i) {
          if (!has_run[i]) continue;
          enter(context, {static_cast<std::uint32_t>((group << state_->shift) + i)}, Phase::finish);
          if constexpr (finishes_with_edits) {
            GraphEdits edits;
            shared().finish(context, context.vertex_, edits);
            if (!edits.all().empty()) context.group_.edits.emplace_back(context.vertex_, std::move(edits));
          } else {
            shared().finish(context, context.vertex_);
          }
        }
      });
    }
    if constexpr (finishes_run) alone("finish", [&](Context& context) { program_->finish(context); });
    if constexpr (finishes_with_edits) {
      using Edits = std::pair<Vertex, GraphEdits>;
      bring_to_first<Edits>(&Group::edits, [](const Edits& edits) { return edits.first; }, &Edits::first);
      for (const Group& group : state_->groups) {
        for (const Edits& edits : group.edits) state_->input.edits->append(edits.second);
      }
    }
  }

  void emit(ResponseSink* sink) {
    using Answer = typename State::Answer;
    bring_to_first<Answer>(
        &Group::responses, [](const Answer& answer) { return answer.vertex; },
        [](const Answer& answer) { return std::pair(answer.phase, answer.vertex); });
    if constexpr (has_evolve)
      bring_to_first<Vertex>(&Group::retracted, [](const Vertex& vertex) { return vertex; }, std::identity());
    for (auto& group : state_->groups) {
      for (const Vertex vertex : std::exchange(group.retracted, {})) {
        if (sink != nullptr) sink->retract(vertex);
      }
      for (const auto& [vertex, phase, response] : std::exchange(group.responses, {})) {
        if (on_response_) on_response_(*state_->input.graph, vertex, response);
        if (sink == nullptr) continue;
        sink->start_row(vertex);
        if constexpr (Tabular<Response>) add_cells(*sink, response);
      }
    }
  }

  std::shared_ptr<P> program_;
  ResponseCallback<P> on_response_;
  std::optional<State> state_;
  std::optional<Delivery<P, State>> delivery_;
  bool is_open_ = false;
};

}  // namespace edgemill::detail
