// What a run of a user's program holds. The vertices are cut into groups that depend on the graph alone, and
// a thread takes a whole group. All that the groups produce is read in their order, so the number of threads
// changes nothing.
#pragma once

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "edgemill/detail/traversal.h"

namespace edgemill::detail {

template <class Message>
struct Envelope {
  std::uint32_t vertex;
  Message message;

  auto members() { return std::tie(vertex, message); }
};

// The hooks that have a vertex, in the order in which an iteration calls them.
enum class Phase : std::uint8_t { evolve, init, compute, finish };

// What a group sends in one iteration.
template <class Message>
struct Outbox {
  std::vector<std::vector<Envelope<Message>>> direct;           // by the receiver's group
  std::array<std::vector<Envelope<Message>>, 2> to_neighbours;  // under their senders; out, then in
  std::vector<Message> broadcasts;
  std::vector<std::uint32_t> kept_active;
  std::vector<Request> requests;
  bool is_used = false;

  // Keeps its memory for the next iteration but one.
  void clear() {
    if (!std::exchange(is_used, false)) return;
    for (auto& envelopes : direct) envelopes.clear();
    for (auto& envelopes : to_neighbours) envelopes.clear();
    broadcasts.clear();
    kept_active.clear();
    requests.clear();
  }
};

template <class Value, class Message, class Response, class Aggregate>
struct RunState {
  struct Answer {
    Vertex vertex;
    Phase phase;
    Response response;

    auto members() { return std::tie(vertex, phase, response); }
  };

  struct alignas(64) Group {
    std::unique_ptr<Value[]> values;  // made on first use, so that a small run costs little
    std::array<Outbox<Message>, 2> outboxes;
    std::vector<Answer> responses;
    std::vector<Vertex> retracted;
    std::optional<Aggregate> partial;
    std::vector<bool> has_run;
    std::vector<std::pair<Vertex, GraphEdits>> edits;
    std::exception_ptr failure;
    bool has_all_values = false;  // those of other ranks' vertices too
  };

  explicit RunState(TraversalInput given) : input(std::move(given)) {
    constexpr std::uint32_t most_groups = 128;
    while ((input.graph->vertex_limit() >> shift) >= most_groups) ++shift;
    // The last is for the hooks that have no vertex.
    groups.resize((input.graph->vertex_limit() >> shift) + 2);
  }

  std::uint32_t group_size() const { return std::uint32_t{1} << shift; }
  std::uint32_t index_in_group(Vertex vertex) const { return vertex.number & (group_size() - 1); }
  Outbox<Message>& outbox(Group& group) const { return group.outboxes[iteration % 2]; }
  Outbox<Message>& previous_outbox(Group& group) const { return group.outboxes[(iteration + 1) % 2]; }

  Value& value(Vertex vertex) {
    auto& values = groups[vertex.number >> shift].values;
    if (!values) values = std::make_unique<Value[]>(group_size());
    return values[index_in_group(vertex)];
  }

  // For the hooks that have no vertex, which every rank runs alike.
  Value& value_anywhere(Vertex vertex) {
    if (input.team.is_alone() || std::exchange(groups[vertex.number >> shift].has_all_values, true))
      return value(vertex);
    const auto for_each_of = [&](std::size_t rank, auto each) {
      const std::uint32_t first = vertex.number - index_in_group(vertex);
      for (std::uint32_t number = first; number < first + group_size(); ++number) {
        if (input.team.owner(number) == rank) each(value({number}));
      }
    };
    std::string own;
    for_each_of(input.team.rank(), [&](const Value& held) { put(own, held); });
    for (std::size_t rank = 0; std::string_view bytes : input.team.gather(own))
      for_each_of(rank++, [&](Value& held) { take(bytes, held); });
    return value(vertex);
  }

  void post(Outbox<Message>& box, std::uint32_t receiver, const Message& message) const {
    if (box.direct.empty()) box.direct.resize(groups.size());
    box.direct[receiver >> shift].push_back({receiver, message});
  }

  TraversalInput input;
  int shift = 6;
  std::vector<Group> groups;
  std::int64_t iteration = 0;
  std::optional<Aggregate> aggregated;
  std::function<Aggregate(const Aggregate&, const Aggregate&)> fold;
  bool is_stopped = false;
};

}  // namespace edgemill::detail
