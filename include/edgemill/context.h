#pragma once

#include <optional>
#include <string_view>

#include "edgemill/detail/run_state.h"

namespace edgemill {

namespace detail {
template <class P>
class Engine;
}

// What a program's hooks work through. It is valid only during the call that it is passed to.
template <class Value, class Message, class Response, class Aggregate>
class Context {
 public:
  // The whole graph: other vertices, all ids, properties, and earlier versions.
  const GraphView& graph() const { return *state_.input.graph; }
  const RunOptions& options() const { return *state_.input.options; }
  // From 1, in which init() runs. It is 0 in open().
  std::int64_t iteration() const { return state_.iteration; }

  // The vertex that the hook was called for, and its value, edges and properties.
  Vertex vertex() const {
    if (vertex_ == Vertex()) detail::throw_misuse("this hook has no vertex of its own");
    return vertex_;
  }
  Value& value() { return state_.value(vertex()); }
  Edges edges(Direction direction = Direction::out, std::string_view label = {}) const {
    return graph().edges(vertex(), direction, label);
  }
  template <class T>
  std::optional<T> get(std::string_view property) const {
    return graph().template get<T>(vertex(), property);
  }

  // Any vertex's value, for the hooks that have no vertex: they run while no other does.
  Value& value(Vertex of) {
    if (vertex_ != Vertex() && of != vertex_)
      detail::throw_misuse("another vertex's value cannot be read here; send a message");
    return vertex_ == Vertex() ? state_.value_anywhere(checked(of)) : value();
  }

  // These arrive in the next iteration. What is sent to a deleted vertex is dropped.
  void send(Vertex receiver, const Message& message) {
    state_.post(outbox(), checked(receiver).number, message);
  }
  // One copy along each edge, and far faster than a send() for each.
  void send_to_neighbours(const Message& message, Direction direction = Direction::out) {
    if (options().undirected) direction = Direction::out;  // which is all of them, in such a view
    if (direction != Direction::in) outbox().to_neighbours[0].emplace_back(vertex().number, message);
    if (direction != Direction::out) outbox().to_neighbours[1].emplace_back(vertex().number, message);
  }
  // One copy to every vertex.
  void broadcast(const Message& message) { outbox().broadcasts.push_back(message); }
  // Calls compute() for this vertex in the next iteration, even if it has no message.
  void keep_active() { outbox().kept_active.push_back(vertex().number); }
  // Calls init() with the request in the next iteration.
  void activate_request(const Request& request) {
    checked(request.vertex);
    outbox().requests.push_back(request);
  }

  // A vertex may give any number. One from a hook that has no vertex has none.
  void take_response(Response response) {
    group_.responses.push_back({vertex_, phase_, std::move(response)});
  }

  // Adds to this iteration's aggregate, by the program's aggregate().
  void aggregate(const Aggregate& part) {
    if (!state_.fold) detail::throw_misuse("the program has no aggregate() to fold values with");
    group_.partial = group_.partial ? state_.fold(*group_.partial, part) : part;
  }
  // That of the last whole iteration. Empty if nothing was added to it.
  const std::optional<Aggregate>& aggregated() const { return state_.aggregated; }
  // In after_iteration(): makes it the last.
  void stop() {
    if (vertex_ != Vertex()) detail::throw_misuse("stop() belongs in after_iteration()");
    state_.is_stopped = true;
  }

  // The rest is for a program that has evolve().
  const Window& window() const {
    if (state_.input.window == nullptr) detail::throw_misuse("only a program that has evolve() has a window");
    return *state_.input.window;
  }
  // Takes back this vertex's responses from earlier windows. A new response does that too.
  void retract_responses() { group_.retracted.push_back(vertex()); }

 private:
  template <class P>
  friend class detail::Engine;
  using State = detail::RunState<Value, Message, Response, Aggregate>;

  Context(State& state, typename State::Group& group)
      : state_(state), group_(group), outbox_(state.outbox(group)) {}

  detail::Outbox<Message>& outbox() {
    outbox_.is_used = true;
    return outbox_;
  }

  Vertex checked(Vertex vertex) const {
    if (vertex.number >= graph().vertex_limit()) detail::throw_misuse("that is not a vertex of this graph");
    return vertex;
  }

  State& state_;
  typename State::Group& group_;
  detail::Outbox<Message>& outbox_;
  Vertex vertex_;
  std::string_view hook_;
  detail::Phase phase_ = detail::Phase::finish;
};

}  // namespace edgemill
