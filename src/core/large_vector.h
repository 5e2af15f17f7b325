#pragma once

#include "edgemill/detail/large_vector.h"

namespace edgemill {

using detail::LargeVector;

}  // namespace edgemill
