#pragma once

#include <exception>
#include <string>

#include <sqlite3.h>

#include "core/file_system.h"

namespace edgemill::store {

// Lets one SQLite connection, in a rollback-journal mode, do its I/O through a FileSystem.
struct SqliteVfs {
  explicit SqliteVfs(FileSystem& system);
  SqliteVfs(const SqliteVfs&) = delete;
  SqliteVfs& operator=(const SqliteVfs&) = delete;
  ~SqliteVfs();

  FileSystem& files;
  std::string name;
  sqlite3_vfs vfs{};
  // What lies behind SQLite's next I/O error, since an exception cannot pass through it.
  std::exception_ptr failure;
  bool journal_name_is_durable = false;
};

}  // namespace edgemill::store
