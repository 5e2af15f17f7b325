// YAML as people type it. Every scalar is text, so NULL, ~ and no stay as they were written, and ${NAME},
// decimal(12,2) and record<a: int32> need no quotes, even between braces.
#pragma once

#include <string>
#include <string_view>

#include <yaml-cpp/node/node.h>

namespace edgemill::job {

// The one document in the text. Throws UsageError, with the line and a fix, if there is none to read.
YAML::Node parse_yaml(std::string_view text, const std::string& file);

// The text of a scalar that came from parse_yaml().
std::string scalar_text(const YAML::Node& scalar);

}  // namespace edgemill::job
