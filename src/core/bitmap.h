#pragma once

#include <algorithm>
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
  // Adds `n` and returns true, unless it is there. Any number of threads may call this.
  bool claim(std::uint64_t n) {
    const std::atomic_ref word(words_[n / 64]);
    return (word.load(std::memory_order_relaxed) & bit(n)) == 0 &&
           (word.fetch_or(bit(n), std::memory_order_relaxed) & bit(n)) == 0;
  }
  void remove(std::uint64_t n) { words_[n / 64] &= ~bit(n); }

  void add_range(std::uint64_t begin, std::uint64_t end) {
    for (; begin < end && begin % 64 != 0; ++begin) add(begin);
    for (; begin + 64 <= end; begin += 64) words_[begin / 64] = ~std::uint64_t{0};
    for (; begin < end; ++begin) add(begin);
  }

  void grow(std::uint64_t size) {
    size_ = std::max(size_, size);
    words_.resize((size_ + 63) / 64, 0);
  }

  // `others` must be no larger.
  void remove_all(const Bitmap& others) {
    for (std::size_t word = 0; word < others.words_.size(); ++word) words_[word] &= ~others.words_[word];
  }

  // The least member from `n` on, or size().
  std::uint64_t next(std::uint64_t n) const { return next(n, size_); }
  // The same, but `limit` for any from there on.
  std::uint64_t next(std::uint64_t n, std::uint64_t limit) const {
    for (; n < limit; n = (n / 64 + 1) * 64) {
      const std::uint64_t rest = words_[n / 64] >> (n % 64);
      if (rest != 0) return std::min(limit, n + std::countr_zero(rest));
    }
    return limit;
  }

  std::uint64_t count() const {
    std::uint64_t total = 0;
    for (const std::uint64_t word : words_) total += std::popcount(word);
    return total;
  }

  std::uint64_t count(std::uint64_t begin, std::uint64_t end) const {
    std::uint64_t total = 0;
    for (; begin < end; begin = (begin / 64 + 1) * 64) {
      std::uint64_t word = words_[begin / 64] >> (begin % 64);
      if (end - begin < 64) word &= bit(end - begin) - 1;
      total += std::popcount(word);
    }
    return total;
  }

  template <class Each>
  void for_each(Each each) const {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t rest = words_[word]; rest != 0; rest &= rest - 1)
        each(word * 64 + std::countr_zero(rest));
    }
  }

  std::uint64_t* words() { return words_.data(); }
  const std::uint64_t* words() const { return words_.data(); }

 private:
  static std::uint64_t bit(std::uint64_t n) { return std::uint64_t{1} << (n % 64); }

  std::uint64_t size_ = 0;
  LargeVector<std::uint64_t> words_;
};

}  // namespace edgemill
