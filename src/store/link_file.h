#pragma once

#include <array>

#include "store/link_sort.h"

namespace edgemill::store {

// An array of links on the disk, which any thread reads and writes. It is striped over several scratch files,
// because Linux lets one thread at a time write to a file.
class LinkFile {
 public:
  explicit LinkFile(const StagedFiles& files);

  void write(std::uint64_t start, std::span<const Link> links) const;
  void read(std::uint64_t start, std::span<Link> links) const;

 private:
  template <class Links, class Each>
  void for_each_stripe(std::uint64_t start, Links links, Each each) const;

  std::array<std::unique_ptr<File>, 16> files_;
};

}  // namespace edgemill::store
