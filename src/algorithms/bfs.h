#pragma once

#include <stop_token>

#include "traversal/topology.h"

namespace edgemill::algorithms {

inline constexpr std::int32_t unreached = -1;

// The fewest hops from the source to each vertex. `backward` holds the same edges as `forward`, reversed.
LargeVector<std::int32_t> bfs(const traversal::Topology& forward, const traversal::Topology& backward,
                              traversal::VertexNumber source, const std::stop_token& stop);

}  // namespace edgemill::algorithms
