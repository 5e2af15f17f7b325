#include "store/segment_writer.h"

#include <random>

#include <fmt/format.h>

namespace edgemill::store {
namespace {

constexpr std::size_t own_file_bytes = 512 << 10;
// Written so, Linux caches them as huge pages, and random reads of a mapping miss the TLB far less.
constexpr std::size_t buffer_bytes = 2 << 20;
// The disk works while the load does, instead of after it.
constexpr std::int64_t sync_step_bytes = 8 << 20;

}  // namespace

// The random part keeps these names apart from those of tasks, and of failed attempts, at the same version.
StagedFiles::StagedFiles(Folder folder, std::int64_t version)
    : folder_(std::move(folder)),
      prefix_(fmt::format("{:06}-{:08x}{:08x}", version, std::random_device()(), std::random_device()())) {}

StagedFiles::~StagedFiles() {
  if (kept_) return;
  for (const std::string& name : names_) {
    try {
      folder_.files->remove(folder_.segments() / name);
    } catch (const Error&) {
      break;  // The next writer removes the rest.
    }
  }
}

void StagedFiles::adopt(const SegmentRef& segment) {
  const std::scoped_lock lock(mutex_);
  if (adopted_.insert(segment.file).second) names_.push_back(segment.file);
}

std::unique_ptr<File> StagedFiles::scratch_file() const {
  return folder_.files->open(folder_.segments(), OpenMode::scratch);
}

std::pair<std::string, std::unique_ptr<File>> StagedFiles::create(std::string_view suffix) {
  const std::scoped_lock lock(mutex_);
  names_.push_back(fmt::format("{}-{}{}", prefix_, names_.size(), suffix));
  return {names_.back(), folder_.files->open(folder_.segments() / names_.back(), OpenMode::create)};
}

void StagedFiles::append_to_delta(std::span<const std::byte> bytes, SegmentRef& ref) {
  const std::scoped_lock lock(mutex_);
  if (!delta_) std::tie(delta_name_, delta_) = create(".delta");
  ref.file = delta_name_;
  ref.offset = delta_bytes_;
  delta_->write(delta_bytes_, bytes);
  delta_bytes_ += std::ssize(bytes);
}

std::vector<std::string> StagedFiles::sync() {
  const std::scoped_lock lock(mutex_);
  if (delta_) delta_->sync();
  for (const std::string& name : names_) {
    if (name != delta_name_) folder_.files->open(folder_.segments() / name, OpenMode::update)->sync();
  }
  if (!names_.empty()) folder_.files->sync_folder(folder_.segments());
  return names_;
}

void SegmentWriter::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const auto piece = bytes.first(std::min(bytes.size(), buffer_bytes - buffer_.size()));
    buffer_.insert(buffer_.end(), piece.begin(), piece.end());
    bytes = bytes.subspan(piece.size());
    if (buffer_.size() == buffer_bytes) {
      add_checksums(buffer_);
      write_buffer();
    }
  }
}

void SegmentWriter::add_checksums(std::span<const std::byte> blocks) {
  for (std::size_t at = 0; at < blocks.size(); at += checksum_block_bytes) {
    checksums_.push_back(
        checksum(blocks.subspan(at, std::min<std::size_t>(checksum_block_bytes, blocks.size() - at))));
  }
}

void SegmentWriter::write_buffer() {
  if (!file_) std::tie(name_, file_) = files_.create(".segment");
  file_->write(written_, buffer_);
  written_ += std::ssize(buffer_);
  buffer_.clear();
  if (written_ - sync_started_ >= sync_step_bytes) {
    file_->start_sync(sync_started_, written_ - sync_started_);
    sync_started_ = written_;
  }
}

SegmentRef SegmentWriter::finish() {
  add_checksums(buffer_);
  const auto trailer = std::as_bytes(std::span(checksums_));
  SegmentRef ref{.bytes = bytes(), .checksum = checksum(trailer)};
  buffer_.resize(ref.padded_bytes() - written_);
  buffer_.insert(buffer_.end(), trailer.begin(), trailer.end());
  if (ref.bytes >= static_cast<std::int64_t>(own_file_bytes)) {
    write_buffer();
    ref.file = name_;
    file_->start_sync(sync_started_, written_ - sync_started_);
    file_.reset();
  } else {
    buffer_.resize((buffer_.size() + segment_alignment - 1) / segment_alignment * segment_alignment);
    files_.append_to_delta(buffer_, ref);
  }
  return ref;
}

}  // namespace edgemill::store
