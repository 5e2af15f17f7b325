"""Loads and reads a real graph server. The first argument is its brand; more name the tests to run."""

import sys
import tempfile
from pathlib import Path

from graph_servers import BRANDS
from server_cases import SUITE

if __name__ == "__main__":
    brand, *names = sys.argv[1:]
    with (
        tempfile.TemporaryDirectory(prefix="edgemill-server-") as folder,
        BRANDS[brand](Path(folder)) as server,
    ):
        sys.exit(SUITE.run(brand, server, Path(folder), names, lambda _: server.clear()))
