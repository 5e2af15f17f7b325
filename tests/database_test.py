"""Reads and writes a real database. The first argument is its brand; more name the tests to run."""

import sys
import tempfile
from pathlib import Path

from database_cases import SUITE
from databases import BRANDS

if __name__ == "__main__":
    brand, *names = sys.argv[1:]
    with (
        tempfile.TemporaryDirectory(prefix="edgemill-database-") as folder,
        BRANDS[brand](Path(folder)) as database,
    ):
        sys.exit(SUITE.run(brand, database, Path(folder), names, lambda name: database.use(name + "_test")))
