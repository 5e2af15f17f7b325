// From the paths in a job to the files that they stand for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <arrow/io/type_fwd.h>

#include "edgemill/job.h"

namespace edgemill {

inline constexpr double seconds_to_settle = 1;

struct ListedFile {
  std::string name;            // as the job spells it, so it does not depend on the working directory
  std::string shown;           // a path that the user can open from the working directory
  std::filesystem::path path;  // absolute; empty for standard input
  std::int64_t bytes = 0;
  bool is_pipe = false;                              // Pipe::update sets `bytes`
  std::pair<std::uint64_t, std::uint64_t> identity;  // device and inode
  std::int64_t modified = 0;                         // in nanoseconds
  bool is_settled = true;                            // nothing has written to it lately
  bool has_ended = false;                            // for a pipe
  std::function<std::shared_ptr<arrow::io::RandomAccessFile>()> open_remote;  // set in place of a path
};

struct Listing {
  std::vector<ListedFile> files;  // bytewise by name, and no file twice
  std::vector<std::string> notes;
  std::vector<Problem> problems;  // paths that give no file
};

Listing list_files(const SourceSpec& spec, const std::filesystem::path& folder, bool may_be_empty = false);

}  // namespace edgemill
