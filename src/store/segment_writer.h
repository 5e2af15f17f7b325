#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "store/segment.h"

namespace edgemill::store {

// The files of one transaction. A large segment gets a file of its own, and all small ones share a delta
// file. Destroying it removes them, unless keep() was called. Thread-safe.
class StagedFiles {
 public:
  StagedFiles(Folder folder, std::int64_t version);
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  const Folder& folder() const { return folder_; }
  std::unique_ptr<File> scratch_file() const;
  // Makes every finished segment durable, and returns the files' names.
  std::vector<std::string> sync();
  void keep() { kept_ = true; }
  // Makes the file of a segment that a task wrote one of these.
  void adopt(const SegmentRef& segment);

 private:
  friend class SegmentWriter;

  std::pair<std::string, std::unique_ptr<File>> create(std::string_view suffix);
  void append_to_delta(std::span<const std::byte> bytes, SegmentRef& ref);

  Folder folder_;
  std::string prefix_;
  std::recursive_mutex mutex_;
  std::vector<std::string> names_;
  std::set<std::string> adopted_;
  std::string delta_name_;
  std::unique_ptr<File> delta_;
  std::int64_t delta_bytes_ = 0;
  bool kept_ = false;
};

// Writes one segment from start to end. It can be read as soon as it is finished.
class SegmentWriter {
 public:
  explicit SegmentWriter(StagedFiles& files) : files_(files) {}

  void append(std::span<const std::byte> bytes);
  template <class Values>
  void append_values(const Values& values) {
    append(std::as_bytes(std::span(values)));
  }
  std::int64_t bytes() const { return written_ + std::ssize(buffer_); }
  SegmentRef finish();

 private:
  void add_checksums(std::span<const std::byte> blocks);
  void write_buffer();

  StagedFiles& files_;
  std::string name_;
  std::unique_ptr<File> file_;
  std::vector<std::byte> buffer_;
  std::vector<std::uint64_t> checksums_;
  std::int64_t written_ = 0;
  std::int64_t sync_started_ = 0;
};

template <class Values>
SegmentRef write_segment(StagedFiles& files, const Values& values) {
  SegmentWriter writer(files);
  writer.append_values(values);
  return writer.finish();
}

}  // namespace edgemill::store
