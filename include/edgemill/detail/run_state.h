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
};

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
  struct alignas(64) Group {
    std::unique_ptr<Value[]> values;  // made on first use, so that a small run costs little
    std::array<Outbox<Message>, 2> outboxes;
    std::vector<std::pair<Vertex, Response>> responses;
    std::vector<Vertex> retracted;
    std::optional<Aggregate> partial;
    std::vector<bool> has_run;
    GraphEdits edits;
    std::exception_ptr failure;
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
