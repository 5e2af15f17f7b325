#pragma once

#include <memory>

#include "core/file_system.h"

namespace edgemill {

// Files that exist only in this process. It has the folder "/" at the start, and every lock is granted.
std::shared_ptr<FileSystem> make_memory_file_system();

}  // namespace edgemill
