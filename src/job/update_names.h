#pragma once

#include <string>
#include <vector>

#include "edgemill/job.h"

namespace edgemill::job {

// In the order of the enumeration.
inline const std::vector<std::string> update_names = {"last", "first", "coalesce",     "sum",    "min",
                                                      "max",  "union", "intersection", "append", "eliminate"};

inline const std::string& update_name(Update strategy) {
  return update_names.at(static_cast<std::size_t>(strategy));
}

}  // namespace edgemill::job
