#include "store/database.h"

#include <utility>

#include "store/folder.h"

namespace edgemill::store {

std::string Database::Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
}

Database::Database(FileSystem& files, const std::filesystem::path& path, OpenMode mode)
    : path_(path), vfs_(files) {
  constexpr int busy_milliseconds = 60'000;
  const int flags = mode == OpenMode::read     ? SQLITE_OPEN_READONLY
                    : mode == OpenMode::update ? SQLITE_OPEN_READWRITE
                                               : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* connection = nullptr;
  // With "./" in front, a relative path is never taken for a URI.
  const int code = sqlite3_open_v2(("." / path).c_str(), &connection, flags, vfs_.name.c_str());
  connection_.reset(connection);
  require(code);
  sqlite3_busy_timeout(connection, busy_milliseconds);
  run("PRAGMA journal_mode = TRUNCATE");
  run("PRAGMA synchronous = FULL");
  run("PRAGMA temp_store = MEMORY");
}

void Database::require(int code) {
  const std::exception_ptr failure = std::exchange(vfs_.failure, nullptr);
  if (failure) std::rethrow_exception(failure);
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  const std::string message = sqlite3_errmsg(connection_.get());
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) throw_damaged(path_, message);
  throw IoError(Problem{.file = path_.string(), .what = message});
}

void Database::run(std::string_view sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& each_row) {
  sqlite3_stmt* statement = nullptr;
  const int prepared =
      sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> finalizer(statement, sqlite3_finalize);
  require(prepared);
  int index = 0;
  for (const Value& value : values) {
    ++index;
    const auto* text = std::get_if<std::string_view>(&value);
    require(text != nullptr ? sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_STATIC,
                                                  SQLITE_UTF8)
                            : sqlite3_bind_int64(statement, index, std::get<std::int64_t>(value)));
  }
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    require(code);  // An integrity check reports a failed read as a row.
    if (each_row) each_row(Row(statement));
  }
  require(code);
}

std::int64_t Database::number(std::string_view sql, std::initializer_list<Value> values) {
  std::int64_t result = 0;
  run(sql, values, [&](const Row& row) { result = row.number(0); });
  return result;
}

void Database::transact(std::string_view begin, const std::function<void()>& work) {
  try {
    run(begin);
    work();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    vfs_.failure = nullptr;
    throw;
  }
}

}  // namespace edgemill::store
