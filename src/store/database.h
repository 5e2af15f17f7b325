#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <variant>

#include "store/sqlite_vfs.h"

namespace edgemill::store {

// A SQLite connection that reports failures as our errors. Use it from one thread at a time.
class Database {
 public:
  using Value = std::variant<std::int64_t, std::string_view>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::int64_t number(int column) const { return sqlite3_column_int64(statement_, column); }
    std::string text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  Database(FileSystem& files, const std::filesystem::path& path, OpenMode mode);

  void run(std::string_view sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& each_row = {});
  // The first cell of the result, or 0.
  std::int64_t number(std::string_view sql, std::initializer_list<Value> values = {});

  // `begin` is "BEGIN" or "BEGIN IMMEDIATE". A throw rolls back.
  void transact(std::string_view begin, const std::function<void()>& work);

 private:
  void require(int code);

  std::filesystem::path path_;
  SqliteVfs vfs_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
};

}  // namespace edgemill::store
