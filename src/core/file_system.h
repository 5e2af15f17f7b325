// The seam through which the store does all its I/O, the catalog's included. Failures throw IoError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace edgemill {

enum class Lock { none, shared, exclusive };

// An open file. Safe to use from several threads.
class File {
 public:
  virtual ~File() = default;

  // Fills the buffer, or less of it at the end of the file.
  virtual std::size_t read(std::int64_t offset, std::span<std::byte> buffer) = 0;
  virtual void write(std::int64_t offset, std::span<const std::byte> bytes) = 0;
  virtual std::int64_t size() = 0;
  virtual void truncate(std::int64_t size) = 0;
  // Makes the contents durable. The file's name is durable only once its folder is synced.
  virtual void sync() = 0;
  // A hint to start writing a range out now, so that sync() has less to wait for.
  virtual void start_sync(std::int64_t /*offset*/, std::int64_t /*length*/) {}
  // A read-only view of a range that exists. It outlives the File.
  virtual std::shared_ptr<const std::byte> map(std::int64_t offset, std::int64_t length) = 0;
  // Sets this File's lock on a byte range, or returns false at once if another File's lock is in the way.
  // Locks end with the File, or with its process.
  virtual bool try_lock(std::int64_t offset, std::int64_t length, Lock lock) = 0;
};

enum class OpenMode {
  read,
  update,   // an existing file, to read and write
  create,   // the same, made empty if it is absent
  scratch,  // the path is a folder; the file has no name and vanishes when closed
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual std::unique_ptr<File> open(const std::filesystem::path& path, OpenMode mode) = 0;
  virtual bool exists(const std::filesystem::path& path) = 0;
  virtual bool is_writable(const std::filesystem::path& path) = 0;
  virtual std::vector<std::string> list(const std::filesystem::path& folder) = 0;
  // The parent must exist. An existing folder is no error, nor is removing what is absent.
  virtual void make_folder(const std::filesystem::path& folder) = 0;
  virtual void remove(const std::filesystem::path& file) = 0;
  virtual void sync_folder(const std::filesystem::path& folder) = 0;
  // A hint that a range given by File::map need not stay resident. It remains readable.
  virtual void release(std::span<const std::byte> /*mapped*/) {}
};

FileSystem& local_file_system();

}  // namespace edgemill
