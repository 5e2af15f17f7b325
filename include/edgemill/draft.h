#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace edgemill {

struct DraftOptions {
  std::string encoding;  // these two apply to every text file, and are as in SourceSpec
  std::string delimiter;
  std::vector<std::string> tables;  // of a database; * and ? are wildcards; empty: all
};

struct JobDraft {
  std::string yaml;
  std::vector<std::string> mappings;  // a line on each, such as "edges transfer: account -> account, ..."
  std::vector<std::string> notes;     // what the samples left in doubt; each is also a comment in the job
  std::map<std::filesystem::path, std::string>
      files;  // that the job needs: for Redis, a catalog and descriptions
};

// A commented job for these files, folders or globs, or for the URL of one database or of Redis, with paths
// relative to `job_file`. It samples the start of each file and writes nothing.
JobDraft draft_job(const std::vector<std::string>& sources, const std::filesystem::path& job_file,
                   const DraftOptions& options = {});

}  // namespace edgemill
