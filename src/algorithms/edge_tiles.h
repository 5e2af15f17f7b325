// A copy of the in-edges, laid out for summing a value over each vertex's in-neighbours many times.
//
// A tile has the edges that lead to so few vertices that their sums stay in the cache. Its edges are ordered
// by source, so the values are read nearly in sequence, and there is no list for each vertex whose end the
// processor would have to foresee.
//
// Y. Zhang et al., "Making caches work for graph analytics", IEEE Big Data 2017.
#pragma once

#include <span>
#include <vector>

#include "algorithms/task.h"

namespace edgemill::algorithms {

class EdgeTiles {
 public:
  // Vertices come in words of 64, as in a Bitmap, since ranks own them so.
  static constexpr int target_bits = 15;
  static constexpr std::size_t most_words = (1 << target_bits) / 64;

  // For this rank's vertices.
  EdgeTiles(const Topology& in, const Team& team);
  EdgeTiles(const EdgeTiles&) = delete;
  EdgeTiles& operator=(const EdgeTiles&) = delete;

  std::size_t size() const { return tiles_.size(); }
  std::span<const std::uint32_t> words(std::size_t tile) const { return tiles_[tile].words; }

  // Adds `values`, which are by vertex, along each edge. `sums` has 64 for each of the tile's words.
  void add_up(std::size_t tile, const std::int64_t* values, std::int64_t* sums) const;

 private:
  // Edges whose sources differ only in the bits that an edge holds.
  struct Band {
    VertexNumber first_source;
    std::span<const std::uint32_t> edges;
  };

  struct Tile {
    std::vector<std::uint32_t> words;
    std::uint64_t first_edge = 0;
    std::vector<Band> bands;
  };

  void fill(Tile& tile, const Topology& in);

  std::vector<Tile> tiles_;
  LargeVector<std::uint32_t> edges_;  // the low bits of the source, above the target's place in its tile
};

}  // namespace edgemill::algorithms
