// The local file system, but for an operation that fails on request, and with a record of what would
// survive a power cut.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/file_system.h"
#include "edgemill/error.h"

namespace edgemill::test {

class FaultyFileSystem final : public FileSystem {
 public:
  using Path = std::filesystem::path;

  // Everything that is in `root` now counts as durable.
  explicit FaultyFileSystem(const Path& root) : root_(normal(root)), top_(adopt(root_)) {}

  // Called before each operation with its number, from 0, and its name. True makes the operation fail.
  std::function<bool(int, std::string_view)> fails;

  int operations() const { return operations_; }

  // Writes what a power cut would leave of `root`: synced contents under synced names. The flags keep
  // unsynced ones as well, since a disk may write either without being asked.
  void write_survivors(const Path& folder, bool all_contents = false, bool all_names = false) const {
    write_survivor(*top_, folder, all_contents, all_names);
  }

  std::unique_ptr<File> open(const Path& path, OpenMode mode) override {
    const auto lock = step("open");
    auto file = local_.open(path, mode);
    auto node = mode == OpenMode::scratch ? std::make_shared<Node>() : find_or_add(path, false);
    return std::make_unique<FaultyFile>(*this, std::move(file), std::move(node));
  }
  bool exists(const Path& path) override { return step("exists"), local_.exists(path); }
  bool is_writable(const Path& path) override { return local_.is_writable(path); }
  std::vector<std::string> list(const Path& folder) override { return step("list"), local_.list(folder); }
  void make_folder(const Path& folder) override {
    const auto lock = step("make_folder");
    local_.make_folder(folder);
    find_or_add(folder, true);
  }
  void remove(const Path& file) override {
    const auto lock = step("remove");
    local_.remove(file);
    find_or_add(file.parent_path(), true)->entries.erase(file.filename());
  }
  void sync_folder(const Path& folder) override {
    const auto lock = step("sync_folder");
    const auto node = find_or_add(folder, true);
    node->synced_entries = node->entries;
  }

 private:
  struct Node {
    bool is_folder = false;
    std::string bytes;
    std::string synced_bytes;
    std::map<std::string, std::shared_ptr<Node>> entries;
    std::map<std::string, std::shared_ptr<Node>> synced_entries;
  };

  class FaultyFile final : public File {
   public:
    FaultyFile(FaultyFileSystem& system, std::unique_ptr<File> file, std::shared_ptr<Node> node)
        : system_(system), file_(std::move(file)), node_(std::move(node)) {}

    std::size_t read(std::int64_t offset, std::span<std::byte> buffer) override {
      return system_.step("read"), file_->read(offset, buffer);
    }
    void write(std::int64_t offset, std::span<const std::byte> bytes) override {
      const auto put = [&](std::span<const std::byte> piece) {
        file_->write(offset, piece);
        node_->bytes.resize(std::max(node_->bytes.size(), offset + piece.size()));
        node_->bytes.replace(offset, piece.size(), reinterpret_cast<const char*>(piece.data()), piece.size());
      };
      // A write that fails is torn.
      const auto lock = system_.step("write", [&] { put(bytes.first(bytes.size() / 2)); });
      put(bytes);
    }
    std::int64_t size() override { return system_.step("size"), file_->size(); }
    void truncate(std::int64_t size) override {
      const auto lock = system_.step("truncate");
      file_->truncate(size);
      node_->bytes.resize(size);
    }
    void sync() override {
      const auto lock = system_.step("sync");
      node_->synced_bytes = node_->bytes;
    }
    std::shared_ptr<const std::byte> map(std::int64_t offset, std::int64_t length) override {
      return system_.step("map"), file_->map(offset, length);
    }
    bool try_lock(std::int64_t offset, std::int64_t length, Lock lock) override {
      return system_.step("lock"), file_->try_lock(offset, length, lock);
    }

   private:
    FaultyFileSystem& system_;
    std::unique_ptr<File> file_;
    std::shared_ptr<Node> node_;
  };

  static Path normal(const Path& path) { return (path / ".").lexically_normal().parent_path(); }

  static std::shared_ptr<Node> adopt(const Path& path) {
    auto node = std::make_shared<Node>(std::filesystem::is_directory(path));
    if (node->is_folder) {
      for (const auto& entry : std::filesystem::directory_iterator(path)) {
        node->entries[entry.path().filename()] = adopt(entry.path());
      }
    } else {
      std::ifstream file(path, std::ios::binary);
      node->bytes.assign(std::istreambuf_iterator<char>(file), {});
    }
    node->synced_bytes = node->bytes;
    node->synced_entries = node->entries;
    return node;
  }

  static void write_survivor(const Node& node, const Path& path, bool all_contents, bool all_names) {
    if (!node.is_folder) {
      std::ofstream(path, std::ios::binary) << (all_contents ? node.bytes : node.synced_bytes);
      return;
    }
    std::filesystem::create_directories(path);
    for (const auto& [name, entry] : all_names ? node.entries : node.synced_entries) {
      write_survivor(*entry, path / name, all_contents, all_names);
    }
  }

  std::shared_ptr<Node> find_or_add(const Path& path, bool is_folder) {
    if (normal(path) == root_) return top_;
    auto& entry = find_or_add(normal(path).parent_path(), true)->entries[normal(path).filename()];
    if (!entry) entry = std::make_shared<Node>(is_folder);
    return entry;
  }

  std::unique_lock<std::mutex> step(std::string_view name, const std::function<void()>& on_failure = {}) {
    std::unique_lock lock(mutex_);
    if (const int number = operations_++; !fails || !fails(number, name)) return lock;
    if (on_failure) on_failure();
    throw IoError(Problem{.what = "injected failure of " + std::string(name)});
  }

  FileSystem& local_ = local_file_system();
  Path root_;
  std::shared_ptr<Node> top_;
  std::mutex mutex_;
  int operations_ = 0;
};

}  // namespace edgemill::test
