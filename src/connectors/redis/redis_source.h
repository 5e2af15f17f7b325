#pragma once

#include "connectors/redis/description.h"
#include "connectors/redis/servers.h"
#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill::redis {

// Throws UsageError for an option that does not apply to Redis.
void check_source(const SourceSpec& spec);

// With `only`, the source has just the rows of those keys.
std::unique_ptr<Source> open_source(std::shared_ptr<const Settings> settings,
                                    std::shared_ptr<const Table> table, const Spelling& spelling,
                                    std::stop_token stop, std::optional<Keys> only = {});

}  // namespace edgemill::redis
