#include "connectors/files/stored_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

#include <arrow/io/file.h>
#include <fmt/format.h>
#include <xxhash.h>

#include "core/arrow_status.h"

namespace edgemill {
namespace {

constexpr std::int64_t copy_bytes = 256 << 10;

std::string last_error() { return std::generic_category().message(errno); }

int open_descriptor(const ListedFile& file) {
  const int descriptor = file.path.empty() ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                           : open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw IoError(Problem{.file = file.shown, .what = "cannot be opened: " + last_error()});
  return descriptor;
}

class PipeInput final : public TextInput {
 public:
  explicit PipeInput(const ListedFile& file) : name_(file.shown), descriptor_(open_descriptor(file)) {}
  PipeInput(const PipeInput&) = delete;
  PipeInput& operator=(const PipeInput&) = delete;
  ~PipeInput() override { close(descriptor_); }

  const std::string& name() const override { return name_; }

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
      const ssize_t count = ::read(descriptor_, buffer.data() + filled, buffer.size() - filled);
      if (count == 0) break;
      if (count > 0) {
        filled += count;
      } else if (errno != EINTR) {
        throw IoError(Problem{.file = name_, .what = "cannot be read: " + last_error()});
      }
    }
    return filled;
  }

 private:
  std::string name_;
  int descriptor_;
};

SeekableFile open_pipe(const ListedFile& file) {
  static std::mutex mutex;
  static std::map<std::pair<dev_t, ino_t>, SeekableFile> copies;
  struct stat status{};
  if ((file.path.empty() ? fstat(STDIN_FILENO, &status) : stat(file.path.c_str(), &status)) != 0) {
    throw IoError(Problem{.file = file.shown, .what = "cannot be opened: " + last_error()});
  }
  const std::scoped_lock lock(mutex);
  const auto [place, is_first] = copies.try_emplace({status.st_dev, status.st_ino});
  if (is_first) {
    PipeInput pipe(file);
    place->second = spool(pipe);
  }
  // Reading on after a failure would pass the rest of the pipe off as all of it.
  if (!place->second) throw IoError(Problem{.file = file.shown, .what = "an earlier read of it failed"});
  return place->second;
}

}  // namespace

SeekableFile open_file(const ListedFile& file) {
  if (file.is_pipe) return open_pipe(file);
  return require(arrow::io::ReadableFile::Open(open_descriptor(file)), file.shown);
}

SeekableFile spool(TextInput& input) {
  const char* variable = std::getenv("TMPDIR");
  const std::string folder = variable != nullptr && *variable != '\0' ? variable : "/tmp";
  const auto failure = [&] {
    return IoError(
        Problem{.file = input.name(),
                .what = fmt::format("cannot keep a temporary copy in {}: {}", folder, last_error()),
                .fix = "set TMPDIR to a folder with room for it"});
  };
  std::string path = folder + "/edgemill-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw failure();
  unlink(path.c_str());
  const auto writer = require(arrow::io::FileOutputStream::Open(descriptor), input.name());
  std::string buffer(copy_bytes, '\0');
  while (const std::size_t count = input.read(buffer)) {
    if (!writer->Write(buffer.data(), static_cast<std::int64_t>(count)).ok()) throw failure();
  }
  const int reader = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (reader < 0) throw failure();
  return require(arrow::io::ReadableFile::Open(reader), input.name());
}

HashingInput::HashingInput(SeekableFile file, std::string name)
    : file_(std::move(file)),
      name_(std::move(name)),
      size_(require(file_->GetSize(), name_)),
      hash_(XXH3_createState(), XXH3_freeState) {
  if (!hash_) throw std::bad_alloc();
  XXH3_128bits_reset(hash_.get());
}

std::size_t HashingInput::read(std::span<char> buffer) {
  const std::int64_t count = std::min(std::ssize(buffer), size_ - offset_);
  if (count == 0) return 0;
  if (require(file_->ReadAt(offset_, count, buffer.data()), name_) < count) {
    throw IoError(Problem{.file = name_,
                          .what = "the file became shorter while it was read",
                          .fix = "run again once the program that writes it has finished"});
  }
  XXH3_128bits_update(hash_.get(), buffer.data(), count);
  offset_ += count;
  return count;
}

void HashingInput::catch_up(double share) {
  const auto target = std::min(size_, static_cast<std::int64_t>(share * static_cast<double>(size_)));
  std::string buffer(std::clamp<std::int64_t>(target - offset_, 0, copy_bytes), '\0');
  while (offset_ < target) read(buffer);
}

Position HashingInput::end_position() {
  catch_up(1);
  const XXH128_hash_t hash = XXH3_128bits_digest(hash_.get());
  return {offset_, fmt::format("{:016x}{:016x}", hash.high64, hash.low64)};
}

}  // namespace edgemill
