"""What other people's programs need in order to load a sanitized build of our library."""

import os

IS_SANITIZED = "SANITIZER_LIBRARIES" in os.environ
# They free little at their end, and Java handles its own faults.
HOSTING = {
    "LD_PRELOAD": os.environ.get("SANITIZER_LIBRARIES", ""),
    "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0:handle_segv=0",
}
