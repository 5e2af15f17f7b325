#pragma once

#include <dlfcn.h>

#include <filesystem>

namespace edgemill {

// The folder of the shared library that has this function, wherever it has been installed.
template <class Function>
std::filesystem::path library_folder(Function* function) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(function), &library);
  return std::filesystem::absolute(library.dli_fname).parent_path();
}

}  // namespace edgemill
