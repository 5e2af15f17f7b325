// What a job may say about a Kafka source.
#pragma once

#include "connectors/kafka/client.h"
#include "edgemill/job.h"

namespace edgemill::kafka {

// Throws UsageError with every mistake in the source's options.
Address read_options(const SourceSpec& spec);

}  // namespace edgemill::kafka
