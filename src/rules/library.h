// Every function that a rule may call. What is found here lasts as long as the process.
#pragma once

#include "rules/function.h"

namespace edgemill::rules {

// One for each number of arguments that the name takes.
std::vector<const Function*> find_functions(std::string_view name);
// Without the prefix. With an empty one, those that belong to no namespace.
std::vector<std::string> function_names(std::string_view prefix);
std::vector<std::string> namespace_names();
bool is_namespace(std::string_view name);

// Makes a list, set or map of that many arguments.
Function collection_literal(Kind kind, std::size_t count);

}  // namespace edgemill::rules
