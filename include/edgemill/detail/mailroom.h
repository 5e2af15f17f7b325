// Takes direct messages to the ranks that own their receivers. If the program combines them, a rank holds and
// sends at most one for each receiver.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "edgemill/detail/run_state.h"

namespace edgemill::detail {

template <class P>
concept Combines =
    requires(P& program, const typename P::Message& message) { program.combine(message, message); };

template <class P, class State>
class Mailroom {
 public:
  using Message = typename P::Message;
  using Letter = Envelope<Message>;

  Mailroom(const P& program, State& state) : program_(program), state_(state), trays_(state.groups.size()) {}

  // Empties these outboxes of their direct messages.
  void sort(const std::vector<Outbox<Message>*>& outboxes) {
    if (std::ranges::all_of(outboxes, [](const auto* outbox) { return outbox->direct.empty(); })) return;
    parallel_for(trays_.size(), [&](std::size_t group) {
      for (Outbox<Message>* outbox : outboxes) {
        if (outbox->direct.empty()) continue;
        for (Letter& letter : std::exchange(outbox->direct[group], {})) add(std::move(letter));
      }
    });
    for (Outbox<Message>* outbox : outboxes) outbox->direct.clear();
  }

  // Leaves in the outbox the messages for this rank's vertices, from all the ranks.
  void exchange(Outbox<Message>& outbox) {
    const Team& team = state_.input.team;
    std::vector<std::vector<Letter>> leaving(team.size());
    for (Tray& tray : trays_) {
      for (Letter& letter : empty(tray)) {
        const std::size_t owner = team.owner(letter.vertex);
        owner == team.rank() ? add(std::move(letter)) : leaving[owner].push_back(std::move(letter));
      }
    }
    team.post(leaving, [&](std::size_t, std::span<Letter> letters) {
      for (Letter& letter : letters) add(std::move(letter));
    });
    outbox.is_used = true;
    for (Tray& tray : trays_) outbox.direct.push_back(empty(tray));
  }

 private:
  // For one group of receivers.
  struct Tray {
    std::vector<Letter> letters;
    std::vector<std::uint32_t> places;  // of each receiver's letter, from 1
  };

  void add(Letter&& letter) {
    Tray& tray = trays_[letter.vertex >> state_.shift];
    if constexpr (Combines<P>) {
      tray.places.resize(state_.group_size());
      std::uint32_t& place = tray.places[state_.index_in_group({letter.vertex})];
      if (place != 0) {
        Message& held = tray.letters[place - 1].message;
        return void(held = program_.combine(held, letter.message));
      }
      place = static_cast<std::uint32_t>(tray.letters.size() + 1);
    }
    tray.letters.push_back(std::move(letter));
  }

  std::vector<Letter> empty(Tray& tray) const {
    if constexpr (Combines<P>) {
      for (const Letter& letter : tray.letters) tray.places[state_.index_in_group({letter.vertex})] = 0;
    }
    return std::exchange(tray.letters, {});
  }

  const P& program_;
  State& state_;
  std::vector<Tray> trays_;
};

}  // namespace edgemill::detail
