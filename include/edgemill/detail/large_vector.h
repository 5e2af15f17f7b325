#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

namespace edgemill::detail {

// Backs large arrays with huge pages, which makes both their first touch and random access cheaper.
template <class T>
struct LargeAllocator {
  using value_type = T;
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  LargeAllocator() = default;
  template <class U>
  explicit LargeAllocator(const LargeAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    if (count * sizeof(T) < huge_page) return std::allocator<T>().allocate(count);
    void* start = mmap(nullptr, rounded(count), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    madvise(start, rounded(count), MADV_HUGEPAGE);
    return static_cast<T*>(start);
  }

  void deallocate(T* start, std::size_t count) {
    if (count * sizeof(T) < huge_page) return std::allocator<T>().deallocate(start, count);
    munmap(start, rounded(count));
  }

  template <class U>
  void construct(U* place) {
    new (place) U;
  }

  bool operator==(const LargeAllocator&) const = default;

 private:
  static std::size_t rounded(std::size_t count) {
    return (count * sizeof(T) + huge_page - 1) & ~(huge_page - 1);
  }
};

// Unlike std::vector, it leaves new elements uninitialised unless it is given a value.
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace edgemill::detail
