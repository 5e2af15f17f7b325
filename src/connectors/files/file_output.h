// A mapping's rows as a file, which appears whole or not at all.
#pragma once

#include <filesystem>

#include "core/target.h"

namespace edgemill {

class FileOutput {
 public:
  virtual ~FileOutput() = default;
  // Call it once. The writer must not outlive this.
  virtual std::unique_ptr<MappingWriter> writer() = 0;
  virtual void commit() = 0;
};

// Every mistake in the options for files, with no location.
std::vector<Problem> check_file_output(const MappingShape& mapping, const std::filesystem::path& folder,
                                       bool is_planned);

// A folder gets a file named for the version. With `starts_afresh`, the commit removes those of other
// versions.
std::unique_ptr<FileOutput> open_file_output(const MappingShape& mapping, const std::filesystem::path& folder,
                                             std::int64_t version, bool starts_afresh,
                                             const std::stop_token& stop);

}  // namespace edgemill
