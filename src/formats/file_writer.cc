#include "formats/file_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <random>
#include <utility>

#include <arrow/result.h>
#include <fmt/format.h>

#include "edgemill/error.h"

namespace edgemill {
namespace {

namespace fs = std::filesystem;

// The regular file, present or not, that the path leads to. A name for an open descriptor, such as
// /dev/fd/3, leads to none: replacing the file behind it would cut off whoever holds it open.
std::optional<fs::path> replaceable_file(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links; ++links) {
    std::error_code error;
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path(), error);
    if (error || folder.string().starts_with("/proc/") || folder == "/dev/fd") break;
    const fs::file_status status = fs::symlink_status(path, error);
    if (fs::is_regular_file(status) || status.type() == fs::file_type::not_found)
      return folder / path.filename();
    if (!fs::is_symlink(status)) break;
    path = folder / fs::read_symlink(path, error);
  }
  return std::nullopt;
}

std::string write_failure() { return fmt::format("cannot write: {}", std::strerror(errno)); }

}  // namespace

FileWriter::FileWriter(const fs::path& path, std::stop_token stop)
    : name_(path.string()), stop_(std::move(stop)) {
  if (path.empty() || path == "-" || path == "/dev/stdout") {
    name_ = "standard output";
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (const auto target = replaceable_file(path)) {
    target_ = *target;
    draft_ = target_.parent_path() / fmt::format(".edgemill-{:08x}.partial", std::random_device()());
    struct stat old = {};
    const bool exists = stat(target_.c_str(), &old) == 0;
    if (exists && access(target_.c_str(), W_OK) != 0) fail();
    descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (exists && descriptor_ >= 0) fchmod(descriptor_, old.st_mode & 0777);
  } else {
    descriptor_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  }
  if (descriptor_ < 0) fail();
}

FileWriter::~FileWriter() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

bool FileWriter::is_terminal() const { return isatty(descriptor_) == 1; }

arrow::Status FileWriter::Write(const void* data, std::int64_t size) {
  for (std::int64_t done = 0; done < size;) {
    if (stop_.stop_requested()) return arrow::Status::Cancelled("interrupted");
    const ssize_t count = write(descriptor_, static_cast<const char*>(data) + done, size - done);
    if (count < 0 && errno != EINTR) return arrow::Status::IOError(write_failure());
    if (count > 0) done += count;
  }
  written_ += size;
  return arrow::Status::OK();
}

void FileWriter::commit() {
  if (!draft_.empty() && fsync(descriptor_) != 0) fail();
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (!draft_.empty() && rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
}

void FileWriter::fail() const {
  if (stop_.stop_requested()) throw Cancelled();
  std::string what = write_failure();
  throw IoError(Problem{.file = name_, .what = std::move(what)});
}

}  // namespace edgemill
