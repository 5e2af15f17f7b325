#pragma once

namespace edgemill {

// The release, such as "0.1.0".
const char* version();

// Rises whenever a compiled program must be compiled again: when anything that program.h includes changes
// its layout.
inline constexpr int program_interface = 2;

}  // namespace edgemill
