// HugeGraph-Loader's mapping file, of either version.
#pragma once

#include "compat/job_text.h"

namespace edgemill::compat {

// One input, and the mappings that are not skipped.
struct InputStruct {
  std::string id;
  Config input;
  std::vector<Config> vertices;
  std::vector<Config> edges;
};

// Those that have something to load.
std::vector<InputStruct> read_structs(const std::filesystem::path& file);

}  // namespace edgemill::compat
