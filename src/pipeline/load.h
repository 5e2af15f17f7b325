#pragma once

#include "core/file_system.h"
#include "edgemill/load.h"

namespace edgemill::pipeline {

// As edgemill::load, with the store's I/O going through `files`.
LoadReport run_load(const Job& job, const LoadOptions& options, FileSystem& files);

// As edgemill::check.
CheckReport run_check(const Job& job, int preview_rows, bool follows);

}  // namespace edgemill::pipeline
