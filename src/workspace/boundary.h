// Keeps what a job reads and writes inside the working folder. Links are followed before a path is judged.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "edgemill/job.h"

namespace edgemill::workspace {

// Throws UsageError if the path leads out of the working folder, or through a hidden name.
void require_inside(const std::filesystem::path& path);

// By its name and its keys.
bool is_job_text(const std::filesystem::path& file, std::string_view text);
bool is_job_file(const std::filesystem::path& file);

// Throws UsageError as above, or if the source would read a file that may hold passwords.
void require_inside(const SourceSpec& source, const std::filesystem::path& folder);

// A mistake for each part of the job that does not stay inside.
std::vector<Problem> find_escapes(const Job& job);

}  // namespace edgemill::workspace
