#include "store/segment.h"

#include <cstring>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <xxhash.h>

namespace edgemill::store {

std::uint64_t checksum(std::span<const std::byte> bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Segment::Segment(const Folder& folder, SegmentRef ref)
    : files_(folder.files), path_(folder.segments() / ref.file), ref_(std::move(ref)) {}

std::span<const std::byte> Segment::unchecked() const {
  if (start_.load(std::memory_order_acquire) == nullptr) map();
  return {start_.load(std::memory_order_relaxed), static_cast<std::size_t>(ref_.bytes)};
}

void Segment::pin() const {
  try {
    unchecked();
  } catch (const DataError&) {
    return;
  }
}

void Segment::map() const {
  const std::scoped_lock lock(mapping_);
  if (mapped_) return;
  if (!files_->exists(path_)) throw_damaged(path_, "it is missing");
  const auto file = files_->open(path_, OpenMode::read);
  if (const std::int64_t size = file->size(); size < ref_.offset + ref_.stored_bytes()) {
    throw_damaged(path_, fmt::format("it is cut short at {} bytes", size));
  }
  auto mapped = file->map(ref_.offset, ref_.stored_bytes());
  if (checksum({mapped.get() + ref_.padded_bytes(), static_cast<std::size_t>(ref_.blocks() * 8)}) !=
      ref_.checksum) {
    throw_damaged(path_,
                  fmt::format("the checksums at byte {} are wrong", ref_.offset + ref_.padded_bytes()));
  }
  checked_ = std::vector<std::atomic<bool>>(ref_.blocks());
  mapped_ = std::move(mapped);
  start_.store(mapped_.get(), std::memory_order_release);
}

void Segment::check_block(std::int64_t block) const {
  if (checked_[block].load(std::memory_order_relaxed)) return;
  const std::byte* start = start_.load(std::memory_order_relaxed);
  const std::int64_t begin = block * checksum_block_bytes;
  const auto length = static_cast<std::size_t>(std::min(checksum_block_bytes, ref_.bytes - begin));
  std::uint64_t expected = 0;
  std::memcpy(&expected, start + ref_.padded_bytes() + block * 8, 8);
  if (checksum({start + begin, length}) != expected) {
    throw_damaged(path_, fmt::format("the block at byte {} fails its checksum", ref_.offset + begin));
  }
  checked_[block].store(true, std::memory_order_relaxed);
}

void Segment::check_blocks(std::span<const std::byte> range) const {
  const std::int64_t begin = range.data() - unchecked().data();
  const std::int64_t end = begin + std::ssize(range);
  if (begin < 0 || end > ref_.bytes) throw_damaged(path_, "it refers past its end");
  for (std::int64_t block = begin / checksum_block_bytes; block * checksum_block_bytes < end; ++block) {
    check_block(block);
  }
}

void Segment::check_again() const {
  unchecked();
  for (auto& is_checked : checked_) is_checked.store(false, std::memory_order_relaxed);
  all_checked_.store(false);
  check_all();
}

void Segment::check_all() const {
  if (all_checked_.load(std::memory_order_acquire)) return;
  constexpr std::int64_t blocks_per_task = 32;
  if (const auto whole = unchecked(); ref_.blocks() <= blocks_per_task) {
    check(whole);
  } else {
    // Isolated, so that a caller that holds a lock never picks up a task that wants it. The context keeps an
    // enclosing cancellation from cutting the check short.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(
          tbb::blocked_range<std::int64_t>(0, ref_.blocks(), blocks_per_task),
          [&](const auto& blocks) {
            for (auto block = blocks.begin(); block != blocks.end(); ++block) check_block(block);
          },
          context);
    });
  }
  all_checked_.store(true, std::memory_order_release);
}

}  // namespace edgemill::store
