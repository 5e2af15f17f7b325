// A segment is an immutable run of bytes in a file, followed by a checksum for each of its blocks.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "store/folder.h"

namespace edgemill::store {

inline constexpr std::int64_t checksum_block_bytes = 64 << 10;
inline constexpr std::int64_t segment_alignment = 64;

std::uint64_t checksum(std::span<const std::byte> bytes);

struct SegmentRef {
  std::string file;
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
  std::uint64_t checksum = 0;  // of the block checksums

  std::int64_t blocks() const { return (bytes + checksum_block_bytes - 1) / checksum_block_bytes; }
  std::int64_t padded_bytes() const { return (bytes + 7) / 8 * 8; }
  std::int64_t stored_bytes() const { return padded_bytes() + blocks() * 8; }
};

// Maps its bytes on first use and checks each block once, when it is first asked for. Thread-safe.
class Segment {
 public:
  Segment(const Folder& folder, SegmentRef ref);

  const SegmentRef& ref() const { return ref_; }
  const std::filesystem::path& path() const { return path_; }

  // Not yet checked: pass a range to check() before trusting it.
  std::span<const std::byte> unchecked() const;
  std::span<const std::byte> check(std::span<const std::byte> range) const {
    if (!all_checked_.load(std::memory_order_relaxed) && !range.empty()) check_blocks(range);
    return range;
  }
  void check_all() const;
  // The same, even for blocks that have passed before.
  void check_again() const;
  // Maps it now. Damage is left for the first read to report.
  void pin() const;

  // The whole segment, checked, as `count` values.
  template <class T>
  std::span<const T> array(std::uint64_t count) const {
    if (count * sizeof(T) != static_cast<std::uint64_t>(ref_.bytes))
      throw_damaged(path_, "wrong array length");
    check_all();
    return {reinterpret_cast<const T*>(unchecked().data()), count};
  }

  // The same, with as many as it has.
  template <class T>
  std::span<const T> array() const {
    return array<T>(ref_.bytes / sizeof(T));
  }

  void release(std::span<const std::byte> range) const { files_->release(range); }

 private:
  void map() const;
  void check_block(std::int64_t block) const;
  void check_blocks(std::span<const std::byte> range) const;

  FileSystem* files_;
  std::filesystem::path path_;
  SegmentRef ref_;
  mutable std::mutex mapping_;
  mutable std::shared_ptr<const std::byte> mapped_;
  mutable std::atomic<const std::byte*> start_ = nullptr;
  mutable std::vector<std::atomic<bool>> checked_;
  mutable std::atomic<bool> all_checked_ = false;
};

}  // namespace edgemill::store
