#include "core/arrow_status.h"

#include "edgemill/error.h"

namespace edgemill {

void throw_status(const arrow::Status& status, std::string_view file) {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  Problem problem{.file = std::string(file), .what = status.message()};
  if (status.detail()) problem.what += ": " + status.detail()->ToString();
  if (status.IsIOError()) throw IoError(std::move(problem));
  throw DataError(std::move(problem));
}

}  // namespace edgemill
