"""Reads and writes a real database. The first argument is its brand; more name the tests to run."""

import sys
import tempfile
import time
import traceback
from pathlib import Path

from database_cases import TESTS
from databases import BRANDS
from program import Program


def main(folder: Path, brand: str, *names: str) -> int:
    failures = 0
    with BRANDS[brand](folder) as database:
        for test, brands in TESTS:
            if brand not in brands or (names and test.__name__ not in names):
                continue
            start = time.monotonic()
            database.use(test.__name__ + "_test")
            try:
                test(database, Program(folder / test.__name__))
            except AssertionError:
                traceback.print_exc()
                failures += 1
            print(f"{test.__name__}: {time.monotonic() - start:.1f} s", flush=True)
    return failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-database-") as name:
        sys.exit(main(Path(name), *sys.argv[1:]))
