// The types that variables and columns have at one point of a rule.
#pragma once

#include <map>

#include "rules/value_type.h"

namespace edgemill::rules {

struct Flow {
  struct Assigned {
    ValueType type;
    bool is_sure = true;  // on every way here; if not, the slot may still have the value that it began with

    bool operator==(const Assigned&) const = default;
  };

  std::map<int, Assigned> slots;
  bool is_reached = true;

  static Flow unreached() { return {{}, false}; }

  // Makes this the point where two ways meet.
  void join(const Flow& other) {
    if (!is_reached) *this = other;
    if (!other.is_reached) return;
    for (auto& [slot, assigned] : slots) assigned.is_sure = assigned.is_sure && other.slots.contains(slot);
    for (const auto& [slot, assigned] : other.slots) {
      Assigned& mine = slots.try_emplace(slot, Assigned{{}, false}).first->second;
      mine = {unite(mine.type, assigned.type), mine.is_sure && assigned.is_sure};
    }
  }

  bool operator==(const Flow&) const = default;
};

}  // namespace edgemill::rules
