// `init URL`: a job that mirrors a database's tables and keys.
#pragma once

#include "edgemill/draft.h"

namespace edgemill::draft {

JobDraft draft_database(const std::string& url, const std::filesystem::path& job_file,
                        const std::vector<std::string>& tables);

}  // namespace edgemill::draft
