// Turns Arrow's statuses into our exceptions.
#pragma once

#include <string_view>
#include <utility>

#include <arrow/result.h>
#include <arrow/status.h>

namespace edgemill {

// IoError for a failed read or write, std::bad_alloc for a lack of memory, and otherwise DataError.
[[noreturn]] void throw_status(const arrow::Status& status, std::string_view file);

inline void require(const arrow::Status& status, std::string_view file = {}) {
  if (!status.ok()) throw_status(status, file);
}

template <class T>
T require(arrow::Result<T> result, std::string_view file = {}) {
  require(result.status(), file);
  return std::move(result).ValueUnsafe();
}

}  // namespace edgemill
