#include "store/sqlite_vfs.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

namespace edgemill::store {
namespace {

// SQLite's own lock bytes, so that its command-line shell and we respect each other.
constexpr std::int64_t pending_byte = 0x40000000;
constexpr std::int64_t reserved_byte = pending_byte + 1;
constexpr std::int64_t shared_first = pending_byte + 2;
constexpr std::int64_t shared_bytes = 510;

struct Handle : sqlite3_file {
  SqliteVfs* owner;
  std::unique_ptr<File> file;
  std::filesystem::path path;
  bool is_journal;
  int level = SQLITE_LOCK_NONE;
};

SqliteVfs& owner_of(sqlite3_vfs* vfs) { return *static_cast<SqliteVfs*>(vfs->pAppData); }

template <class Action>
int guarded(SqliteVfs& owner, Action action) noexcept {
  try {
    return action();
  } catch (...) {
    if (!owner.failure) owner.failure = std::current_exception();
    return SQLITE_IOERR;
  }
}

template <class Action>
int with_handle(sqlite3_file* file, Action action) noexcept {
  auto& handle = *static_cast<Handle*>(file);
  return guarded(*handle.owner, [&] { return action(handle); });
}

int close_file(sqlite3_file* file) {
  static_cast<Handle*>(file)->~Handle();
  return SQLITE_OK;
}

int read_file(sqlite3_file* file, void* bytes, int count, sqlite3_int64 offset) {
  return with_handle(file, [&](Handle& handle) {
    const std::span buffer(static_cast<std::byte*>(bytes), count);
    const auto rest = buffer.subspan(handle.file->read(offset, buffer));
    std::ranges::fill(rest, std::byte{0});
    return rest.empty() ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
  });
}

int write_file(sqlite3_file* file, const void* bytes, int count, sqlite3_int64 offset) {
  return with_handle(file, [&](Handle& handle) {
    handle.file->write(offset, std::span(static_cast<const std::byte*>(bytes), count));
    return SQLITE_OK;
  });
}

int truncate_file(sqlite3_file* file, sqlite3_int64 size) {
  return with_handle(file, [&](Handle& handle) {
    handle.file->truncate(size);
    return SQLITE_OK;
  });
}

int sync_file(sqlite3_file* file, int /*flags*/) {
  return with_handle(file, [&](Handle& handle) {
    handle.file->sync();
    if (handle.is_journal && !handle.owner->journal_name_is_durable) {
      handle.owner->files.sync_folder(handle.path.parent_path());
      handle.owner->journal_name_is_durable = true;
    }
    return SQLITE_OK;
  });
}

int file_size(sqlite3_file* file, sqlite3_int64* size) {
  return with_handle(file, [&](Handle& handle) {
    *size = handle.file->size();
    return SQLITE_OK;
  });
}

bool raise_lock(File& file, int level) {
  if (level == SQLITE_LOCK_RESERVED) return file.try_lock(reserved_byte, 1, Lock::exclusive);
  // A waiting writer holds the pending byte, which keeps new readers from starving it.
  if (level == SQLITE_LOCK_EXCLUSIVE) {
    return file.try_lock(pending_byte, 1, Lock::exclusive) &&
           file.try_lock(shared_first, shared_bytes, Lock::exclusive);
  }
  if (!file.try_lock(pending_byte, 1, Lock::shared)) return false;
  const bool locked = file.try_lock(shared_first, shared_bytes, Lock::shared);
  file.try_lock(pending_byte, 1, Lock::none);
  return locked;
}

int lock_file(sqlite3_file* file, int level) {
  return with_handle(file, [&](Handle& handle) {
    if (handle.level >= level) return SQLITE_OK;
    if (!raise_lock(*handle.file, level)) return SQLITE_BUSY;
    handle.level = level;
    return SQLITE_OK;
  });
}

int unlock_file(sqlite3_file* file, int level) {
  return with_handle(file, [&](Handle& handle) {
    handle.level = std::min(handle.level, level);
    handle.file->try_lock(shared_first, shared_bytes,
                          handle.level == SQLITE_LOCK_NONE ? Lock::none : Lock::shared);
    handle.file->try_lock(pending_byte, 2, Lock::none);
    return SQLITE_OK;
  });
}

int is_reserved(sqlite3_file* file, int* reserved) {
  return with_handle(file, [&](Handle& handle) {
    const bool is_free =
        handle.level < SQLITE_LOCK_RESERVED && handle.file->try_lock(reserved_byte, 1, Lock::shared);
    if (is_free) handle.file->try_lock(reserved_byte, 1, Lock::none);
    *reserved = is_free ? 0 : 1;
    return SQLITE_OK;
  });
}

const sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = close_file,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = sync_file,
    .xFileSize = file_size,
    .xLock = lock_file,
    .xUnlock = unlock_file,
    .xCheckReservedLock = is_reserved,
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 4096; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return 0; },
};

int open_file(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* given_flags) {
  file->pMethods = nullptr;
  if (name == nullptr) return SQLITE_CANTOPEN;
  SqliteVfs& owner = owner_of(vfs);
  return guarded(owner, [&] {
    const OpenMode mode = (flags & SQLITE_OPEN_CREATE) != 0      ? OpenMode::create
                          : (flags & SQLITE_OPEN_READWRITE) != 0 ? OpenMode::update
                                                                 : OpenMode::read;
    const bool is_journal = (flags & SQLITE_OPEN_MAIN_JOURNAL) != 0;
    if (is_journal && !owner.files.exists(name)) owner.journal_name_is_durable = false;
    auto opened = owner.files.open(name, mode);
    new (file) Handle{{&methods}, &owner, std::move(opened), name, is_journal};
    if (given_flags != nullptr) *given_flags = flags;
    return SQLITE_OK;
  });
}

int delete_file(sqlite3_vfs* vfs, const char* name, int /*sync_folder*/) {
  return guarded(owner_of(vfs), [&] {
    owner_of(vfs).files.remove(name);
    owner_of(vfs).files.sync_folder(std::filesystem::path(name).parent_path());
    return SQLITE_OK;
  });
}

// An empty journal counts as absent.
int access_file(sqlite3_vfs* vfs, const char* name, int /*flags*/, int* exists) {
  return guarded(owner_of(vfs), [&] {
    FileSystem& files = owner_of(vfs).files;
    *exists = files.exists(name) && files.open(name, OpenMode::read)->size() > 0 ? 1 : 0;
    return SQLITE_OK;
  });
}

int full_path(sqlite3_vfs* /*vfs*/, const char* name, int size, char* path) {
  const std::size_t length = std::strlen(name);
  if (length >= static_cast<std::size_t>(size)) return SQLITE_CANTOPEN;
  std::memcpy(path, name, length + 1);
  return SQLITE_OK;
}

}  // namespace

SqliteVfs::SqliteVfs(FileSystem& system)
    : files(system), name(fmt::format("edgemill-{}", fmt::ptr(this))), vfs(*sqlite3_vfs_find(nullptr)) {
  vfs.iVersion = 2;
  vfs.szOsFile = sizeof(Handle);
  vfs.mxPathname = 4096;
  vfs.zName = name.c_str();
  vfs.pAppData = this;
  vfs.xOpen = open_file;
  vfs.xDelete = delete_file;
  vfs.xAccess = access_file;
  vfs.xFullPathname = full_path;
  sqlite3_vfs_register(&vfs, 0);
}

SqliteVfs::~SqliteVfs() { sqlite3_vfs_unregister(&vfs); }

}  // namespace edgemill::store
