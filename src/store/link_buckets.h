// Buckets of links in a scratch file.
#pragma once

#include "store/link_file.h"

namespace edgemill::store {

struct Bucket {
  VertexNumber first_vertex;
  std::uint64_t vertices;
  std::uint64_t start;  // in links
  std::uint64_t count;
};

// The order of a bucket's links, as a number.
struct LinkKey {
  LinkKey(const Bucket& bucket, std::uint64_t all_vertices)
      : first(bucket.first_vertex), scale(std::bit_ceil(all_vertices)) {}

  std::uint64_t operator()(const Link& link) const { return (link.vertex - first) * scale + link.neighbour; }

  VertexNumber first;
  std::uint64_t scale;
};

// Appends links to many places in a file, through a buffer for each.
class FileDealer {
 public:
  FileDealer(const LinkFile& file, std::vector<std::uint64_t> starts, std::int64_t memory);

  void add(std::size_t bucket, Link link) {
    Link* place = &buffers_[bucket * capacity_ + filled_[bucket]];
    *place = link;
    __builtin_prefetch(place + 6, 1);
    if (++filled_[bucket] == capacity_) flush(bucket);
  }
  void finish();

 private:
  void flush(std::size_t bucket);

  const LinkFile& file_;
  std::vector<std::uint64_t> next_;
  std::size_t capacity_;
  LargeVector<Link> buffers_;
  std::vector<std::uint32_t> filled_;
};

// Divides the buckets that a hub has made too large to hold, by dealing their links again into the file's
// other half.
struct BucketDivider {
  const LinkFile& file;
  const EdgeList& edges;
  std::uint64_t most_links;
  std::int64_t memory;
  const std::stop_token& stop;

  void divide(const Bucket& bucket, std::vector<Bucket>& pieces) const;
};

}  // namespace edgemill::store
