// A traversal's algorithm and options as a graph stores them, so that any job's load can keep it current.
#pragma once

#include <string>

#include "edgemill/job.h"

namespace edgemill::standing {

// Options at their defaults are left out, so that a release with more options gives the same text.
std::string definition_of(const TraversalSpec& spec);
TraversalSpec parse_definition(const std::string& name, const std::string& definition);

// What the definition has as its algorithm for any program of a user's.
inline constexpr const char* user_program = "program";

}  // namespace edgemill::standing
