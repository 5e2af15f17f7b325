#pragma once

#include <filesystem>

#include "core/file_system.h"
#include "edgemill/error.h"

namespace edgemill::store {

// Where a graph's files are. docs/store-format.md describes them.
struct Folder {
  FileSystem* files;
  std::filesystem::path path;
  std::shared_ptr<FileSystem> owner;  // of `files`, where nothing else keeps it alive

  std::filesystem::path catalog() const { return path / "catalog.db"; }
  std::filesystem::path lock() const { return path / "lock"; }
  std::filesystem::path segments() const { return path / "segments"; }
};

[[noreturn]] inline void throw_damaged(const std::filesystem::path& file, const std::string& detail) {
  throw DataError(Problem{.file = file.string(),
                          .what = "the file is damaged: " + detail,
                          .outcome = "Nothing was changed, and no damaged data was used.",
                          .fix = "restore the file from a backup, or load the job again into a new folder; "
                                 "`edgemill verify` lists all the damage"});
}

}  // namespace edgemill::store
