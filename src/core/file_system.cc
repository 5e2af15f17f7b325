#include "core/file_system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include "edgemill/error.h"

namespace edgemill {
namespace {

using Path = std::filesystem::path;

[[noreturn]] void fail(const Path& path, std::string_view action, int code = errno) {
  Problem problem{.file = path.string(),
                  .what = fmt::format("cannot {}: {}", action, std::generic_category().message(code))};
  if (code == ENOSPC || code == EDQUOT)
    problem.fix = "free some space on that disk and run the command again";
  if (code == EFBIG) problem.fix = "raise the limit on file size (ulimit -f) and run the command again";
  if (code == ENOMEM)
    problem.fix =
        "a process may map only so many files: raise vm.max_map_count, or compact, or use fewer shards";
  if (code == EACCES || code == EROFS) problem.fix = "check the permissions, or choose another folder";
  throw IoError(std::move(problem));
}

// Repeats a system call that a signal interrupted.
template <class Call>
auto checked(const Path& path, std::string_view action, Call call) {
  while (true) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) fail(path, action);
  }
}

std::int64_t page_bytes() { return sysconf(_SC_PAGESIZE); }

class LocalFile final : public File {
 public:
  LocalFile(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  LocalFile(const LocalFile&) = delete;
  LocalFile& operator=(const LocalFile&) = delete;
  ~LocalFile() override { close(descriptor_); }

  std::size_t read(std::int64_t offset, std::span<std::byte> buffer) override {
    std::size_t done = 0;
    while (done < buffer.size()) {
      const auto count = checked(
          path_, "read", [&] { return pread(descriptor_, &buffer[done], buffer.size() - done, offset); });
      if (count == 0) break;
      done += count;
      offset += count;
    }
    return done;
  }

  void write(std::int64_t offset, std::span<const std::byte> bytes) override {
    while (!bytes.empty()) {
      const auto count =
          checked(path_, "write", [&] { return pwrite(descriptor_, bytes.data(), bytes.size(), offset); });
      bytes = bytes.subspan(count);
      offset += count;
    }
  }

  std::int64_t size() override {
    struct stat status{};
    checked(path_, "find the size", [&] { return fstat(descriptor_, &status); });
    return status.st_size;
  }

  void truncate(std::int64_t size) override {
    checked(path_, "truncate", [&] { return ftruncate(descriptor_, size); });
  }

  void sync() override {
    checked(path_, "write to the disk", [&] { return fdatasync(descriptor_); });
  }

  void start_sync(std::int64_t offset, std::int64_t length) override {
    sync_file_range(descriptor_, offset, length, SYNC_FILE_RANGE_WRITE);
  }

  std::shared_ptr<const std::byte> map(std::int64_t offset, std::int64_t length) override {
    const std::int64_t lead = offset % page_bytes();
    const std::size_t bytes = std::max<std::int64_t>(lead + length, 1);
    void* start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, descriptor_, offset - lead);
    if (start == MAP_FAILED) fail(path_, "map into memory");
    return {static_cast<const std::byte*>(start) + lead, [=](const std::byte*) { munmap(start, bytes); }};
  }

  // Locks of an open file description, unlike POSIX ones, also hold between the threads of one process.
  bool try_lock(std::int64_t offset, std::int64_t length, Lock lock) override {
    const int type = lock == Lock::none ? F_UNLCK : lock == Lock::shared ? F_RDLCK : F_WRLCK;
    struct flock range{
        .l_type = static_cast<short>(type), .l_whence = SEEK_SET, .l_start = offset, .l_len = length};
    if (fcntl(descriptor_, F_OFD_SETLK, &range) == 0) return true;
    if (errno == EAGAIN || errno == EACCES) return false;
    fail(path_, "lock");
  }

 private:
  Path path_;
  int descriptor_;
};

class LocalFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> open(const Path& path, OpenMode mode) override {
    if (mode == OpenMode::scratch) {
      std::string name = path / "scratch-XXXXXX";
      const int descriptor = checked(path, "create a file", [&] { return mkostemp(name.data(), O_CLOEXEC); });
      unlink(name.c_str());
      return std::make_unique<LocalFile>(path, descriptor);
    }
    const int flags = mode == OpenMode::read     ? O_RDONLY
                      : mode == OpenMode::update ? O_RDWR
                                                 : O_RDWR | O_CREAT;
    return std::make_unique<LocalFile>(
        path, checked(path, "open", [&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); }));
  }

  bool exists(const Path& path) override {
    if (access(path.c_str(), F_OK) == 0) return true;
    if (errno == ENOENT || errno == ENOTDIR) return false;
    fail(path, "look for it");
  }

  bool is_writable(const Path& path) override { return access(path.c_str(), W_OK) == 0; }

  std::vector<std::string> list(const Path& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error) fail(folder, "list the folder", error.value());
    return names;
  }

  void make_folder(const Path& folder) override {
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) fail(folder, "create the folder");
  }

  void remove(const Path& file) override {
    if (unlink(file.c_str()) != 0 && errno != ENOENT) fail(file, "remove");
  }

  void sync_folder(const Path& folder) override {
    const int descriptor =
        checked(folder, "open", [&] { return ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); });
    const LocalFile closer(folder, descriptor);
    checked(folder, "write to the disk", [&] { return fsync(descriptor); });
  }

  void release(std::span<const std::byte> mapped) override {
    const auto lead = reinterpret_cast<std::uintptr_t>(mapped.data()) % page_bytes();
    madvise(const_cast<std::byte*>(mapped.data()) - lead, lead + mapped.size(), MADV_DONTNEED);
  }
};

}  // namespace

FileSystem& local_file_system() {
  static LocalFileSystem system;
  return system;
}

}  // namespace edgemill
