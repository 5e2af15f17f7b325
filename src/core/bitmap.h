#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "core/large_vector.h"

namespace edgemill {

// A set of the numbers below a fixed size.
class Bitmap {
 public:
  Bitmap() = default;
  explicit Bitmap(std::uint64_t size) : size_(size), words_((size + 63) / 64, 0) {}

  std::uint64_t size() const { return size_; }
  bool contains(std::uint64_t n) const { return n < size_ && ((words_[n / 64] >> (n % 64)) & 1) != 0; }
  void add(std::uint64_t n) { words_[n / 64] |= bit(n); }
  void add_atomically(std::uint64_t n) {
    std::atomic_ref(words_[n / 64]).fetch_or(bit(n), std::memory_order_relaxed);
  }
  void remove(std::uint64_t n) { words_[n / 64] &= ~bit(n); }

  void add_range(std::uint64_t begin, std::uint64_t end) {
    for (; begin < end && begin % 64 != 0; ++begin) add(begin);
    for (; begin + 64 <= end; begin += 64) words_[begin / 64] = ~std::uint64_t{0};
    for (; begin < end; ++begin) add(begin);
  }

  // `others` must be no larger.
  void remove_all(const Bitmap& others) {
    for (std::size_t word = 0; word < others.words_.size(); ++word) words_[word] &= ~others.words_[word];
  }

  // The least member from `n` on, or size().
  std::uint64_t next(std::uint64_t n) const {
    while (n < size_) {
      if (const std::uint64_t rest = words_[n / 64] >> (n % 64); rest != 0) return n + std::countr_zero(rest);
      n = (n / 64 + 1) * 64;
    }
    return size_;
  }

  std::uint64_t count() const {
    std::uint64_t total = 0;
    for (const std::uint64_t word : words_) total += std::popcount(word);
    return total;
  }

  std::uint64_t* words() { return words_.data(); }
  const std::uint64_t* words() const { return words_.data(); }

 private:
  static std::uint64_t bit(std::uint64_t n) { return std::uint64_t{1} << (n % 64); }

  std::uint64_t size_ = 0;
  LargeVector<std::uint64_t> words_;
};

}  // namespace edgemill
