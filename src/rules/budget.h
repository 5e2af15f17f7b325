// The steps and the memory that some rows may use.
#pragma once

#include <algorithm>
#include <memory_resource>

#include "rules/value.h"

namespace edgemill::rules {

struct OverBudget {
  bool is_memory = false;
};

class Budget {
 public:
  static constexpr std::int64_t most_steps = 2'000'000;
  static constexpr std::size_t most_bytes = 64 << 20;

  // Frees every value that was made.
  void reset();

  void spend(std::int64_t steps) {
    steps_left_ -= steps;
    if (steps_left_ < 0) throw OverBudget{};
  }
  // For text that is being built elsewhere.
  void foresee(std::size_t bytes) const {
    if (bytes > bytes_left_) throw OverBudget{true};
  }

  template <class T>
  std::span<T> allocate(std::size_t count) {
    foresee(std::min(count, most_bytes + 1) * sizeof(T));
    bytes_left_ -= count * sizeof(T);
    return {static_cast<T*>(arena_.allocate(count * sizeof(T), alignof(T))), count};
  }

  std::string_view keep(std::string_view text) {
    const auto room = allocate<char>(text.size());
    std::ranges::copy(text, room.begin());
    return {room.data(), room.size()};
  }
  // A list, set or map of these items, which must last as long.
  static Value collection(Kind kind, std::span<const Value> items);
  Value keep(Kind kind, std::span<const Value> items);

  // An empty string to build text in, until the next call.
  std::string& scratch() {
    scratch_.clear();
    return scratch_;
  }

 private:
  std::pmr::monotonic_buffer_resource arena_{16 << 10};
  std::string scratch_;
  std::int64_t steps_left_ = most_steps;
  std::size_t bytes_left_ = most_bytes;
};

}  // namespace edgemill::rules
