#include "store/link_buckets.h"

#include "core/threads.h"

namespace edgemill::store {
namespace {

template <class Each>
void scan_bucket(const BucketDivider& divider, const Bucket& bucket, Each each) {
  LargeVector<Link> buffer(16 << 10);
  for (std::uint64_t done = 0; done < bucket.count; done += buffer.size()) {
    throw_if_stopped(divider.stop);
    const auto links = std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), bucket.count - done));
    divider.file.read(bucket.start + done, links);
    for (const Link link : links) each(link);
  }
}

}  // namespace

FileDealer::FileDealer(const LinkFile& file, std::vector<std::uint64_t> starts, std::int64_t memory)
    : file_(file),
      next_(std::move(starts)),
      capacity_(std::clamp<std::size_t>(memory / next_.size() / sizeof(Link), 256, 8192)),
      buffers_(next_.size() * capacity_),
      filled_(next_.size()) {}

void FileDealer::flush(std::size_t bucket) {
  const std::span full(&buffers_[bucket * capacity_], std::exchange(filled_[bucket], 0));
  file_.write(next_[bucket], full);
  next_[bucket] += full.size();
}

void FileDealer::finish() {
  for (std::size_t bucket = 0; bucket < next_.size(); ++bucket) flush(bucket);
}

void BucketDivider::divide(const Bucket& bucket, std::vector<Bucket>& pieces) const {
  constexpr int bin_bits = 14;
  if (bucket.count <= most_links) return pieces.push_back(bucket);
  const LinkKey key(bucket, edges.vertices);
  std::uint64_t least = UINT64_MAX;
  std::uint64_t greatest = 0;
  scan_bucket(*this, bucket, [&](Link link) {
    least = std::min(least, key(link));
    greatest = std::max(greatest, key(link));
  });
  if (least == greatest) {
    // Parallel edges, which are in order already.
    const std::uint64_t step = edges.keeps_pairs_whole ? bucket.count : most_links;
    for (std::uint64_t done = 0; done < bucket.count; done += step)
      pieces.push_back(
          {bucket.first_vertex, bucket.vertices, bucket.start + done, std::min(step, bucket.count - done)});
    return;
  }

  const int shift = std::max(0, static_cast<int>(std::bit_width(greatest - least)) - bin_bits);
  const auto bin_of = [&](Link link) { return (key(link) - least) >> shift; };
  std::vector<std::uint32_t> counts(std::size_t{1} << bin_bits);
  scan_bucket(*this, bucket, [&](Link link) { ++counts[bin_of(link)]; });
  // There are at least two, since the first and the last link cannot share one.
  std::vector<Bucket> smaller;
  std::vector<std::uint64_t> starts;
  std::vector<std::uint16_t> smaller_of_bin;
  const std::uint64_t target = std::max<std::uint64_t>(most_links / 8, bucket.count / 512);
  std::uint64_t next = bucket.start < edges.edges ? bucket.start + edges.edges : bucket.start - edges.edges;
  for (const std::uint64_t count : counts) {
    if (smaller.empty() || (count > 0 && smaller.back().count + count > target))
      smaller.push_back({bucket.first_vertex, bucket.vertices, starts.emplace_back(next), 0});
    smaller.back().count += count;
    next += count;
    smaller_of_bin.push_back(static_cast<std::uint16_t>(smaller.size() - 1));
  }
  {
    FileDealer dealer(file, std::move(starts), memory);
    scan_bucket(*this, bucket, [&](Link link) { dealer.add(smaller_of_bin[bin_of(link)], link); });
    dealer.finish();
  }
  for (const Bucket& each : smaller) divide(each, pieces);
}

}  // namespace edgemill::store
