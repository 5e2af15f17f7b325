// From the paths that the user gave to sources: one for each table, however many files hold its parts.
#pragma once

#include <string>
#include <vector>

#include "edgemill/draft.h"
#include "edgemill/job.h"

namespace edgemill::draft {

struct FoundSource {
  SourceSpec spec;             // its paths start at the working directory
  bool has_no_header = false;  // the reader then calls the columns column1, column2, ...
  std::vector<std::string> notes;
};

// Adds to `notes` what concerns no one source. Throws UsageError for a path that gives no file.
std::vector<FoundSource> find_sources(const std::vector<std::string>& paths, const DraftOptions& options,
                                      std::vector<std::string>& notes);

}  // namespace edgemill::draft
