#include "connectors/files/stored_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <fmt/format.h>
#include <xxhash.h>

#include "connectors/files/pipe.h"
#include "core/arrow_status.h"

namespace edgemill {
namespace {

constexpr std::int64_t copy_bytes = 256 << 10;
constexpr std::int64_t tail_bytes = 4096;

}  // namespace

std::string last_error() { return std::generic_category().message(errno); }

int open_descriptor(const ListedFile& file) {
  const int descriptor = file.path.empty() ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                           : open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw IoError(Problem{.file = file.shown, .what = "cannot be opened: " + last_error()});
  return descriptor;
}

SeekableFile open_file(const ListedFile& file) {
  if (file.is_pipe) return Pipe::of(file).copy();
  if (file.open_remote) return file.open_remote();
  return require(arrow::io::ReadableFile::Open(open_descriptor(file)), file.shown);
}

Spool::Spool(std::string name) : name_(std::move(name)) {
  const char* variable = std::getenv("TMPDIR");
  folder_ = variable != nullptr && *variable != '\0' ? variable : "/tmp";
  std::string path = folder_ + "/edgemill-XXXXXX";
  // Appending, since opening a reader moves the offset that they share.
  const int descriptor = mkostemp(path.data(), O_CLOEXEC | O_APPEND);
  if (descriptor < 0) throw failure();
  unlink(path.c_str());
  writer_ = require(arrow::io::FileOutputStream::Open(descriptor), name_);
}

IoError Spool::failure() const {
  return IoError(Problem{.file = name_,
                         .what = fmt::format("cannot keep a temporary copy in {}: {}", folder_, last_error()),
                         .fix = "set TMPDIR to a folder with room for it"});
}

void Spool::append(std::span<const char> bytes) {
  if (!writer_->Write(bytes.data(), std::ssize(bytes)).ok()) throw failure();
}

SeekableFile Spool::open() const {
  const int reader = fcntl(writer_->file_descriptor(), F_DUPFD_CLOEXEC, 0);
  if (reader < 0) throw failure();
  return require(arrow::io::ReadableFile::Open(reader), name_);
}

SeekableFile spool(TextInput& input, std::int64_t stored_bytes) {
  constexpr std::int64_t always_allowed = 512 << 20;
  constexpr std::int64_t best_ratio = 200;
  std::int64_t room = std::max(always_allowed, best_ratio * stored_bytes);
  Spool copy(input.name());
  std::string buffer(copy_bytes, '\0');
  while (const std::size_t count = input.read(buffer)) {
    room -= static_cast<std::int64_t>(count);
    if (room < 0) {
      throw DataError(Problem{
          .file = input.name(),
          .what = fmt::format(
              "it unpacks to more than {} MiB and {} times the stored file, and would need a temporary copy",
              always_allowed >> 20, best_ratio),
          .fix = "unpack it, and name the files in path"});
    }
    copy.append(std::span(buffer).first(count));
  }
  return copy.open();
}

RunningHash::RunningHash() : state_(XXH3_createState(), XXH3_freeState) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void RunningHash::add(std::span<const char> bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

std::string RunningHash::text() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

HashingInput::HashingInput(SeekableFile file, std::string name, std::int64_t size)
    : file_(std::move(file)), name_(std::move(name)), size_(size) {}

std::size_t HashingInput::read(std::span<char> buffer) {
  const std::int64_t count = std::min(std::ssize(buffer), size_ - offset_);
  if (count == 0) return 0;
  if (require(file_->ReadAt(offset_, count, buffer.data()), name_) < count) {
    throw IoError(Problem{.file = name_,
                          .what = "the file became shorter while it was read",
                          .fix = "run again once the program that writes it has finished"});
  }
  hash_.add(buffer.first(count));
  offset_ += count;
  const std::int64_t kept = std::min(count, tail_bytes);
  tail_.append(buffer.data() + count - kept, kept);
  tail_.erase(0, std::max<std::int64_t>(std::ssize(tail_) - tail_bytes, 0));
  return count;
}

void HashingInput::hash_up_to(std::int64_t offset) {
  offset = std::min(offset, size_);
  std::string buffer(std::clamp<std::int64_t>(offset - offset_, 0, copy_bytes), '\0');
  while (offset_ < offset) read(std::span(buffer).first(std::min(std::ssize(buffer), offset - offset_)));
}

void HashingInput::catch_up(double share) {
  hash_up_to(static_cast<std::int64_t>(share * static_cast<double>(size_)));
}

bool HashingInput::extend(std::int64_t size) {
  const std::int64_t count = std::ssize(tail_);
  if (size < offset_ || require(file_->ReadAt(offset_ - count, count), name_)->ToString() != tail_)
    return false;
  size_ = size;
  return true;
}

Position HashingInput::position() const { return {offset_, hash_.text()}; }

}  // namespace edgemill
