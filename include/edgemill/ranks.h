// One run or load as several processes; docs/clusters.md is the guide.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "edgemill/graph.h"

namespace edgemill {

// The processes, as one of them sees them. All make the same calls in the same order, with this in
// RunOptions::ranks or LoadOptions::ranks, and read each result to its end. Only rank 0 gets any rows.
class Ranks {
 public:
  virtual ~Ranks() = default;
  virtual int rank() const = 0;
  virtual int count() const = 0;
  // Gives each rank its bytes, and returns what each gave to this one. Throws if a rank has ended.
  virtual std::vector<std::string> exchange(const std::vector<std::string_view>& to_each) = 0;
  // To the other ranks, so far.
  virtual std::int64_t bytes_sent() const = 0;
};

// Starts MPI, does the work, and ends MPI, so it can be called once. Whichever rank the work fails on, all
// end, and only rank 0 throws. Throws UsageError if there is no MPI library.
void with_mpi(const std::function<void(Ranks&)>& work);

// The same version on all the ranks, each of which holds only its own shards open.
Graph open_together(Ranks& ranks, const std::filesystem::path& folder,
                    std::optional<std::int64_t> version = {});

}  // namespace edgemill
