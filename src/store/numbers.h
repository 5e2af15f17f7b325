#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace edgemill::store {

// Vertices and edges are each numbered across the whole graph, in the order of their creation.
using VertexNumber = std::uint32_t;
using EdgeNumber = std::uint64_t;

inline constexpr VertexNumber no_vertex = std::numeric_limits<VertexNumber>::max();

// The ascending numbers that a part covers: listed, or else a run from `first`.
struct Members {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  const std::uint64_t* listed = nullptr;

  std::uint64_t operator[](std::uint64_t index) const {
    return listed != nullptr ? listed[index] : first + index;
  }

  std::uint64_t count_below(std::uint64_t number) const {
    if (listed == nullptr) return std::clamp(number, first, first + count) - first;
    return std::lower_bound(listed, listed + count, number) - listed;
  }

  // The index of `number`, or -1.
  std::int64_t find(std::uint64_t number) const {
    std::uint64_t hint = 0;
    return find(number, hint);
  }

  // The same, without a search when numbers come in order and `hint` is kept between calls.
  std::int64_t find(std::uint64_t number, std::uint64_t& hint) const {
    if (listed == nullptr) return number - first < count ? static_cast<std::int64_t>(number - first) : -1;
    if (number < first || number > listed[count - 1]) return -1;
    if (hint >= count || listed[hint] < number || (hint > 0 && listed[hint - 1] >= number)) {
      hint = std::lower_bound(listed, listed + count, number) - listed;
    }
    return listed[hint] == number ? static_cast<std::int64_t>(hint++) : -1;
  }
};

}  // namespace edgemill::store
