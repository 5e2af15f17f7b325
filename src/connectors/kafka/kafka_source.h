// Rows from the messages of a Kafka topic; docs/kafka.md has the rules.
#pragma once

#include <memory>

#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill {

// Throws UsageError for a wrong option or an unknown topic, and IoError if no broker answers.
std::unique_ptr<Source> open_kafka_source(const SourceSpec& spec, const SourceOptions& options);

}  // namespace edgemill
