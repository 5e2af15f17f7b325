"""The console's API, and its page in a real Chromium. The arguments are a part and any tests' names."""

import sys
import tempfile
from pathlib import Path

from console_cases import SUITE
from console_cases.support import unused_routes
from run_case import SKIPPED
from sakila_test import SAKILA

if __name__ == "__main__":
    part, *names = sys.argv[1:]
    if part == "sakila" and not SAKILA.exists():
        sys.exit(SKIPPED)
    with tempfile.TemporaryDirectory(prefix="edgemill-console-") as folder:
        failures = SUITE.run(part, None, Path(folder), names, lambda _: None)
    assert names or failures or part != "api" or not unused_routes, f"no test calls {unused_routes}"
    sys.exit(failures)
