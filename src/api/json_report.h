// What --json prints: one object on one line.
#pragma once

#include <string>

#include "edgemill/graph.h"
#include "edgemill/load.h"

namespace edgemill {

std::string to_json(const LoadReport& report);
std::string to_json(const GraphInfo& info);

}  // namespace edgemill
