// Rejected rows as the original tells and keeps them.
#pragma once

#include "compat/hugegraph/translation.h"

namespace edgemill::compat {

enum class Stage { read, parse, insert };

Stage stage_of(std::string_view reason);
// Without the line of the job, which the user has not seen.
std::string plain_reason(std::string reason);

// Writes the job's rejected rows, which the graph or state in that folder has, to a file for each input.
// With `after`, it adds those of later versions to what the files have.
void write_failures(const std::filesystem::path& folder, const LoaderJob& job,
                    const LoaderTranslation& translation, const LoaderFlags& flags,
                    std::optional<std::int64_t> after);

}  // namespace edgemill::compat
