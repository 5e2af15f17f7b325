#pragma once

#include <filesystem>
#include <memory>

#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill {

// The files that `spec` names, with relative paths starting at `folder`. Throws one UsageError with every
// wrong option and missing file; its problems have no place in the job yet.
std::unique_ptr<Source> open_file_source(const SourceSpec& spec, const std::filesystem::path& folder,
                                         const SourceOptions& options = {});

}  // namespace edgemill
