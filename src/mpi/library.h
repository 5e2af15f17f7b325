// The few calls that we make to MPI, found at run time. So the program runs where there is no MPI, and one
// build serves both families: Open MPI, and MPICH with those that keep its ABI.
#pragma once

#include <cstdint>

namespace edgemill::mpi {

// An address in Open MPI and an int in MPICH. Either is passed in a whole register.
using Handle = std::intptr_t;

struct Library {
  Handle world = 0;
  Handle byte = 0;
  int (*init_thread)(int*, char***, int, int*) = nullptr;
  int (*comm_rank)(Handle, int*) = nullptr;
  int (*comm_size)(Handle, int*) = nullptr;
  int (*ialltoall)(const void*, int, Handle, void*, int, Handle, Handle, Handle*) = nullptr;
  int (*isend)(const void*, int, Handle, int, int, Handle, Handle*) = nullptr;
  int (*irecv)(void*, int, Handle, int, int, Handle, Handle*) = nullptr;
  int (*test)(Handle*, int*, void*) = nullptr;
  int (*finalize)() = nullptr;
};

// Throws UsageError if there is none.
Library load_library();

}  // namespace edgemill::mpi
