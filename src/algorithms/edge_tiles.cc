#include "algorithms/edge_tiles.h"

#include <numeric>

#include "core/threads.h"

namespace edgemill::algorithms {
namespace {

constexpr int source_bits = 32 - EdgeTiles::target_bits;

// Of the edges of all the vertices in a word.
traversal::Positions positions_in_word(const Layer& layer, std::size_t word) {
  const std::uint64_t candidates = layer.candidates(word);
  if (candidates == 0) return {};
  const std::size_t last = std::min<std::size_t>(word * 64 + std::bit_width(candidates), layer.limit) - 1;
  return {layer.positions(word * 64 + std::countr_zero(candidates)).begin, layer.positions(last).end};
}

}  // namespace

EdgeTiles::EdgeTiles(const Topology& in, const Team& team) {
  // Large tiles use each line of values more often, and many keep the threads evenly busy.
  const std::uint64_t enough_edges =
      std::max<std::uint64_t>(in.stored_edges() / (8 * thread_count()), 1 << 16);
  std::uint64_t edges = 0;
  for (std::size_t word = 0; word * 64 < in.vertices(); ++word) {
    if (!team.owns(word * 64)) continue;
    if (tiles_.empty() || tiles_.back().words.size() == most_words ||
        edges - tiles_.back().first_edge >= enough_edges)
      tiles_.emplace_back().first_edge = edges;
    tiles_.back().words.push_back(word);
    for (const Layer& layer : in.layers()) {
      const auto [begin, end] = positions_in_word(layer, word);
      edges += end - begin;
    }
  }
  edges_.resize(edges);
  parallel_ranges(tiles_.size(), 1, [&](std::size_t tile, std::size_t end) {
    if (tile != end) fill(tiles_[tile], in);
  });
}

// A counting sort. It leaves out the lowest bits, so that the places that it writes to fit in the cache.
// Layers are copied, or each write would make the compiler read their fields again.
void EdgeTiles::fill(Tile& tile, const Topology& in) {
  const int shift = std::clamp(static_cast<int>(std::bit_width(in.vertices() - 1)) - 14, 6, source_bits);
  std::vector<std::uint64_t> places((in.vertices() >> shift) + 2);
  std::uint64_t* const next = places.data();
  for (Layer layer : in.layers()) {
    for (const std::uint32_t word : tile.words) {
      for (auto [at, end] = positions_in_word(layer, word); at < end; ++at) {
        if (layer.is_live(at)) ++next[(layer.neighbours[at] >> shift) + 1];
      }
    }
  }
  std::partial_sum(places.begin(), places.end(), places.begin());

  std::uint32_t* const edges = edges_.data() + tile.first_edge;
  const std::size_t keys_per_band = std::size_t{1} << (source_bits - shift);
  for (std::size_t key = 0; key < places.size(); key += keys_per_band) {
    const std::uint64_t end = places[std::min(key + keys_per_band, places.size() - 1)];
    if (end > places[key])
      tile.bands.push_back({static_cast<VertexNumber>(key << shift), {edges + places[key], edges + end}});
  }

  for (Layer layer : in.layers()) {
    for (std::uint32_t index = 0; index < tile.words.size(); ++index) {
      const std::size_t word = tile.words[index];
      for (std::uint64_t rest = layer.candidates(word); rest != 0; rest &= rest - 1) {
        const std::uint32_t bit = std::countr_zero(rest);
        layer.for_each_neighbour(word * 64 + bit, [=](VertexNumber source) {
          edges[next[source >> shift]++] = source << target_bits | (index * 64 + bit);
        });
      }
    }
  }
}

void EdgeTiles::add_up(std::size_t tile, const std::int64_t* values, std::int64_t* sums) const {
  for (const Band& band : tiles_[tile].bands) {
    const std::int64_t* const of_band = values + band.first_source;
#pragma GCC unroll 4
    for (const std::uint32_t edge : band.edges)
      sums[edge % (1 << target_bits)] += of_band[edge >> target_bits];
  }
}

}  // namespace edgemill::algorithms
