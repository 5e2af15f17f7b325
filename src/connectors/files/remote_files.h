// Paths in S3 and HDFS.
#pragma once

#include "connectors/files/listing.h"

namespace edgemill {

bool is_remote_path(const std::string& path);

// Adds what the source's remote paths stand for, each of which is a file, a folder or a glob.
void add_remote_files(const SourceSpec& spec, bool may_be_empty, Listing& listing);

}  // namespace edgemill
