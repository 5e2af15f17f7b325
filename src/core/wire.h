// Values as bytes, for tasks and ranks.
#pragma once

#include "edgemill/detail/wire.h"

namespace edgemill {

using detail::from_wire;
using detail::to_wire;

}  // namespace edgemill
