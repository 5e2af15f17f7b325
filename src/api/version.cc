#include "edgemill/version.h"

namespace edgemill {

const char* version() { return EDGEMILL_VERSION; }

}  // namespace edgemill
