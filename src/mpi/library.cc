#include "mpi/library.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "edgemill/error.h"

namespace edgemill::mpi {
namespace {

// A library works only with its own launcher, so one that is installed beside that comes first.
std::vector<std::string> candidates() {
  if (const char* chosen = std::getenv("EDGEMILL_MPI"); chosen != nullptr && *chosen != '\0') return {chosen};
  std::vector<std::string> names = {"libmpi.so.40", "libmpi.so.12", "libmpich.so.12"};
  if (std::getenv("PMI_RANK") != nullptr) std::ranges::rotate(names, names.begin() + 1);
  std::error_code unknown;
  const auto prefix = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", getppid()), unknown)
                          .parent_path()
                          .parent_path();
  std::vector<std::string> all;
  for (const std::string& name : unknown ? std::vector<std::string>() : names) {
    for (const char* folder : {"lib", "lib64", "lib/x86_64-linux-gnu"}) all.push_back(prefix / folder / name);
  }
  all.insert(all.end(), names.begin(), names.end());
  return all;
}

Library bind(void* handle, const std::string& file) {
  constexpr Handle mpich_world = 0x44000000;
  constexpr Handle mpich_byte = 0x4C00010D;
  const auto address = [&](const char* name) { return reinterpret_cast<Handle>(dlsym(handle, name)); };
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    if (function != nullptr) return;
    throw UsageError(Problem{.file = file,
                             .what = fmt::format("this library has no {}", name),
                             .fix = "set EDGEMILL_MPI to the libmpi.so of MPI 3 or later"});
  };
  Library library = address("ompi_mpi_comm_world") != 0
                        ? Library{address("ompi_mpi_comm_world"), address("ompi_mpi_byte")}
                        : Library{mpich_world, mpich_byte};
  find(library.init_thread, "MPI_Init_thread");
  find(library.comm_rank, "MPI_Comm_rank");
  find(library.comm_size, "MPI_Comm_size");
  find(library.ialltoall, "MPI_Ialltoall");
  find(library.isend, "MPI_Isend");
  find(library.irecv, "MPI_Irecv");
  find(library.test, "MPI_Test");
  find(library.finalize, "MPI_Finalize");
  return library;
}

}  // namespace

Library load_library() {
  const std::vector<std::string> files = candidates();
  for (const std::string& file : files) {
    // Open MPI's plug-ins look for its symbols.
    if (void* const handle = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL)) return bind(handle, file);
  }
  throw UsageError(
      Problem{.what = files.size() == 1 ? fmt::format("cannot load EDGEMILL_MPI: {}", dlerror())
                                        : "--mpi needs an MPI library, and none was found",
              .fix = "install Open MPI or MPICH, set EDGEMILL_MPI to its libmpi.so, or leave out --mpi"});
}

}  // namespace edgemill::mpi
