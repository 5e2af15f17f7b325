// The little of Groovy that schema scripts are written in: chains of calls with literal arguments.
#pragma once

#include "compat/job_text.h"

namespace edgemill::compat {

struct GroovyCall {
  std::string method;
  Json arguments = Json::array();  // a Java enum's constant is its name
  int line = 0;
};

// The calls of one statement, from the one that follows `schema`.
using GroovyChain = std::vector<GroovyCall>;

// Throws UsageError, with its line, for any other Groovy.
std::vector<GroovyChain> parse_groovy(const std::string& text, const std::string& file);

}  // namespace edgemill::compat
