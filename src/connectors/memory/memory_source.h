#pragma once

#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill {

// For a source that has SourceSpec::open_rows.
std::unique_ptr<Source> open_memory_source(const SourceSpec& spec, const SourceOptions& options);

}  // namespace edgemill
