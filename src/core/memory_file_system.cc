#include "core/memory_file_system.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "edgemill/error.h"

namespace edgemill {
namespace {

using Path = std::filesystem::path;
using Bytes = std::vector<std::byte>;

class MemoryFile final : public File {
 public:
  struct Contents {
    std::mutex mutex;
    std::shared_ptr<Bytes> bytes = std::make_shared<Bytes>();
  };

  explicit MemoryFile(std::shared_ptr<Contents> contents) : contents_(std::move(contents)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> buffer) override {
    const std::scoped_lock lock(contents_->mutex);
    const Bytes& bytes = *contents_->bytes;
    const auto rest = std::span(bytes).subspan(std::min<std::size_t>(offset, bytes.size()));
    return std::ranges::copy(rest.first(std::min(rest.size(), buffer.size())), buffer.begin()).out -
           buffer.begin();
  }

  void write(std::int64_t offset, std::span<const std::byte> bytes) override {
    const std::scoped_lock lock(contents_->mutex);
    resize(std::max(contents_->bytes->size(), offset + bytes.size()));
    std::ranges::copy(bytes, contents_->bytes->begin() + offset);
  }

  std::int64_t size() override {
    const std::scoped_lock lock(contents_->mutex);
    return std::ssize(*contents_->bytes);
  }

  void truncate(std::int64_t size) override {
    const std::scoped_lock lock(contents_->mutex);
    resize(size);
  }

  void sync() override {}

  std::shared_ptr<const std::byte> map(std::int64_t offset, std::int64_t /*length*/) override {
    const std::scoped_lock lock(contents_->mutex);
    return {contents_->bytes, contents_->bytes->data() + offset};
  }

  bool try_lock(std::int64_t /*offset*/, std::int64_t /*length*/, Lock /*lock*/) override { return true; }

 private:
  // Growing moves to a new vector, since views of the old one may be in use.
  void resize(std::size_t size) {
    if (size > contents_->bytes->capacity()) {
      const auto larger = std::make_shared<Bytes>();
      larger->reserve(2 * size);
      larger->assign(contents_->bytes->begin(), contents_->bytes->end());
      contents_->bytes = larger;
    }
    contents_->bytes->resize(size);
  }

  std::shared_ptr<Contents> contents_;
};

class MemoryFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> open(const Path& path, OpenMode mode) override {
    const std::scoped_lock lock(mutex_);
    const auto empty = std::make_shared<MemoryFile::Contents>();
    if (mode == OpenMode::scratch) return std::make_unique<MemoryFile>(empty);
    if (mode != OpenMode::create && !entries_.contains(normal(path))) {
      throw IoError(Problem{.file = path, .what = "cannot open: there is no such file"});
    }
    return std::make_unique<MemoryFile>(entries_.try_emplace(normal(path), empty).first->second);
  }

  bool exists(const Path& path) override {
    const std::scoped_lock lock(mutex_);
    return entries_.contains(normal(path));
  }

  bool is_writable(const Path& /*path*/) override { return true; }

  std::vector<std::string> list(const Path& folder) override {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> names;
    for (const auto& [path, contents] : entries_) {
      if (path.has_filename() && path.parent_path() == normal(folder)) names.push_back(path.filename());
    }
    return names;
  }

  void make_folder(const Path& folder) override {
    const std::scoped_lock lock(mutex_);
    entries_.try_emplace(normal(folder));
  }

  void remove(const Path& file) override {
    const std::scoped_lock lock(mutex_);
    entries_.erase(normal(file));
  }

  void sync_folder(const Path& /*folder*/) override {}

 private:
  static Path normal(const Path& path) { return (path / ".").lexically_normal().parent_path(); }

  std::mutex mutex_;
  std::map<Path, std::shared_ptr<MemoryFile::Contents>> entries_ = {{"/", nullptr}};  // null: a folder
};

}  // namespace

std::shared_ptr<FileSystem> make_memory_file_system() { return std::make_shared<MemoryFileSystem>(); }

}  // namespace edgemill
