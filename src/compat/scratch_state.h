#pragma once

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "edgemill/error.h"

namespace edgemill::compat {

// A temporary folder of its own, named after a job's file. It goes unless it is kept.
class ScratchState {
 public:
  explicit ScratchState(const std::filesystem::path& file)
      : path_(std::filesystem::temp_directory_path() / (file.stem().string() + "-XXXXXX")) {
    if (mkdtemp(path_.data()) == nullptr)
      throw IoError(Problem{.file = path_,
                            .what = std::string("cannot create it: ") + std::strerror(errno),
                            .fix = "set TMPDIR to a folder that can be written"});
  }
  ScratchState(const ScratchState&) = delete;
  ScratchState& operator=(const ScratchState&) = delete;
  ~ScratchState() {
    std::error_code ignored;
    if (!is_kept) std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  bool is_kept = false;

 private:
  std::string path_;
};

}  // namespace edgemill::compat
