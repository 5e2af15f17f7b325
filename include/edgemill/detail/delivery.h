// Brings one iteration's messages to their receivers.
//
// A message to neighbours is kept once, under its sender. If such messages cover few edges, they are copied
// to each receiver like any other. If they cover many, each receiver looks through its own edges for
// senders, which writes nothing per edge. Every rank then gets a copy of each sender's message.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <span>
#include <vector>

#include "edgemill/detail/large_vector.h"
#include "edgemill/detail/mailroom.h"

namespace edgemill::detail {

template <class P, class State>
class Delivery {
 public:
  using Message = typename P::Message;

  Delivery(const P& program, State& state)
      : program_(program),
        state_(state),
        graph_(*state.input.graph),
        team_(state.input.team),
        mailroom_(program, state) {}

  // Call this once an iteration, before any deliver().
  void prepare() {
    broadcasts_.clear();
    for (auto& group : state_.groups) {
      const auto& sent = state_.previous_outbox(group).broadcasts;
      broadcasts_.insert(broadcasts_.end(), sent.begin(), sent.end());
    }
    team_.pool(broadcasts_);
    for (std::size_t side = 0; side < 2; ++side) prepare_neighbours(side);
    if (team_.is_alone()) return;
    std::vector<Outbox<Message>*> outboxes;
    outboxes.reserve(state_.groups.size());
    for (auto& group : state_.groups) outboxes.push_back(&state_.previous_outbox(group));
    mailroom_.sort(outboxes);
    mailroom_.exchange(*outboxes.back());
  }

  // With several ranks, call it once these groups have run, so that few messages wait to be combined.
  void set_aside(std::size_t first_group, std::size_t end_group) {
    std::vector<Outbox<Message>*> outboxes;
    for (std::size_t group = first_group; group < end_group; ++group)
      outboxes.push_back(&state_.outbox(state_.groups[group]));
    mailroom_.sort(outboxes);
  }

  // Calls each(vertex, messages) for the group's vertices that have messages or were kept active, in order.
  // `working_on` is set before the program's combine() is called for a vertex.
  template <class Each>
  void deliver(std::size_t group, Vertex& working_on, Each each) {
    Inbox inbox = collect(group, working_on);
    auto& kept = state_.previous_outbox(state_.groups[group]).kept_active;
    if (!std::ranges::is_sorted(kept)) std::ranges::sort(kept);
    const bool visits_all = pulls_[0].is_on || pulls_[1].is_on || !broadcasts_.empty();
    const auto first = static_cast<std::uint32_t>(group << state_.shift);
    const std::uint32_t end = std::min(first + state_.group_size(), graph_.vertex_limit());
    auto next_kept = kept.begin();
    auto next_letter = inbox.begin();
    std::vector<Message> messages;
    std::array<Block, 2> blocks;
    for (std::uint32_t number = first;; ++number) {
      if (!visits_all) {
        number = std::min(next_kept != kept.end() ? *next_kept : end,
                          next_letter != inbox.end() ? next_letter->vertex : end);
      }
      if (number >= end) return;
      working_on = {number};
      messages.clear();
      bool is_kept = false;
      for (; next_kept != kept.end() && *next_kept == number; ++next_kept) is_kept = true;
      for (; next_letter != inbox.end() && next_letter->vertex == number; ++next_letter) {
        add(messages, next_letter->message);
      }
      if (!graph_.contains({number}) || !team_.owns(number)) continue;
      for (std::size_t side = 0; side < 2; ++side) {
        if (pulls_[side].is_on) pull(side, {number}, blocks[side], messages);
      }
      for (const Message& message : broadcasts_) add(messages, message);
      if (is_kept || !messages.empty()) each(Vertex{number}, std::span<const Message>(messages));
    }
  }

 private:
  using Inbox = std::vector<Envelope<Message>>;

  struct Pull {
    bool is_on = false;
    bool all_sent = false;          // every vertex that has an edge
    LargeVector<Message> messages;  // by sender
    std::vector<std::uint64_t> senders;

    bool has(std::uint32_t vertex) const { return ((senders[vertex / 64] >> (vertex % 64)) & 1) != 0; }
    void add(std::uint32_t vertex, Message&& message) {
      messages[vertex] = std::move(message);
      senders[vertex / 64] |= std::uint64_t{1} << (vertex % 64);
    }
  };

  // The edges of the receivers at hand.
  struct Block {
    std::uint32_t number = UINT32_MAX;
    std::vector<BlockRun> runs;
  };

  static Direction direction_of(std::size_t side) { return side == 0 ? Direction::out : Direction::in; }

  void add(std::vector<Message>& messages, const Message& message) const {
    if constexpr (Combines<P>) {
      if (!messages.empty()) return void(messages[0] = program_.combine(messages[0], message));
    }
    messages.push_back(message);
  }

  void prepare_neighbours(std::size_t side) {
    Pull& pulled = pulls_[side];
    pulled.is_on = false;
    const auto sent_by = [&](auto& group) -> auto& {
      return state_.previous_outbox(group).to_neighbours[side];
    };
    if (!team_.any(std::ranges::any_of(state_.groups, [&](auto& group) { return !sent_by(group).empty(); })))
      return;
    constexpr std::int64_t pulls_per_copy = 8;
    const std::int64_t enough_edges = (graph_.edge_count() + graph_.vertex_count()) / pulls_per_copy + 1;
    std::atomic<std::int64_t> edges = 0;
    parallel_for(state_.groups.size(), [&](std::size_t group) {
      if (edges >= enough_edges) return;
      std::int64_t count = 0;
      for (const auto& envelope : sent_by(state_.groups[group]))
        count += graph_.edges({envelope.vertex}, direction_of(side)).count();
      edges += count;
    });
    pulled.is_on = team_.sum<std::int64_t>(edges) >= enough_edges;
    std::vector<std::uint64_t> earlier_senders;
    if (pulled.is_on) {
      graph_.open_edges(team_);
      pulled.messages.resize(graph_.vertex_limit());
      earlier_senders =
          std::exchange(pulled.senders, std::vector<std::uint64_t>(graph_.vertex_limit() / 64 + 1));
    }
    parallel_for(state_.groups.size(), [&](std::size_t group) {
      auto& outbox = state_.previous_outbox(state_.groups[group]);
      for (auto& [sender, message] : outbox.to_neighbours[side]) {
        if (pulled.is_on && !pulled.has(sender)) {
          pulled.add(sender, std::move(message));
          continue;
        }
        for (const Edge& edge : graph_.edges({sender}, direction_of(side)))
          state_.post(outbox, edge.other.number, message);
      }
    });
    if (!pulled.is_on) return;
    if (!team_.is_alone()) share(pulled);
    if (pulled.senders != earlier_senders) pulled.all_sent = !team_.any(has_silent_edge(side));
  }

  // Whether one of this rank's vertices has an edge and sent nothing along it.
  bool has_silent_edge(std::size_t side) const {
    return std::ranges::any_of(graph_.vertices(), [&](Vertex vertex) {
      return !pulls_[side].has(vertex.number) && team_.owns(vertex.number) &&
             graph_.edges(vertex, direction_of(side)).count() > 0;
    });
  }

  void share(Pull& pulled) const {
    std::vector<Envelope<Message>> own;
    for (std::uint32_t vertex = 0; vertex < graph_.vertex_limit(); ++vertex) {
      if (pulled.has(vertex)) own.push_back({vertex, pulled.messages[vertex]});
    }
    team_.announce<Envelope<Message>>(own, [&](std::size_t, std::span<Envelope<Message>> others) {
      for (auto& [sender, message] : others) pulled.add(sender, std::move(message));
    });
  }

  void pull(std::size_t side, Vertex receiver, Block& block, std::vector<Message>& messages) const {
    constexpr std::uint64_t ahead = 96;
    const Pull& pulled = pulls_[side];
    const Message* const sent = pulled.messages.data();
    if (const std::uint32_t number = receiver.number / BlockRun::vertices; number != block.number)
      graph_.block_runs(block.number = number, direction_of(1 - side), block.runs);
    for (const BlockRun& run : block.runs) {
      const std::uint32_t* const senders = run.all.neighbours;
      const std::uint64_t begin = run.starts[receiver.number % BlockRun::vertices];
      const std::uint64_t end = run.starts[receiver.number % BlockRun::vertices + 1];
      if (begin == end) continue;
      const std::uint32_t* const later = senders + (end + ahead <= run.part_size ? ahead : 0);
      if constexpr (Combines<P>) {
        if (pulled.all_sent && run.all.dead == nullptr) {
          __builtin_prefetch(sent + later[begin], 0, 2);
          Message folded = sent[senders[begin]];
          for (std::uint64_t at = begin + 1; at < end; ++at) {
            __builtin_prefetch(sent + later[at], 0, 2);
            folded = program_.combine(folded, sent[senders[at]]);
          }
          add(messages, folded);
          continue;
        }
      }
      for (std::uint64_t at = begin; at < end; ++at) {
        __builtin_prefetch(sent + later[at], 0, 2);
        if (pulled.has(senders[at]) && !run.all.is_dead(at)) add(messages, sent[senders[at]]);
      }
    }
  }

  // The group's direct messages by receiver, each receiver's in the order of their senders.
  Inbox collect(std::size_t group, Vertex& working_on) {
    std::vector<Inbox*> bags;
    std::size_t count = 0;
    for (auto& sender : state_.groups) {
      auto& outbox = state_.previous_outbox(sender);
      if (!outbox.is_used || outbox.direct.empty()) continue;
      count += bags.emplace_back(&outbox.direct[group])->size();
    }
    const auto for_each_letter = [&](auto each) {
      for (Inbox* bag : bags) std::ranges::for_each(*bag, each);
    };
    Inbox inbox;
    const std::uint32_t size = state_.group_size();
    if (count * 16 < size) {
      for_each_letter([&](auto& letter) { inbox.push_back(std::move(letter)); });
      std::ranges::stable_sort(inbox, {}, &Envelope<Message>::vertex);
    } else if constexpr (Combines<P>) {
      constexpr std::uint32_t none = Vertex().number;
      inbox.resize(size, {none, Message()});
      for_each_letter([&](auto& letter) {
        auto& slot = inbox[letter.vertex & (size - 1)];
        working_on = {letter.vertex};
        slot.message = slot.vertex == none ? std::move(letter.message)
                                           : Message(program_.combine(slot.message, letter.message));
        slot.vertex = letter.vertex;
      });
      std::erase_if(inbox, [](const auto& slot) { return slot.vertex == none; });
    } else {
      std::vector<std::size_t> places(size + 1);
      for_each_letter([&](const auto& letter) { ++places[(letter.vertex & (size - 1)) + 1]; });
      std::partial_sum(places.begin(), places.end(), places.begin());
      inbox.resize(count);
      for_each_letter([&](auto& letter) { inbox[places[letter.vertex & (size - 1)]++] = std::move(letter); });
    }
    return inbox;
  }

  const P& program_;
  State& state_;
  const GraphView& graph_;
  const Team& team_;
  Mailroom<P, State> mailroom_;
  std::array<Pull, 2> pulls_;
  std::vector<Message> broadcasts_;
};

}  // namespace edgemill::detail
