// Writing the values of a drafted job.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace edgemill::draft {

// Text as a YAML scalar that any YAML reader gives back as that text, and in which no variable is replaced.
std::string scalar(std::string_view text);
std::string list(std::vector<std::string> items);
std::string one_or_list(const std::vector<std::string>& items);

// As the job file must spell it. A path outside the job's folder stays absolute if it was given so.
std::string path_from(const std::filesystem::path& job_file, const std::filesystem::path& path);

}  // namespace edgemill::draft
