// Sorts edges by one end and then the other, in bounded memory.
//
// Scattering each edge straight to its place would miss the cache every time. We instead deal the edges into
// a few hundred buckets of consecutive vertices, each small enough to be radix-sorted inside the cache. The
// buckets lie in memory if they fit the budget and in a scratch file if not.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/bitmap.h"
#include "store/manifest.h"
#include "store/numbers.h"
#include "store/segment_writer.h"

namespace edgemill::store {

// An edge, seen from one of its ends.
struct Link {
  VertexNumber vertex;
  VertexNumber neighbour;
  std::uint32_t edge;
};

// Edges with rising numbers.
struct EdgeBatch {
  std::span<const VertexNumber> from;
  std::span<const VertexNumber> to;
  std::uint32_t first_edge = 0;
  std::span<const std::uint32_t> numbers;  // empty: they count up from the first
};

struct EdgeList {
  std::size_t batches = 0;
  std::function<EdgeBatch(std::size_t)> batch;  // called from any thread
  std::function<void(std::size_t)> release;     // called once a batch is used, when memory is short
  std::uint64_t edges = 0;
  std::uint64_t vertices = 0;  // every end is less than this
  Bitmap left_out;
  Sharding sharding;
  std::optional<std::uint32_t> only_shard;  // if it has all the ends that are sorted by
  bool keeps_pairs_whole = false;           // the edges between two vertices must be in one bucket
};

enum class Direction { out, in };

class LinkFile;

class LinkSorter {
 public:
  // Gets each sorted bucket, in any thread, and may change it. The steps that it returns run one at a time,
  // in the order of the buckets. A hub's links may be in several.
  using Visit = std::function<std::function<void()>(std::span<Link>)>;

  LinkSorter(StagedFiles& files, std::int64_t memory, std::stop_token stop)
      : files_(files), memory_(memory), stop_(std::move(stop)) {}

  // By shard, then vertex, then neighbour, then edge.
  void sort(const EdgeList& edges, Direction direction, const Visit& visit);

 private:
  StagedFiles& files_;
  std::int64_t memory_;
  std::stop_token stop_;
  // Both are kept between sorts, as touching new memory is slow.
  LargeVector<Link> links_;
  std::shared_ptr<LinkFile> file_;
};

}  // namespace edgemill::store
