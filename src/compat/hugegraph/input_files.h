// The files that an input's path and filters stand for, in order. A local folder may have none.
#pragma once

#include "compat/job_text.h"

namespace edgemill::compat {

std::vector<std::string> list_local_files(const Config& input);
// As webhdfs:// paths.
std::vector<std::string> list_hdfs_files(const Config& input);

}  // namespace edgemill::compat
