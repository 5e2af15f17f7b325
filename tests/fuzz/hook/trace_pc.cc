// Linked into the library of a sanitized build, whose every block of code calls it. The fuzzer keeps the
// inputs that raise the count.
#include <cstdint>

namespace {
bool is_reached[1 << 24];
}

extern "C" {
std::int64_t edgemill_blocks_reached = 0;

[[gnu::no_sanitize_coverage, gnu::no_sanitize("address", "undefined"), gnu::visibility("hidden")]] void
__sanitizer_cov_trace_pc() {  // NOLINT(bugprone-reserved-identifier)
  bool& is_known =
      is_reached[reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) / 4 % sizeof is_reached];
  if (is_known) return;
  is_known = true;
  ++edgemill_blocks_reached;
}
}
