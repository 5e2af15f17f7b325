#pragma once

#include <functional>
#include <optional>
#include <string>

#include "edgemill/run.h"

namespace edgemill::cli {

// The requests in a file, or in standard input for "-". A line is a vertex and, after a tab, any argument.
// A request's id is its line's number.
std::function<std::optional<StartRequest>()> read_requests(const std::string& file);

}  // namespace edgemill::cli
