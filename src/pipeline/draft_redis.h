#pragma once

#include "edgemill/draft.h"
#include "pipeline/draft_sample.h"

namespace edgemill::draft {

// A sample of each table that the server's keys suggest. Adds the catalog, its descriptions and notes to the
// draft.
std::vector<Sample> sample_redis(const std::string& url, const std::filesystem::path& job_file,
                                 JobDraft& draft);

}  // namespace edgemill::draft
