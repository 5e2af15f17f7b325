#pragma once

#include "job/yaml_value.h"

namespace edgemill::job {

TraversalSpec read_traversal(const Value& value);

}  // namespace edgemill::job
