#pragma once

#include "connectors/redis/page.h"
#include "formats/json_config.h"

namespace edgemill::redis {

// The "value" group of a description that fits these whole values.
Json guess_fields(Page& page, bool is_hash);

}  // namespace edgemill::redis
