// Writing the job that another tool's files mean.
#pragma once

#include <map>
#include <optional>

#include "formats/json_config.h"

namespace edgemill::compat {

// The job's YAML. In a string made by variable(), and in no other, a variable is replaced.
std::string to_yaml(const Json& job);
Json variable(const std::string& name);
// Adds the secret, and gives its variable. Different ones get different names.
Json keep_secret(std::map<std::string, std::string>& secrets, const std::string& stem,
                 const std::string& secret);
// The text as a string of the rule language.
std::string rule_text(const std::string& text);

}  // namespace edgemill::compat
