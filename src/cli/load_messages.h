// Telling people what a load did.
#pragma once

#include "edgemill/load.h"

namespace edgemill::cli {

void tell_notes(const std::vector<std::string>& notes);
void tell_rejects(const LoadReport& report);
// Of one version, while following.
void tell_version(const LoadReport& version);
void tell_summary(const Job& job, const LoadReport& report, std::int64_t versions);

}  // namespace edgemill::cli
