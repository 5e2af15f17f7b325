#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace edgemill::test {

// Random choices that are the same for a seed with any standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int below(std::size_t limit) { return static_cast<int>(engine_() % limit); }
  int between(int least, int most) { return least + below(most - least + 1); }
  bool percent(int chance) { return below(100) < chance; }
  // Low numbers come far more often, which makes hubs.
  int skewed(std::size_t limit) { return below(below(below(limit) + 1) + 1); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace edgemill::test
